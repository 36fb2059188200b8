// The schedules of feeds and jobs.
#include "base/formatted.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/work/timing.h"

namespace flatbed::console {
namespace {

constexpr size_t kTimesShown = 5;
constexpr const char* kScheduleColumns = "id, feed_id, job_id, timing, enabled";

Status AddNextTimes(JsonValue& schedule) {
  schedule["next_times"] =
      TRY(NextTimes(schedule["timing"], FlagMember(schedule, "enabled") ? kTimesShown : 0));
  return Status::OK();
}

Result<JsonValue> ListSchedules(const std::string& owner, Call& call) {
  JsonValue page = TRY(PageOldestFirst(call, {kScheduleColumns, "schedules x", owner + "_id = :id"}));
  for (JsonValue& schedule : page["items"]) ARROW_RETURN_NOT_OK(AddNextTimes(schedule));
  return page;
}

// `sql` has the values :timing, :enabled and :next_at.
Result<JsonValue> SaveSchedule(Call& call, const std::string& sql) {
  call.args.emplace("enabled", true);
  const std::vector<std::string> next = TRY(NextTimes(call.args["timing"], 1));
  if (FlagMember(call.args, "enabled")) {
    if (next.empty()) return Mistake("That time has passed.");
    call.args["next_at"] = next[0];
  }
  const JsonValue saved = TRY(call.One(sql + " RETURNING id"));
  JsonValue schedule =
      TRY(call.db.One(Formatted("SELECT {} FROM schedules WHERE id = :id", kScheduleColumns), saved));
  ARROW_RETURN_NOT_OK(AddNextTimes(schedule));
  return schedule;
}

Result<JsonValue> CreateSchedule(const std::string& owner, Call& call) {
  return SaveSchedule(call, Formatted(R"(
      INSERT INTO schedules (project_id, {0}_id, timing, enabled, next_at)
      SELECT project_id, id, :timing, :enabled, :next_at FROM {0}s WHERE id = :id)",
                                      owner));
}

Result<JsonValue> ChangeSchedule(Call& call) {
  return SaveSchedule(
      call, "UPDATE schedules SET timing = :timing, enabled = :enabled, next_at = :next_at WHERE id = :id");
}

Result<JsonValue> DeleteSchedule(Call& call) {
  return Done(call.Run("DELETE FROM schedules WHERE id = :id"));
}

Result<JsonValue> ShowNextTimes(Call& call) {
  return JsonValue{{"next_times", TRY(NextTimes(call.args["timing"], kTimesShown))}};
}

}  // namespace

ApiRoutes ScheduleRoutes() {
  constexpr Need kManage{Over::kSchedule, Role::kManager};
  constexpr Shapes kWrite{.takes = "timing:Timing enabled?:boolean", .gives = "...Schedule"};
  // clang-format off
  return {
    {{"GET", "/feeds/{id}/schedules", "List the schedules of a feed"}, {Over::kFeed},
     std::bind_front(ListSchedules, "feed"), {.lists = "Schedule"}},
    {{"POST", "/feeds/{id}/schedules", "Schedule a feed"}, {Over::kFeed, Role::kManager},
     std::bind_front(CreateSchedule, "feed"), kWrite},
    {{"GET", "/jobs/{id}/schedules", "List the schedules of a job"}, {Over::kJob},
     std::bind_front(ListSchedules, "job"), {.lists = "Schedule"}},
    {{"POST", "/jobs/{id}/schedules", "Schedule a job"}, {Over::kJob, Role::kManager},
     std::bind_front(CreateSchedule, "job"), kWrite},
    {{"PUT", "/schedules/{id}", "Change a schedule"}, kManage, ChangeSchedule, kWrite},
    {{"DELETE", "/schedules/{id}", "Delete a schedule"}, kManage, DeleteSchedule},
    {{"POST", "/schedules/times", "Show when a timing is due", Effect::kNone}, {Over::kUser}, ShowNextTimes,
     {.takes = "timing:Timing", .gives = "next_times:[time]"}},
  };
  // clang-format on
}

}  // namespace flatbed::console
