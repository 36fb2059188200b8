// The console's end of agent::Link.
#include "base/limits.h"
#include "console/api/routes.h"
#include "console/catalogue/tokens.h"
#include "stores/local/local_store.h"

namespace flatbed::console {
namespace {

Result<JsonValue> EnrolAgent(Call& call) {
  const JsonValue holder = TRY(FindToken(call.db, kEnrolment, call.Text("token")));
  if (holder.is_null()) return Failure(Http::kUnknownCaller, "its token has been used, or has expired");
  for (const std::string_view kind : {kEnrolment, kAgentKey})
    ARROW_RETURN_NOT_OK(RevokeTokens(call.db, kind, holder));
  call.subject = TRY(call.db.One("SELECT name FROM agents WHERE id = :agent_id", holder))["name"];
  return JsonValue{{"key", TRY(IssueToken(call.db, kAgentKey, holder, std::nullopt))["token"]}};
}

Result<JsonValue> AnswerPoll(Call& call) {
  return call.console.dispatcher.Poll(call.db, call.Number("agent"), call.args);
}

Result<JsonValue> HearEvents(Call& call) {
  return Done(call.console.dispatcher.Report(call.db, call.Number("agent"), call.args["events"]));
}

Result<JsonValue> GivePieceOfUpload(Call& call) {
  ARROW_RETURN_NOT_OK(call.One(
      "SELECT 1 FROM uploads WHERE id = :id AND agent_id = :agent AND size >= :offset AND :offset >= 0"));
  const auto file = TRY(LocalStore()->Open(call.console.uploads.PathOf(call.Number("id"))));
  call.response.Attach("upload");
  call.response.body = TRY(file->ReadString(call.Number("offset"), 8 * kMiB));
  return JsonValue();
}

}  // namespace

ApiRoutes LinkRoutes() {
  using enum Effect;
  constexpr Need kAgent{Over::kAgent};
  // clang-format off
  return {
    {{"POST", "/agent/enrol", "Enrol an agent"}, {Over::kAnybody}, EnrolAgent,
     {.takes = "token:text", .gives = "key:text"}},
    {{"POST", "/agent/poll", "Wait for tasks", kNone}, kAgent, AnswerPoll,
     {.takes = "host:text timezone:text version:text slots:integer tasks:[text] stopping:[text]",
      .gives = "tasks:[object] stop:[text]"}},
    {{"POST", "/agent/events", "Report the events of tasks", kNone}, kAgent, HearEvents,
     {.takes = "events:[object]"}},
    {{"GET", "/agent/uploads/{id}", "Fetch a piece of an upload"}, kAgent, GivePieceOfUpload,
     {.query = "offset:integer", .gives = kRawBytes}},
  };
  // clang-format on
}

}  // namespace flatbed::console
