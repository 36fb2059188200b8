#include "console/work/run_book.h"

#include "base/formatted.h"
#include "base/text.h"
#include "console/catalogue/vault.h"
#include "console/failure.h"
#include "console/work/post.h"

namespace flatbed::console {

Result<int64_t> RunBook::Queue(const JsonValue& run) {
  const std::string trigger = TextMember(run, "trigger");
  if (trigger == "schedule") {
    const JsonValue waiting =
        TRY(db_.Row("SELECT id FROM runs WHERE feed_id = :feed_id AND status = 'queued'", run));
    if (!waiting.is_null()) return waiting["id"].get<int64_t>();
  }
  // A feed runs once at a time, so a continuous run makes way.
  if (trigger != "continuous") ARROW_RETURN_NOT_OK(RestartContinuous("f.id = :feed_id", run));
  return TRY(db_.One(R"(
      INSERT INTO runs (project_id, feed_id, agent_id, job_run_id, trigger, started_by, status, queued_at,
        options)
      SELECT project_id, id, agent_id, :job_run_id, :trigger, coalesce(:started_by, ''), 'queued', :now,
        :options
      FROM feeds WHERE id = :feed_id RETURNING id)",
                     run))["id"]
      .get<int64_t>();
}

Status RunBook::End(int64_t run, std::string_view status, const std::string& message) {
  const JsonValue ended = TRY(db_.One(R"(
      UPDATE runs SET status = :status, finished_at = :now, progress = NULL, cancelling = 0,
                      message = coalesce(nullif(:message, ''), message)
      WHERE id = :id RETURNING id, feed_id, job_run_id, trigger, inputs, status)",
                                      {{"id", run}, {"status", status}, {"message", message}}));
  // Watching that has come to nothing does not hide how the last load went.
  if (ended["trigger"] != "continuous" || ended["inputs"] != 0 || status != "cancelled")
    ARROW_RETURN_NOT_OK(db_.Run("UPDATE feeds SET last_run_id = :id WHERE id = :feed_id", ended));
  const int64_t job_run = NumberMember(ended, "job_run_id");
  return job_run == 0 || status == "lost" ? Status::OK() : AdvanceJob(job_run);
}

Status RunBook::Fail(int64_t run, const std::string& message) {
  // One letter tells of a failure that comes again and again, as the feed's own alerts do.
  const JsonValue feed = TRY(db_.One(R"(
      SELECT f.id, f.name, substr(:now, 1, 10) AS day FROM runs r JOIN feeds f ON f.id = r.feed_id
        WHERE r.id = :id)",
                                     {{"id", run}}));
  ARROW_RETURN_NOT_OK(MailAbout(run,
                                {{"id", HashOfToken(JsonLine(feed) + message)},
                                 {"subject", TextMember(feed, "name") + ": the run failed"},
                                 {"text", message + '\n'}},
                                {}));
  ARROW_RETURN_NOT_OK(Rest(run));
  return End(run, "failed", message);
}

Status RunBook::Rest(int64_t run) {
  return db_.Run(R"(
      UPDATE feeds SET rests_until = :until
      WHERE id = (SELECT feed_id FROM runs WHERE id = :id AND trigger = 'continuous'))",
                 {{"id", run}, {"until", TimeFromNow(std::chrono::minutes(15))}});
}

Status RunBook::Recover(int64_t run) {
  JsonValue lost = TRY(db_.One(
      R"(SELECT feed_id, job_run_id, trigger, started_by, cancelling,
                json_object('resolve', options -> 'resolve') AS options FROM runs WHERE id = :id)",
      {{"id", run}}));
  if (FlagMember(lost, "cancelling")) return End(run, "cancelled", "");
  ARROW_RETURN_NOT_OK(
      End(run, "lost", "The agent was lost. Another run goes on from what had been committed."));
  // The clock starts a continuous one.
  if (std::exchange(lost["trigger"], "recovery") == "continuous") return Status::OK();
  return Queue(lost).status();
}

Status RunBook::Cancel(int64_t run) {
  if (TRY(db_.Any("SELECT 1 FROM runs WHERE id = :id AND status = 'queued'", {{"id", run}})))
    return End(run, "cancelled", "");
  return db_.Run("UPDATE runs SET cancelling = 1 WHERE id = :id AND status = 'running'", {{"id", run}});
}

Status RunBook::RestartContinuous(const std::string& condition, const JsonValue& values) {
  ARROW_RETURN_NOT_OK(
      db_.Run("UPDATE feeds AS f SET rests_until = NULL WHERE f.continuous AND " + condition, values));
  const JsonValue runs = TRY(db_.Rows(R"(
      SELECT r.id FROM runs r JOIN feeds f ON f.id = r.feed_id
      WHERE r.status IN ('queued', 'running') AND r.trigger = 'continuous' AND )" +
                                          condition,
                                      values));
  for (const JsonValue& run : runs) ARROW_RETURN_NOT_OK(Cancel(run["id"]));
  return Status::OK();
}

