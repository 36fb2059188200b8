#include "console/catalogue/tokens.h"

#include "console/catalogue/vault.h"

namespace flatbed::console {

Result<JsonValue> IssueToken(Db& db, std::string_view kind, JsonValue holder,
                             std::optional<std::chrono::hours> life) {
  const std::string token = RandomText();
  holder["kind"] = kind;
  holder["hash"] = HashOfToken(token);
  if (life) holder["expires_at"] = TimeFromNow(*life);
  JsonValue issued = TRY(db.One(R"(
      INSERT INTO tokens (hash, kind, name, user_id, agent_id, created_at, expires_at)
      VALUES (:hash, :kind, :name, :user_id, :agent_id, :now, :expires_at)
      RETURNING id, name, created_at, expires_at)",
                                holder));
  issued["token"] = token;
  return issued;
}

Result<JsonValue> FindToken(Db& db, std::string_view kind, std::string_view token) {
  return db.Row(R"(
      SELECT id, user_id, agent_id FROM tokens
      WHERE hash = :hash AND kind = :kind AND (expires_at IS NULL OR expires_at > :now))",
                {{"hash", HashOfToken(token)}, {"kind", kind}});
}

Status RevokeTokens(Db& db, std::string_view kind, JsonValue holder) {
  holder["kind"] = kind;
  return db.Run("DELETE FROM tokens WHERE kind = :kind AND user_id IS :user_id AND agent_id IS :agent_id",
                holder);
}

Result<std::string> InvitationLink(Db& db, const std::string& url, const JsonValue& holder) {
  ARROW_RETURN_NOT_OK(RevokeTokens(db, kInvitation, holder));
  // What follows # reaches no proxy's log.
  return url + "/welcome#" +
         TextMember(TRY(IssueToken(db, kInvitation, holder, std::chrono::days(3))), "token");
}

}  // namespace flatbed::console
