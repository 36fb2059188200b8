// Feeds, and all that is done to one but running it.
#include "base/formatted.h"
#include "console/api/access.h"
#include "console/api/errands.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/routes/feed_check.h"
#include "console/work/plans.h"
#include "console/work/run_book.h"

namespace flatbed::console {
namespace {

constexpr const char* kFeedColumns = R"(
    x.id, x.project_id, x.name, x.description, x.agent_id, x.continuous, x.paused, x.source, x.target, x.mode,
    json_array_length(x.held) AS held_count,
    (SELECT json_object('id', id, 'status', status, 'finished_at', finished_at) FROM runs
      WHERE id = x.last_run_id)
      AS "last_run:json",
    (SELECT min(id) FROM runs WHERE feed_id = x.id AND status IN ('queued', 'running')) AS active_run_id,
    (SELECT min(+next_at) FROM schedules WHERE feed_id = x.id AND NOT x.paused) AS next_at)";

Result<JsonValue> ListFeeds(Call& call) {
  std::string where = InProjectsOfCaller(call);
  if (FlagMember(call.args, "trouble")) {
    where += R"( AND (x.held <> '[]'
        OR (SELECT status IN ('refused', 'failed', 'lost') FROM runs WHERE id = x.last_run_id)))";
  }
  return PageByName(call, {kFeedColumns, "feeds x", where});
}

Result<JsonValue> ShowFeed(Call& call) {
  JsonValue feed = TRY(call.One(Formatted(R"(
      SELECT {}, x.yaml, x.owner_id, u.name AS owner, x.mail_owner, x.secrets, x.held, x.revision,
             NULL AS source_definition, NULL AS target_definition, '[]' AS "steps:json"
      FROM feeds x JOIN users u ON u.id = x.owner_id WHERE x.id = :id)",
                                          kFeedColumns)));
  for (const JsonValue& used : TRY(ReferencesOfFeed(call.db, call.Number("id")))) {
    JsonValue& part = feed[TextMember(used, "part")];
    (part.is_array() ? part.emplace_back() : part) =
        JsonValue{{"id", used["id"]}, {"version", used["version"]}};
  }
  return feed;
}

Status PrepareFeed(Call& call, const std::string& sealed) {
  // Those of another key are lost, and are entered again.
  const JsonValue secrets = WithSecrets(call.console.vault.Unseal(sealed).ValueOr(JsonValue::object()),
                                        MemberOf(call.args, "secrets"));
  call.args.update(TRY(CheckFeed(call, secrets)));
  call.args.update({{"secrets", NamesOfSecrets(secrets)}, {"sealed", call.console.vault.Seal(secrets)}});
  return Status::OK();
}

