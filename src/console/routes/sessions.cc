// Signing in, and the caller's own password and API tokens.
#include "console/api/caller.h"
#include "console/api/paging.h"
#include "console/api/router.h"
#include "console/api/routes.h"
#include "console/catalogue/tokens.h"
#include "console/routes/users.h"
#include "console/work/post.h"

namespace flatbed::console {
namespace {

Result<JsonValue> SessionWith(Call& call, const std::string& csrf) {
  return JsonValue{{"user", TRY(UserWithId(call.db, call.Number("caller")))},
                   {"csrf", csrf},
                   {"has_mail", TRY(HasMail(call.db))},
                   {"version", FLATBED_VERSION}};
}

Result<JsonValue> ShowSession(Call& call) { return SessionWith(call, CsrfTokenOf(call)); }

// The user's id, or 0.
Result<int64_t> TryPassword(Call& call, const std::string& email, const std::string& password) {
  ARROW_RETURN_NOT_OK(call.console.throttle.Attempt(email, call.request.address));
  const JsonValue user = TRY(
      call.db.Row("SELECT id, password_hash, disabled FROM users WHERE email = :email", {{"email", email}}));
  if (IsPasswordOf(TextMember(user, "password_hash"), password) && !FlagMember(user, "disabled")) {
    call.console.throttle.Succeeded(email, call.request.address);
    return NumberMember(user, "id");
  }
  // People type their password into the wrong box.
  call.subject = user.is_null() ? "an unknown user" : email;
  ARROW_RETURN_NOT_OK(Audit(call, "Give a wrong password"));
  return 0;
}

Result<JsonValue> SignIn(Call& call) {
  const int64_t user = TRY(TryPassword(call, call.Text("email"), call.Text("password")));
  if (user == 0) return Failure(Http::kUnknownCaller, "The address or the password is wrong.");
  return SessionWith(call, TRY(OpenSession(call, user)));
}

// Whoever had the old one is signed out.
Status StorePassword(Call& call, int64_t user, const std::string& hash) {
  const JsonValue values = {{"user", user}, {"hash", hash}, {"kept", call.Number("caller_token")}};
  ARROW_RETURN_NOT_OK(call.db.Run("UPDATE users SET password_hash = :hash WHERE id = :user", values));
  return call.db.Run("DELETE FROM tokens WHERE user_id = :user AND kind <> 'api' AND id <> :kept", values);
}

Result<JsonValue> ChangePassword(Call& call) {
  if (TRY(TryPassword(call, call.Text("caller_email"), call.Text("current"))) == 0)
    return Mistake("The current password is wrong.");
  const std::string hash = TRY(HashOfPassword(call.Text("password")));
  return Done(call.db.Transact([&] { return StorePassword(call, call.Number("caller"), hash); }));
}

Result<JsonValue> InvitationStated(Call& call) {
  JsonValue invitation = TRY(FindToken(call.db, kInvitation, call.Text("token")));
  if (invitation.is_null()) return Failure(Http::kNotFound, "The link has been used, or has expired.");
  return invitation;
}

Result<JsonValue> InspectInvitation(Call& call) {
  const int64_t user = NumberMember(TRY(InvitationStated(call)), "user_id");
  return JsonValue{{"first", user == 0},
                   {"email", user == 0 ? "" : TextMember(TRY(UserWithId(call.db, user)), "email")}};
}

Result<JsonValue> AcceptInvitation(Call& call) {
  ARROW_RETURN_NOT_OK(InvitationStated(call));
  const std::string hash = TRY(HashOfPassword(call.Text("password")));
  std::string csrf;
  ARROW_RETURN_NOT_OK(call.db.Transact([&]() -> Status {
    const JsonValue invitation = TRY(InvitationStated(call));
    ARROW_RETURN_NOT_OK(RevokeTokens(call.db, kInvitation, invitation));
    int64_t user = NumberMember(invitation, "user_id");
    if (user == 0) {
      if (call.Text("name").empty()) return Mistake("The first administrator needs a name.");
      user = TRY(
          AddUser(call.db, {{"name", call.Text("name")}, {"email", call.Text("email")}, {"admin", true}}));
      ARROW_RETURN_NOT_OK(call.Run("INSERT INTO projects (name, description) VALUES ('General', '')"));
    }
    ARROW_RETURN_NOT_OK(StorePassword(call, user, hash));
    return OpenSession(call, user).Value(&csrf);
  }));
  return SessionWith(call, csrf);
}

Result<JsonValue> ListTokens(Call& call) {
  return PageNewestFirst(
      call, {"id, name, created_at, expires_at", "tokens x", "user_id = :caller AND kind = 'api'"});
}

Result<JsonValue> CreateToken(Call& call) {
  const int64_t days = call.args.value("days", int64_t{365});
  if (days < 1 || days > 3650) return Mistake("A token lasts from 1 to 3650 days.");
  return IssueToken(call.db, kApiToken, {{"user_id", call.Number("caller")}, {"name", call.Text("name")}},
                    std::chrono::days(days));
}

Result<JsonValue> RevokeToken(Call& call) {
  call.subject = TRY(call.One(
      "DELETE FROM tokens WHERE id = :id AND user_id = :caller AND kind = 'api' RETURNING name"))["name"];
  return JsonValue::object();
}

}  // namespace

ApiRoutes SessionRoutes() {
  using enum Effect;
  constexpr Need kAnybody{Over::kAnybody};
  constexpr Need kUser{Over::kUser};
  // clang-format off
  return {
    {{"GET", "/session", "Show who is signed in"}, kUser, ShowSession, {.gives = "...Session"}},
    {{"POST", "/session", "Sign in", kLogged}, kAnybody, SignIn,
     {.takes = "email:name password:text", .gives = "...Session"}},
    {{"DELETE", "/session", "Sign out"}, kUser, [](Call& call) { return Done(CloseSession(call)); }},
    {{"POST", "/invitations/inspect", "Show whom a link is for", kNone}, kAnybody, InspectInvitation,
     {.takes = "token:text", .gives = "first:boolean email:text"}},
    {{"POST", "/invitations/accept", "Set a password by a link", kLogged}, kAnybody, AcceptInvitation,
     {.takes = "token:text password:text name?:name email?:name", .gives = "...Session"}},
    {{"PUT", "/me/password", "Change the password", kLogged}, kUser, ChangePassword,
     {.takes = "current:text password:text"}},
    {{"GET", "/tokens", "List the caller's API tokens"}, kUser, ListTokens, {.lists = "ApiToken"}},
    {{"POST", "/tokens", "Create an API token"}, kUser, CreateToken,
     {.takes = "name:name days?:integer", .gives = "...ApiToken token:text"}},
    {{"DELETE", "/tokens/{id}", "Revoke an API token"}, kUser, RevokeToken},
  };
  // clang-format on
}

}  // namespace flatbed::console
