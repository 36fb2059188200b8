// Jobs, which run feeds in order.
#include "base/formatted.h"
#include "console/api/access.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/work/run_book.h"

namespace flatbed::console {
namespace {

constexpr const char* kJobColumns = R"(
    x.id, x.project_id, x.name, x.description, x.on_failure, x.mail, x.revision,
    (SELECT name FROM users WHERE id = x.owner_id) AS owner,
    (SELECT json_group_array(json_object('feed_id', feed_id, 'enabled', json(iif(enabled, 'true', 'false')))
                             ORDER BY place) FROM job_feeds WHERE job_id = x.id) AS "feeds:json",
    (SELECT json_object('id', id, 'status', status, 'finished_at', finished_at) FROM job_runs
      WHERE job_id = x.id
     ORDER BY id DESC LIMIT 1) AS "last_run:json",
    (SELECT min(+next_at) FROM schedules WHERE job_id = x.id) AS next_at)";

constexpr const char* kJobRunColumns = "id, job_id, status, started_by, started_at, finished_at";

Result<JsonValue> ListJobs(Call& call) {
  return PageByName(call, {kJobColumns, "jobs x", InProjectsOfCaller(call)});
}

Result<JsonValue> ShowJob(Call& call) {
  return call.One(Formatted("SELECT {} FROM jobs x WHERE id = :id", kJobColumns));
}

Result<JsonValue> SaveFeedsOfJob(Call& call) {
  ARROW_RETURN_NOT_OK(call.Run("DELETE FROM job_feeds WHERE job_id = :id"));
  const JsonValue saved = TRY(call.db.Rows(R"(
      INSERT INTO job_feeds SELECT j.id, stated.key, f.id, stated.value ->> 'enabled'
      FROM jobs j, json_each(:feeds) stated JOIN feeds f ON f.id = stated.value ->> 'feed_id'
      WHERE j.id = :id AND f.project_id = j.project_id RETURNING place)",
                                           call.args));
  if (saved.size() != call.args["feeds"].size()) return Mistake("A job runs only the feeds of its project.");
  return ShowJob(call);
}

Result<JsonValue> CreateJob(Call& call) {
  call.args.update(TRY(call.One(R"(
      INSERT INTO jobs (project_id, name, description, on_failure, mail, owner_id)
      VALUES (:project_id, :name, coalesce(:description, ''), coalesce(:on_failure, 'stop'),
              coalesce(:mail, 'failure'), :caller)
      RETURNING id)")));
  return SaveFeedsOfJob(call);
}

Result<JsonValue> ChangeJob(Call& call) {
  ARROW_RETURN_NOT_OK(TakeRevision(call, "jobs"));
  ARROW_RETURN_NOT_OK(call.Run(R"(
      UPDATE jobs SET name = :name, description = coalesce(:description, description),
        on_failure = coalesce(:on_failure, on_failure), mail = coalesce(:mail, mail) WHERE id = :id)"));
  return SaveFeedsOfJob(call);
}

Result<JsonValue> DeleteJob(Call& call) {
  if (TRY(call.Any("SELECT 1 FROM job_runs WHERE job_id = :id AND status = 'running'")))
    return Failure(Http::kConflict, "The job is running.");
  return Done(call.Run("DELETE FROM jobs WHERE id = :id"));
}

Result<JsonValue> StartJobByHand(Call& call) {
  const int64_t id =
      TRY(RunBook(call.db, call.console.site.url()).StartJob(call.Number("id"), call.Text("caller_name")));
  return call.db.One(Formatted("SELECT {} FROM job_runs WHERE id = :id", kJobRunColumns), {{"id", id}});
}

Result<JsonValue> CancelJobByHand(Call& call) {
  return Done(RunBook(call.db, call.console.site.url()).CancelJob(call.Number("id")));
}

Result<JsonValue> ListJobRuns(Call& call) {
  return PageNewestFirst(call, {kJobRunColumns, "job_runs x", "job_id = :id"});
}

}  // namespace

ApiRoutes JobRoutes() {
  constexpr Need kManage{Over::kJob, Role::kManager};
  constexpr Need kEdit{Over::kJob, Role::kContributor};
  // clang-format off
  return {
    {{"GET", "/jobs", "List jobs"}, {Over::kUser}, ListJobs,
     {.query = "q?:text project?:integer", .lists = "Job"}},
    {{"POST", "/jobs", "Create a job"}, {Over::kStatedProject, Role::kContributor}, CreateJob,
     {.takes = "project_id:integer ...JobInput", .gives = "...Job"}},
    {{"GET", "/jobs/{id}", "Show a job"}, {Over::kJob}, ShowJob, {.gives = "...Job"}},
    {{"PUT", "/jobs/{id}", "Change a job"}, kEdit, ChangeJob,
     {.takes = "revision:integer ...JobInput", .gives = "...Job"}},
    {{"DELETE", "/jobs/{id}", "Delete a job"}, kEdit, DeleteJob},
    {{"POST", "/jobs/{id}/runs", "Run a job"}, kManage, StartJobByHand, {.gives = "...JobRun"}},
    {{"GET", "/jobs/{id}/runs", "List the runs of a job"}, kManage, ListJobRuns, {.lists = "JobRun"}},
    {{"POST", "/jobs/{id}/cancel", "Cancel a job"}, kManage, CancelJobByHand},
  };
  // clang-format on
}

}  // namespace flatbed::console
