// Running the console: mail, the audit log, backups, health and metrics.
#include "agent/assembly.h"
#include "agent/task.h"
#include "base/formatted.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/work/post.h"
#include "console/work/run_book.h"
#include "stores/local/local_store.h"

namespace flatbed::console {
namespace {

Result<JsonValue> ShowMailSettings(Call& call) {
  const JsonValue settings =
      TRY(call.db.Row(R"(SELECT url, user, sender AS "from", has_password FROM mail_settings)"));
  return settings.is_null() ? JsonValue{{"url", ""}, {"user", ""}, {"from", ""}, {"has_password", false}}
                            : settings;
}

Result<JsonValue> SetUpMail(Call& call) {
  const std::string url = call.Text("url");
  if (agent::HoldsSecret(url)) return Mistake("The address holds a password. Enter that on its own.");
  call.args.emplace("user", "");
  call.args["sender"] = call.Text("from");
  const JsonValue old = TRY(call.db.Row("SELECT url, user, sealed FROM mail_settings WHERE has_password"));
  if (!old.is_null() && !call.args.contains("password")) {
    if (old["url"] != url || old["user"] != call.args["user"])
      return Mistake("The address has changed, so enter the password again.");
    call.args.update(TRY(call.console.vault.Unseal(old["sealed"])));
  }
  ARROW_RETURN_NOT_OK(CheckMailSettings(call.args));
  call.args["sealed"] =
      call.console.vault.Seal(WithSecrets(JsonValue::object(), {{"password", call.Text("password")}}));
  call.subject = url;
  ARROW_RETURN_NOT_OK(call.Run(
      "INSERT OR REPLACE INTO mail_settings VALUES (1, :url, :user, :sender, :sealed <> '', :sealed)"));
  ARROW_RETURN_NOT_OK(call.Run("UPDATE letters SET next_at = :now WHERE next_at > :now"));
  ARROW_RETURN_NOT_OK(RunBook(call.db, call.console.site.url()).RestartContinuous("1", {}));
  return ShowMailSettings(call);
}

Result<JsonValue> SendTestLetter(Call& call) {
  const Status sent = SendLetter(call.db, call.console.vault,
                                 {{"id", RandomText(16)},
                                  {"recipient", call.Text("caller_email")},
                                  {"subject", "Flatbed can send mail"},
                                  {"text", "Alerts will come this way.\n"}},
                                 {});
  return Done(sent.ok() ? sent : MistakeWithMessage(sent.message()));
}

Result<JsonValue> ListAudit(Call& call) {
  return PageNewestFirst(call,
                         {"id, at, user, address, action, subject", "audit x",
                          ":q IS NULL OR instr(lower(user || ' ' || action || ' ' || subject), lower(:q))"});
}

// The copy is of one moment, and writers go on meanwhile.
Result<JsonValue> DownloadBackup(Call& call) {
  const std::string path =
      Formatted("{}/agent{}/{}", call.console.folder, agent::kScratchFolder, RandomText(8));
  const Status copied = call.db.Run("VACUUM INTO :path", {{"path", path}});
  const Result<std::shared_ptr<Object>> copy = copied.ok() ? LocalStore()->Open(path) : copied;
  ARROW_RETURN_NOT_OK(LocalStore()->Remove(path) & copy.status());
  call.response.Attach("catalogue.db");
  call.response.next_piece = [cursor = std::make_shared<BytesCursor>(*copy, 0)]() -> Result<std::string> {
    std::string piece(TRY(cursor->Peek()));
    cursor->Consume(piece.size());
    return piece;
  };
  return JsonValue();
}

Result<JsonValue> ShowHealth(Call& call) {
  return call.One("SELECT 'ok' AS status FROM agents WHERE id = 1");
}

Result<JsonValue> ShowMetrics(Call& call) {
  // Each query gives a `value`, and its other columns are labels.
  constexpr auto kGauges = std::to_array<std::array<const char*, 3>>({
      {"runs", "Runs in the history.", "SELECT status, count(*) AS value FROM runs GROUP BY status"},
      {"letters_waiting", "Mail that has yet to be sent.", "SELECT count(next_at) AS value FROM letters"},
      {"agent_up", "Whether the agent is online.", "SELECT name AS agent, id AS value FROM agents"},
      {"feed_held_files", "Files that wait for a decision.",
       "SELECT name AS feed, id AS feed_id, json_array_length(held) AS value FROM feeds"},
      {"feed_last_run_ok", "Whether the last run went well.",
       R"(SELECT f.name AS feed, f.id AS feed_id, r.status LIKE 'ok%' AS value
          FROM feeds f JOIN runs r ON r.id = f.last_run_id)"},
      {"feed_last_run_timestamp_seconds", "When the last run ended.",
       R"(SELECT f.name AS feed, f.id AS feed_id, unixepoch(r.finished_at) AS value
          FROM feeds f JOIN runs r ON r.id = f.last_run_id)"},
      {"feed_last_run_rows_written", "The rows that the last run wrote.",
       R"(SELECT f.name AS feed, f.id AS feed_id, r.rows_written AS value
          FROM feeds f JOIN runs r ON r.id = f.last_run_id)"},
      {"feed_lag_seconds", "How far a replication is behind its source.",
       R"(SELECT f.name AS feed, f.id AS feed_id, l.seconds AS value FROM feeds f
          JOIN lag l ON l.id = (SELECT max(id) FROM lag WHERE feed_id = f.id) WHERE l.seconds NOT NULL)"},
  });
  std::string& text = call.response.body;
  for (const auto& [name, help, sql] : kGauges) {
    text += Formatted("# HELP flatbed_{0} {1}\n# TYPE flatbed_{0} gauge\n", name, help);
    for (JsonValue& row : TRY(call.db.Rows(sql))) {
      if (row.contains("agent")) row["value"] = call.console.dispatcher.IsOnline(row["value"]) ? 1 : 0;
      std::string labels;
      for (const auto& [label, value] : row.items()) {
        // Names have no control characters, and the rest is escaped as in JSON.
        if (label != "value")
          labels += Formatted("{}{}={}", labels.empty() ? "" : ",", label,
                              JsonLine(value.is_string() ? value : JsonValue(JsonLine(value))));
      }
      text += Formatted("flatbed_{}{} {}\n", name, labels.empty() ? "" : '{' + labels + '}',
                        JsonLine(row["value"]));
    }
  }
  call.response.type = "text/plain; version=0.0.4; charset=utf-8";
  return JsonValue();
}

}  // namespace

ApiRoutes AdminRoutes() {
  using enum Effect;
  constexpr Need kAdmin{Over::kAdministrator};
  // clang-format off
  return {
    {{"GET", "/settings/mail", "Show the mail settings"}, kAdmin, ShowMailSettings,
     {.gives = "...MailSettings"}},
    {{"PUT", "/settings/mail", "Set up mail"}, kAdmin, SetUpMail,
     {.takes = "url:text from:text user?:text password?:text", .gives = "...MailSettings"}},
    {{"POST", "/settings/mail/test", "Send the caller a mail", kNone}, kAdmin, SendTestLetter},
    {{"GET", "/audit", "List the audit log"}, kAdmin, ListAudit, {.query = "q?:text", .lists = "AuditEntry"}},
    {{"GET", "/backup", "Download a backup", kLogged}, kAdmin, DownloadBackup, {.gives = kRawBytes}},
    {{"GET", "/healthz", "Tell whether the console works", kNone, ""}, {Over::kAnybody}, ShowHealth,
     {.gives = "status:(ok)"}},
    {{"GET", "/metrics", "Give metrics to Prometheus", kNone, ""}, kAdmin, ShowMetrics, {.gives = kRawBytes}},
  };
  // clang-format on
}

}  // namespace flatbed::console
