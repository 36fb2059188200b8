#include "console/work/chores.h"

#include "console/failure.h"
#include "console/work/run_book.h"
#include "console/work/timing.h"

namespace flatbed::console {
namespace {

Status KeepSchedule(Db& db, RunBook& book, JsonValue& schedule) {
  // A zone can be dropped from the system's rules, which must not stop the other schedules.
  const auto next = NextTimes(schedule["timing"], 1).ValueOr(std::vector<std::string>());
  schedule["next_at"] = next.empty() ? JsonValue() : JsonValue(next[0]);
  ARROW_RETURN_NOT_OK(db.Run(
      "UPDATE schedules SET next_at = :next_at, enabled = :next_at IS NOT NULL WHERE id = :id", schedule));
  if (schedule["job_id"].is_null()) {
    schedule["trigger"] = "schedule";
    return FlagMember(schedule, "paused") ? Status::OK() : book.Queue(schedule).status();
  }
  const Result<int64_t> started = book.StartJob(schedule["job_id"], "");
  const bool is_still_running = HttpStatusOf(started.status()) == std::to_underlying(Http::kConflict);
  return is_still_running ? Status::OK() : started.status();
}

}  // namespace

Status StartWhatIsDue(Console& console, Db& db) {
  JsonValue due;
  JsonValue idle;
  ARROW_RETURN_NOT_OK(db.Transact([&]() -> Status {
    RunBook book(db, console.site.url());
    due = TRY(db.Rows(R"(
        SELECT s.id, s.feed_id, s.job_id, s.timing, f.paused
        FROM schedules s LEFT JOIN feeds f ON f.id = s.feed_id
        WHERE s.next_at <= :now ORDER BY s.next_at)"));
    for (JsonValue& schedule : due) ARROW_RETURN_NOT_OK(KeepSchedule(db, book, schedule));
    ARROW_RETURN_NOT_OK(console.dispatcher.RecoverRunsOfSilentAgents(db));
    idle = TRY(db.Rows(R"(
        SELECT id AS feed_id, 'continuous' AS trigger FROM feeds f
        WHERE continuous AND paused = 0 AND coalesce(rests_until, '') < :now
          AND NOT EXISTS (SELECT 1 FROM runs WHERE feed_id = f.id AND status IN ('queued', 'running')))"));
    for (const JsonValue& run : idle) ARROW_RETURN_NOT_OK(book.Queue(run));
    return Status::OK();
  }));
  if (!due.empty() || !idle.empty()) console.dispatcher.Wake();
  return Status::OK();
}

Status TidyUp(Console& console, Db& db) {
  const JsonValue week_ago = {{"before", TimeFromNow(-std::chrono::days(7))}};
  for (const char* const sql :
       {"DELETE FROM tokens WHERE expires_at < :before", "DELETE FROM letters WHERE written_at < :before",
        "DELETE FROM lag WHERE at < :before"})
    ARROW_RETURN_NOT_OK(db.Run(sql, week_ago));
  return console.uploads.RemoveUnused(db);
}

}  // namespace flatbed::console
