// Starting runs, and their history.
#include <arrow/util/base64.h>

#include "base/formatted.h"
#include "base/uri.h"
#include "console/api/access.h"
#include "console/api/errands.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/work/run_book.h"

namespace flatbed::console {
namespace {

constexpr const char* kRunColumns = R"(
    x.id, x.project_id, x.feed_id, (SELECT name FROM feeds WHERE id = x.feed_id) AS feed, x.agent_id,
    x.job_run_id, x.trigger, x.started_by, x.status, x.message, x.queued_at, x.started_at, x.finished_at,
    round(unixepoch(x.finished_at, 'subsec') - unixepoch(x.started_at, 'subsec'), 3) AS seconds, x.inputs,
    x.rows_read, x.rows_written, x.rows_rejected, x.rows_filtered, x.rows_skipped, x.progress, x.cancelling,
    x.versions)";

Result<JsonValue> ListRuns(Call& call) {
  std::string where = InProjectsOfCaller(call, Role::kManager);
  // The plus keeps SQLite from the project's index, where there is a narrower one.
  if (call.args.contains("feed") || call.args.contains("job_run")) where = '+' + where;
  if (call.args.contains("feed")) where += " AND x.feed_id = :feed";
  if (call.args.contains("job_run")) where += " AND x.job_run_id = :job_run";
  if (call.args.contains("status")) where += " AND x.status = :status";
  return PageNewestFirst(call, {kRunColumns, "runs x", where});
}

Result<JsonValue> RunWithId(const Call& call, int64_t id) {
  return call.db.One(Formatted("SELECT {} FROM runs x WHERE id = :id", kRunColumns), {{"id", id}});
}

Result<JsonValue> QueueByHand(Call& call, JsonValue run) {
  if (TRY(call.db.Any(
          "SELECT 1 FROM runs WHERE feed_id = :feed_id AND status = 'queued' AND trigger <> 'continuous'",
          run)))
    return Failure(Http::kConflict, "A run of this feed is already waiting.");
  run["started_by"] = call.Text("caller_name");
  return RunWithId(call, TRY(RunBook(call.db, call.console.site.url()).Queue(run)));
}

Result<JsonValue> StartRun(Call& call) {
  JsonValue options = {{"resolve", MemberOf(call.args, "resolve")}};
  for (const char* const flag : {"overwrite", "adopt", "afresh"}) {
    if (!FlagMember(call.args, flag)) continue;
    ARROW_RETURN_NOT_OK(CheckAccess(call, {Over::kFeed, Role::kContributor}));
    options[flag] = true;
  }
  if (options.size() > 1 || !options["resolve"].is_null()) call.subject += ' ' + JsonLine(options);
  return QueueByHand(call, {{"feed_id", call.Number("id")}, {"trigger", "manual"}, {"options", options}});
}

Result<JsonValue> RetryRun(Call& call) {
  return QueueByHand(call, TRY(call.One("SELECT feed_id, 'retry' AS trigger FROM runs WHERE id = :id")));
}

Result<JsonValue> CancelRun(Call& call) {
  ARROW_RETURN_NOT_OK(RunBook(call.db, call.console.site.url()).Cancel(call.Number("id")));
  return RunWithId(call, call.Number("id"));
}

Result<JsonValue> UploadToFeed(Call& call) {
  JsonValue feed = TRY(call.One(R"(
      SELECT id AS feed_id, project_id, agent_id, :name AS name, 'upload' AS trigger,
             :caller_name AS started_by
      FROM feeds WHERE id = :id)"));
  call.subject = call.Text("name") + " to " + call.subject;
  const JsonValue upload = TRY(call.console.uploads.Receive(call.db, feed, call.request));
  const Result<JsonValue> delivered =
      AskAboutFeed(call.console, call.db, call.Number("id"),
                   {{"kind", "deliver"}, {"upload", upload}, {"replace", FlagMember(call.args, "replace")}});
  ARROW_RETURN_NOT_OK(call.console.uploads.Remove(call.db, upload["id"]) & delivered.status());
  if (FlagMember(*delivered, "exists"))
    return Failure(Http::kConflict, "The feed's source has a file of that name.");
  feed["options"]["whole_file"] = TextMember(*delivered, "path");
  JsonValue run;
  ARROW_RETURN_NOT_OK(call.db.Transact([&]() -> Status {
    if (TRY(call.Any("SELECT 1 FROM runs WHERE feed_id = :id AND status = 'running' AND trigger = "
                     "'continuous' AND NOT cancelling")))
      return Status::OK();
    run = TRY(RunBook(call.db, call.console.site.url()).Queue(feed));
    return Status::OK();
  }));
  return JsonValue{{"run_id", run}};
}

Result<JsonValue> ListInputs(Call& call) {
  return PageOldestFirst(call,
                         {R"(number, file, target, status, message, notes, problems, rows_read, rows_written,
                                   rows_rejected, rows_filtered, rows_skipped,
                                   rejects <> '' AS "has_rejects:bool",
                                   reasons <> '' AS "has_reasons:bool")",
                          "inputs x", "run_id = :id", "number"});
}

// The file stays on the agent, and passes through a piece at a time.
Result<JsonValue> DownloadKept(const std::string& column, Call& call) {
  const JsonValue kept = TRY(call.One(Formatted(R"(
      SELECT r.feed_id, i.{0} AS location FROM inputs i JOIN runs r ON r.id = i.run_id
      WHERE r.id = :id AND i.number = :number AND i.{0} <> '')",
                                                column)));
  const auto fetch = [&console = call.console, kept](size_t offset) -> Result<JsonValue> {
    return AskAboutFeed(console, *TRY(console.catalogue.Borrow()), kept["feed_id"],
                        {{"kind", "fetch"}, {"location", kept["location"]}, {"offset", offset}});
  };
  call.response.Attach(LastPart(TextMember(kept, "location")));
  call.response.next_piece = [fetch, piece = TRY(fetch(0)),
                              offset = size_t{0}]() mutable -> Result<std::string> {
    if (offset > 0 && FlagMember(piece, "is_last")) return "";
    if (offset > 0) piece = TRY(fetch(offset));
    std::string bytes = TRY(arrow::util::base64_decode(TextMember(piece, "base64")));
    offset += bytes.size();
    return bytes;
  };
  return JsonValue();
}

}  // namespace

