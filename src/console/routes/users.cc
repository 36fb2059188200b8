#include "console/routes/users.h"

#include "base/text.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/catalogue/tokens.h"
#include "feed/alerts/mail_message.h"

namespace flatbed::console {
namespace {

constexpr const char* kUserColumns =
    R"(x.id, x.name, x.email, x.admin, x.disabled, x.password_hash NOT NULL AS "has_password:bool")";

Status CheckEmail(Db& db, const JsonValue& user) {
  const std::string email = TextMember(user, "email");
  if (const Result<Mailbox> parsed = Mailbox::Parse(email); !parsed.ok() || parsed->address != email)
    return Mistake("{} is no email address.", Quoted(email));
  if (TRY(db.Any("SELECT 1 FROM users WHERE email = :email AND id IS NOT :id", user)))
    return Failure(Http::kConflict, "Another user has that address.");
  return Status::OK();
}

Result<JsonValue> ListUsers(Call& call) { return PageByName(call, {kUserColumns, "users x"}); }

Result<JsonValue> LinkForUser(Call& call) {
  call.subject = TRY(UserWithId(call.db, call.Number("id")))["email"];
  return JsonValue{
      {"link", TRY(InvitationLink(call.db, call.console.site.url(), {{"user_id", call.Number("id")}}))}};
}

Result<JsonValue> InviteUser(Call& call) {
  const int64_t id = TRY(AddUser(call.db, call.args));
  call.args["id"] = id;
  JsonValue user = TRY(UserWithId(call.db, id));
  user.update(TRY(LinkForUser(call)));
  return user;
}

Result<JsonValue> ChangeUser(Call& call) {
  ARROW_RETURN_NOT_OK(CheckEmail(call.db, call.args));
  ARROW_RETURN_NOT_OK(call.Run(
      "UPDATE users SET name = :name, email = :email, admin = :admin, disabled = :disabled WHERE id = :id"));
  if (!TRY(call.Any("SELECT 1 FROM users WHERE admin AND NOT disabled AND password_hash NOT NULL")))
    return Failure(Http::kConflict, "The console needs one administrator who can sign in.");
  ARROW_RETURN_NOT_OK(call.Run("DELETE FROM tokens WHERE user_id = :id AND :disabled"));
  call.subject += FlagMember(call.args, "disabled") ? " (disabled)"
                  : FlagMember(call.args, "admin")  ? " (administrator)"
                                                    : "";
  return UserWithId(call.db, call.Number("id"));
}

}  // namespace

Result<JsonValue> UserWithId(Db& db, int64_t id) {
  return db.One(Formatted("SELECT {} FROM users x WHERE id = :id", kUserColumns), {{"id", id}});
}

Result<int64_t> AddUser(Db& db, const JsonValue& user) {
  ARROW_RETURN_NOT_OK(CheckEmail(db, user));
  return TRY(db.One("INSERT INTO users (name, email, admin) VALUES (:name, :email, :admin IS 1) RETURNING id",
                    user))["id"]
      .get<int64_t>();
}

ApiRoutes UserRoutes() {
  constexpr Need kAdmin{Over::kAdministrator};
  // clang-format off
  return {
    {{"GET", "/users", "List users"}, kAdmin, ListUsers, {.query = "q?:text", .lists = "User"}},
    {{"POST", "/users", "Invite a user"}, kAdmin, InviteUser,
     {.takes = "name:name email:name admin?:boolean", .gives = "...User link:text"}},
    {{"PUT", "/users/{id}", "Change a user"}, kAdmin, ChangeUser,
     {.takes = "name:name email:name admin:boolean disabled:boolean", .gives = "...User"}},
    {{"POST", "/users/{id}/link", "Make a link that sets a password"}, kAdmin, LinkForUser,
     {.gives = "link:text"}},
  };
  // clang-format on
}

}  // namespace flatbed::console