Result<JsonValue> FinishSaving(Call& call) {
  ARROW_RETURN_NOT_OK(call.Run("DELETE FROM feed_documents WHERE feed_id = :id"));
  ARROW_RETURN_NOT_OK(call.Run(R"(
      INSERT INTO feed_documents
      SELECT :id, key, value ->> 'part', value ->> 'id', value ->> 'version' FROM json_each(:references))"));
  ARROW_RETURN_NOT_OK(RunBook(call.db, call.console.site.url()).RestartContinuous("f.id = :id", call.args));
  return ShowFeed(call);
}

Result<JsonValue> CreateFeed(Call& call) {
  ARROW_RETURN_NOT_OK(PrepareFeed(call, ""));
  call.args["folder"] = RandomText(8);
  call.args.update(TRY(call.One(R"(
      INSERT INTO feeds (project_id, name, description, agent_id, folder, owner_id, mail_owner, continuous,
                         paused, source, target, mode, captures, secrets, sealed, yaml)
      VALUES (:project_id, :name, coalesce(:description, ''), :agent_id, :folder,
              coalesce(:owner_id, :caller), :mail_owner IS NOT 0, :continuous IS 1, :paused IS 1, :source,
              :target, :mode, :captures, :secrets, :sealed, :yaml)
      RETURNING id)")));
  return FinishSaving(call);
}

Result<JsonValue> ChangeFeed(Call& call) {
  ARROW_RETURN_NOT_OK(TakeRevision(call, "feeds"));
  const JsonValue old = TRY(call.One("SELECT project_id, sealed FROM feeds WHERE id = :id"));
  call.args["project_id"] = old["project_id"];
  ARROW_RETURN_NOT_OK(PrepareFeed(call, old["sealed"]));
  ARROW_RETURN_NOT_OK(call.Run(R"(
      UPDATE feeds SET name = :name, description = coalesce(:description, description), agent_id = :agent_id,
        owner_id = coalesce(:owner_id, owner_id), mail_owner = coalesce(:mail_owner, mail_owner),
        continuous = :continuous IS 1, paused = coalesce(:paused, paused), source = :source, target = :target,
        mode = :mode, captures = :captures, secrets = :secrets, sealed = :sealed, yaml = :yaml
      WHERE id = :id)"));
  return FinishSaving(call);
}

Result<JsonValue> CheckUnsavedFeed(Call& call) {
  Status status = PrepareFeed(call, "");
  if (!status.ok() && !IsMistake(status)) return status;
  return JsonValue{{"problem", status.ok() ? JsonValue() : JsonValue(status.message())}};
}

Status CheckIsIdle(const Call& call) {
  if (!TRY(call.Any("SELECT 1 FROM runs WHERE feed_id = :id AND status IN ('queued', 'running')")))
    return Status::OK();
  return Failure(Http::kConflict, "The feed is running. Pause it, and let its run end or cancel it.");
}

Result<JsonValue> DeleteFeed(Call& call) {
  ARROW_RETURN_NOT_OK(CheckIsIdle(call));
  if (TRY(call.Any("SELECT 1 FROM job_feeds WHERE feed_id = :id")))
    return Failure(Http::kConflict, "A job runs the feed. Take it out of the job first.");
  if (TRY(call.Any("SELECT 1 FROM feeds WHERE id = :id AND may_hold_slot"))) {
    return Failure(
        Http::kConflict,
        "Reset the feed first. Otherwise its replication slot stays, and fills the source's disk.");
  }
  return Done(call.Run("DELETE FROM feeds WHERE id = :id"));
}

Result<JsonValue> PauseFeed(Call& call) {
  ARROW_RETURN_NOT_OK(call.Run("UPDATE feeds SET paused = :paused WHERE id = :id"));
  call.subject += FlagMember(call.args, "paused") ? " (paused)" : " (resumed)";
  ARROW_RETURN_NOT_OK(RunBook(call.db, call.console.site.url()).RestartContinuous("f.id = :id", call.args));
  return ShowFeed(call);
}

Result<JsonValue> RunFeedCommand(const std::string& command, Call& call) {
  return AskAboutFeed(call.console, call.db, call.Number("id"), {{"kind", "inspect"}, {"command", command}});
}

Result<JsonValue> ResetFeedState(Call& call) {
  ARROW_RETURN_NOT_OK(CheckIsIdle(call));
  Result<JsonValue> result = RunFeedCommand("reset", call);
  // If the source is gone for good, the attempt must do. Its message has told what is left.
  if (result.ok() || IsMistake(result.status()))
    ARROW_RETURN_NOT_OK(call.Run("UPDATE feeds SET may_hold_slot = 0 WHERE id = :id"));
  if (result.ok()) ARROW_RETURN_NOT_OK(call.Run("UPDATE feeds SET held = '[]' WHERE id = :id"));
  return result;
}

Result<JsonValue> ListLag(Call& call) {
  return PageNewestFirst(call, {"at, seconds, retained_bytes", "lag x", "feed_id = :id"});
}

}  // namespace

ApiRoutes FeedRoutes() {
  using enum Effect;
  constexpr Need kCreate{Over::kStatedProject, Role::kContributor};
  constexpr Need kManage{Over::kFeed, Role::kManager};
  constexpr Need kEdit{Over::kFeed, Role::kContributor};
  constexpr Shapes kText{.gives = "text:document"};
  // clang-format off
  return {
    {{"GET", "/feeds", "List feeds"}, {Over::kUser}, ListFeeds,
     {.query = "q?:text project?:integer trouble?:boolean", .lists = "FeedSummary"}},
    {{"POST", "/feeds", "Create a feed"}, kCreate, CreateFeed,
     {.takes = "project_id:integer ...FeedInput", .gives = "...Feed"}},
    {{"POST", "/feeds/check", "Check a feed before it is saved", kNone}, kCreate, CheckUnsavedFeed,
     {.takes = "project_id:integer ...FeedInput", .gives = "problem:document|null"}},
    {{"GET", "/feeds/{id}", "Show a feed"}, {Over::kFeed}, ShowFeed, {.gives = "...Feed"}},
    {{"PUT", "/feeds/{id}", "Change a feed"}, kEdit, ChangeFeed,
     {.takes = "revision:integer ...FeedInput", .gives = "...Feed"}},
    {{"DELETE", "/feeds/{id}", "Delete a feed"}, kEdit, DeleteFeed},
    {{"PUT", "/feeds/{id}/paused", "Pause or resume a feed"}, kManage, PauseFeed,
     {.takes = "paused:boolean", .gives = "...Feed"}},
    {{"GET", "/feeds/{id}/lag", "List the lag of a replication"}, kManage, ListLag, {.lists = "LagReading"}},
    {{"POST", "/feeds/{id}/status", "Show a feed's position", kNone}, kManage,
     std::bind_front(RunFeedCommand, "status"), kText},
    {{"POST", "/feeds/{id}/verify", "Verify a feed's target", kNone}, kManage,
     std::bind_front(RunFeedCommand, "verify"), kText},
    {{"POST", "/feeds/{id}/reset", "Reset a feed", kLogged}, kEdit, ResetFeedState, kText},
  };
  // clang-format on
}

}  // namespace flatbed::console