ApiRoutes RunRoutes() {
  using enum Effect;
  constexpr Need kOfFeed{Over::kFeed, Role::kManager};
  constexpr Need kOfRun{Over::kRun, Role::kManager};
  constexpr Shapes kRun{.gives = "...Run"};
  // clang-format off
  return {
    {{"POST", "/feeds/{id}/runs", "Run a feed"}, kOfFeed, StartRun,
     {.takes = "overwrite?:boolean adopt?:boolean afresh?:boolean resolve?:Resolution", .gives = "...Run"}},
    {{"POST", "/feeds/{id}/files", "Upload a file to a feed", kLogged}, kOfFeed, UploadToFeed,
     {.query = "name:name replace?:boolean", .takes = kRawBytes, .gives = "run_id:integer|null"}},
    {{"GET", "/runs", "List runs"}, {Over::kUser}, ListRuns,
     {.query = "project?:integer feed?:integer job_run?:integer status?:text", .lists = "Run"}},
    {{"GET", "/runs/{id}", "Show a run"}, kOfRun,
     [](Call& call) { return RunWithId(call, call.Number("id")); }, kRun},
    {{"POST", "/runs/{id}/cancel", "Cancel a run"}, kOfRun, CancelRun, kRun},
    {{"POST", "/runs/{id}/retry", "Retry a run"}, kOfRun, RetryRun, kRun},
    {{"GET", "/runs/{id}/inputs", "List the files and tables of a run"}, kOfRun, ListInputs,
     {.lists = "RunInput"}},
    {{"GET", "/runs/{id}/inputs/{number}/rejects", "Download rejected rows", kLogged}, kOfRun,
     std::bind_front(DownloadKept, "rejects"), {.gives = kRawBytes}},
    {{"GET", "/runs/{id}/inputs/{number}/reasons", "Download the reasons for rejects", kLogged}, kOfRun,
     std::bind_front(DownloadKept, "reasons"), {.gives = kRawBytes}},
  };
  // clang-format on
}

}  // namespace flatbed::console
