#include "console/work/post.h"

#include "feed/alerts/mail_message.h"
#include "feed/alerts/server.h"
#include "feed/schedule/timetable.h"

namespace flatbed::console {
namespace {

Result<Server> MailServerIn(const JsonValue& settings) {
  return Server::OfMail({.type = "smtp",
                         .url = TextMember(settings, "url"),
                         .user = TextMember(settings, "user"),
                         .password = TextMember(settings, "password")});
}

}  // namespace

Result<bool> HasMail(Db& db) { return db.Any("SELECT 1 FROM mail_settings"); }

Status CheckMailSettings(const JsonValue& settings) {
  ARROW_RETURN_NOT_OK(MailServerIn(settings));
  return Mailbox::Parse(TextMember(settings, "sender")).status();
}

Status PostLetter(Db& db, JsonValue letter, const std::vector<std::string>& recipients) {
  letter["recipients"] = recipients;
  return db.Run(R"(
      INSERT OR IGNORE INTO letters (id, recipient, subject, text, written_at, next_at)
      SELECT :id, value, :subject, :text, :now, :now FROM json_each(:recipients), mail_settings)",
                letter);
}

Status SendLetter(Db& db, const Vault& vault, const JsonValue& letter, const std::stop_token& stop) {
  JsonValue settings = TRY(db.Row("SELECT url, user, sender, sealed FROM mail_settings"));
  if (settings.is_null()) return Mistake("Mail is not set up.");
  settings.update(TRY(vault.Unseal(settings["sealed"])));
  const Mailbox from = TRY(Mailbox::Parse(TextMember(settings, "sender")));
  const Mailbox to = TRY(Mailbox::Parse(TextMember(letter, "recipient")));
  const Alert alert{.id = letter["id"],
                    .time = std::chrono::floor<std::chrono::seconds>(Clocks::Read().wall),
                    .subject = letter["subject"],
                    .text = letter["text"]};
  return TRY(MailServerIn(settings))
      .Mail(from.address, {&to.address, 1}, MailMessage(alert, from, {&to, 1}), stop);
}

Status SendWaitingLetters(Db& db, const Vault& vault, const std::stop_token& stop) {
  for (JsonValue& letter :
       TRY(db.Rows("SELECT * FROM letters WHERE next_at <= :now ORDER BY next_at LIMIT 100"))) {
    const Status sent = SendLetter(db, vault, letter, stop);
    const Duration wait = BackoffAfter(letter["attempts"], std::chrono::seconds(5));
    letter["next_at"] =
        sent.ok() ? JsonValue() : JsonValue(TimeFromNow(std::chrono::floor<std::chrono::seconds>(wait)));
    ARROW_RETURN_NOT_OK(
        db.Run("UPDATE letters SET attempts = attempts + 1, next_at = :next_at WHERE id = :id AND recipient "
               "= :recipient",
               letter));
    ARROW_RETURN_NOT_OK(At("mail to " + TextMember(letter, "recipient"), sent));
  }
  return Status::OK();
}

}  // namespace flatbed::console