Result<int64_t> RunBook::StartJob(int64_t job, const std::string& started_by) {
  const JsonValue values = {{"job", job}, {"started_by", started_by}};
  const JsonValue last =
      TRY(db_.Row("SELECT status FROM job_runs WHERE job_id = :job ORDER BY id DESC LIMIT 1", values));
  if (TextMember(last, "status") == "running") return Failure(Http::kConflict, "The job is still running.");
  const int64_t id = TRY(db_.One(R"(
      INSERT INTO job_runs (job_id, status, started_by, started_at, remaining)
      SELECT :job, 'running', :started_by, :now, json_group_array(feed_id ORDER BY place)
      FROM job_feeds JOIN feeds ON feeds.id = feed_id WHERE job_id = :job AND enabled AND NOT paused
      RETURNING id)",
                                 values))["id"];
  ARROW_RETURN_NOT_OK(AdvanceJob(id));
  return id;
}

Status RunBook::CancelJob(int64_t job) {
  const JsonValue job_run = TRY(db_.Row(R"(
      UPDATE job_runs SET status = 'cancelled', finished_at = :now WHERE job_id = :job AND status = 'running'
      RETURNING id)",
                                        {{"job", job}}));
  for (const JsonValue& run : TRY(db_.Rows("SELECT id FROM runs WHERE job_run_id = :id", job_run)))
    ARROW_RETURN_NOT_OK(Cancel(run["id"]));
  return Status::OK();
}

Status RunBook::AdvanceJob(int64_t job_run) {
  JsonValue state = TRY(db_.Row(R"(
      SELECT r.id, r.job_id, r.started_by, j.name, j.on_failure, j.mail, u.email, u.disabled,
             (SELECT json_group_array(value) FROM json_each(r.remaining)
              WHERE value IN (SELECT id FROM feeds)) AS "remaining:json",
             EXISTS (SELECT 1 FROM runs WHERE job_run_id = r.id AND +status IN ('refused', 'failed'))
               AS "has_failed:bool",
             EXISTS (SELECT 1 FROM runs WHERE job_run_id = r.id AND +status = 'cancelled')
               AS "is_cancelled:bool"
      FROM job_runs r JOIN jobs j ON j.id = r.job_id JOIN users u ON u.id = j.owner_id
      WHERE r.id = :id AND r.status = 'running')",
                                {{"id", job_run}}));
  if (state.is_null()) return Status::OK();
  if (FlagMember(state, "is_cancelled")) return EndJob(state, "cancelled");
  const bool has_failed = FlagMember(state, "has_failed");
  JsonValue& remaining = state["remaining"];
  if (remaining.empty() || (has_failed && state["on_failure"] == "stop"))
    return EndJob(state, has_failed ? "failed" : "ok");
  const JsonValue next = {{"feed_id", remaining[0]},
                          {"trigger", "job"},
                          {"job_run_id", job_run},
                          {"started_by", state["started_by"]}};
  remaining.erase(0);
  ARROW_RETURN_NOT_OK(db_.Run("UPDATE job_runs SET remaining = :remaining WHERE id = :id", state));
  return Queue(next).status();
}

Status RunBook::EndJob(const JsonValue& job_run, std::string_view status) {
  ARROW_RETURN_NOT_OK(db_.Run("UPDATE job_runs SET status = :status, finished_at = :now WHERE id = :id",
                              {{"id", job_run["id"]}, {"status", status}}));
  const bool is_wanted = job_run["mail"] == "always" || (job_run["mail"] == "failure" && status == "failed");
  if (!is_wanted || FlagMember(job_run, "disabled")) return Status::OK();
  std::string text;
  const JsonValue runs = TRY(db_.Rows(R"(
      SELECT f.name, r.status, r.rows_written FROM runs r JOIN feeds f ON f.id = r.feed_id
      WHERE r.job_run_id = :id ORDER BY r.id)",
                                      job_run));
  for (const JsonValue& run : runs) {
    text += Formatted("{}: {}, {} written\n", TextMember(run, "name"), TextMember(run, "status"),
                      Counted(run["rows_written"], "row"));
  }
  const std::string_view how = status == "ok"       ? "is done"
                               : status == "failed" ? "has failed"
                                                    : "was cancelled";
  return PostLetter(db_,
                    {{"id", RandomText(16)},
                     {"subject", Formatted("{}: the job {}", TextMember(job_run, "name"), how)},
                     {"text", Formatted("{}\n{}/jobs/{}\n", text, url_, NumberMember(job_run, "job_id"))}},
                    {job_run["email"].get<std::string>()});
}

Status RunBook::MailAbout(int64_t run, const JsonValue& letter, std::vector<std::string> others) {
  const JsonValue feed = TRY(db_.One(R"(
      SELECT f.folder, u.email, f.mail_owner AND NOT u.disabled
               AND (u.admin OR (u.id, f.project_id) IN (SELECT user_id, project_id FROM members))
                 AS "is_told:bool"
      FROM runs r JOIN feeds f ON f.id = r.feed_id JOIN users u ON u.id = f.owner_id WHERE r.id = :id)",
                                     {{"id", run}}));
  if (FlagMember(feed, "is_told")) others.push_back(feed["email"]);
  // Feeds of one name in two projects give their alerts the same ids.
  return PostLetter(db_,
                    {{"id", HashOfToken(TextMember(feed, "folder") + TextMember(letter, "id")).substr(0, 32)},
                     {"subject", TextMember(letter, "subject")},
                     {"text", Formatted("{}\n{}/runs/{}\n", TextMember(letter, "text"), url_, run)}},
                    others);
}

}  // namespace flatbed::console
