#include "console/work/events.h"

namespace flatbed::console {
namespace {

// The commits of a stream add up in one entry for each table.
Status RecordInput(Db& db, const JsonValue& input) {
  const JsonValue summed = TRY(db.Rows(R"(
      UPDATE inputs SET rows_read = rows_read + :rows_read, rows_written = rows_written + :rows_written
      WHERE :is_of_changes AND :status = 'ok' AND run_id = :id AND is_of_changes AND status = 'ok'
        AND file = :file
      RETURNING number)",
                                       input));
  if (summed.empty()) {
    ARROW_RETURN_NOT_OK(db.Run("UPDATE runs SET inputs = inputs + 1 WHERE id = :id", input));
    ARROW_RETURN_NOT_OK(db.Run(R"(
        INSERT INTO inputs SELECT id, inputs, :file, :target, :status, :message, :is_of_changes, :rows_read,
          :rows_written, :rows_rejected, :rows_filtered, :rows_skipped, :rejects, :reasons, :notes, :problems
        FROM runs WHERE id = :id)",
                               input));
  }
  return db.Run(R"(
      UPDATE runs SET rows_read = rows_read + :rows_read, rows_written = rows_written + :rows_written,
        rows_rejected = rows_rejected + :rows_rejected, rows_filtered = rows_filtered + :rows_filtered,
        rows_skipped = rows_skipped + :rows_skipped, progress = NULL
      WHERE id = :id)",
                input);
}

// One reading is kept for each ten seconds, and the last of them is the latest.
Status RecordLag(Db& db, const JsonValue& lag) {
  ARROW_RETURN_NOT_OK(db.Run(R"(
      DELETE FROM lag WHERE id = (SELECT max(id) FROM lag WHERE feed_id = :feed_id)
                        AND substr(at, 1, 18) = substr(:now, 1, 18))",
                             lag));
  return db.Run("INSERT INTO lag VALUES (NULL, :feed_id, :now, :seconds, :retained_bytes)", lag);
}

Status RecordOutcome(Db& db, RunBook& book, const JsonValue& run, JsonValue outcome, bool is_cancelled) {
  outcome.update(run);
  ARROW_RETURN_NOT_OK(db.Run("UPDATE feeds SET held = coalesce(:held, held) WHERE id = :feed_id", outcome));
  const JsonValue trouble = TRY(db.Row(R"(
      SELECT message FROM inputs WHERE run_id = :id AND status IN ('refused', 'failed')
      ORDER BY status = 'refused', number LIMIT 1)",
                                       run));
  const std::string status = TextMember(outcome, "status");
  return book.End(run["id"], is_cancelled && status.starts_with("ok") ? "cancelled" : status,
                  TextMember(trouble, "message"));
}

// Each round of a followed feed is a run in the history, and the task goes on in a new one.
Status RecordRound(Db& db, RunBook& book, JsonValue run, const JsonValue& round) {
  const std::chrono::duration<double> busy(round.value("busy_seconds", 0.0));
  run["began"] = TimeFromNow(-std::chrono::floor<std::chrono::milliseconds>(busy));
  run["task"] = round["task"];
  ARROW_RETURN_NOT_OK(
      db.Run("UPDATE runs SET task = NULL, started_at = max(started_at, :began) WHERE id = :id", run));
  ARROW_RETURN_NOT_OK(db.Run(R"(
      INSERT INTO runs (project_id, feed_id, agent_id, trigger, started_by, status, queued_at, started_at,
                        cancelling, versions, task, events)
      SELECT project_id, feed_id, agent_id, trigger, '', 'running', :now, :now, cancelling, versions, :task,
        events
      FROM runs WHERE id = :id)",
                             run));
  return RecordOutcome(db, book, run, round, /*is_cancelled=*/false);
}

Status RecordEnd(Db& db, RunBook& book, const JsonValue& run, const JsonValue& end) {
  const bool is_cancelled = FlagMember(run, "cancelling");
  if (!end.contains("result"))
    return is_cancelled ? book.End(run["id"], "cancelled", "")
                        : book.Fail(run["id"], TextMember(end, "error"));
  if (!is_cancelled) ARROW_RETURN_NOT_OK(book.Rest(run["id"]));
  return RecordOutcome(db, book, run, end["result"], is_cancelled);
}

}  // namespace

Status RecordEvent(Db& db, RunBook& book, int64_t agent, JsonValue event) {
  event["agent"] = agent;
  const JsonValue run = TRY(db.Row(R"(
      UPDATE runs SET events = :number WHERE task = :task AND agent_id = :agent AND events < :number
      RETURNING id, feed_id, trigger, cancelling AS "cancelling:bool",
                status = 'running' AS "is_running:bool")",
                                   event));
  if (run.is_null()) return Status::OK();
  const std::string type = TextMember(event, "type");
  if (type == "alert") return book.MailAbout(run["id"], event, TextsMember(event, "to"));
  event.update(run);
  // What a run has loaded counts, even if it was taken for lost meanwhile.
  if (type == "input") return RecordInput(db, event);
  if (!FlagMember(run, "is_running")) return Status::OK();
  if (type == "lag") return RecordLag(db, event);
  if (type == "round") return RecordRound(db, book, run, event);
  if (type == "end") return RecordEnd(db, book, run, event);
  if (type == "note") return db.Run("UPDATE runs SET message = :text WHERE id = :id", event);
  if (type != "progress") return Status::OK();
  return db.Run(
      "UPDATE runs SET progress = json_object('file', :file, 'read', :read, 'size', :size) WHERE id = :id",
      event);
}

}  // namespace flatbed::console
