#include "console/api/caller.h"

#include <re2/re2.h>

#include "base/formatted.h"
#include "console/catalogue/tokens.h"

namespace flatbed::console {
namespace {

constexpr std::chrono::hours kSessionLife(24);

// Browsers let only this very host set a cookie with the prefix.
std::string_view CookieNameAt(const Site& site) { return site.is_secure() ? "__Host-flatbed" : "flatbed"; }

std::string SessionTokenIn(const Request& request, const Site& site) {
  static const RE2 kCookie(R"((?:^|[;,] *)((?:__Host-)?flatbed)=(\w+))");
  const std::string header = request.Header("cookie");
  absl::string_view rest = header;
  for (std::string name, token; RE2::FindAndConsume(&rest, kCookie, &name, &token);) {
    if (name == CookieNameAt(site)) return token;
  }
  return "";
}

std::string CsrfTokenFor(const std::string& session) {
  return session.empty() ? "" : HashOfToken("csrf " + session);
}

void SetCookie(Call& call, std::string_view token, std::chrono::seconds life) {
  const Site& site = call.console.site;
  call.response.headers["Set-Cookie"] =
      Formatted("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", CookieNameAt(site), token,
                life.count(), site.is_secure() ? "; Secure" : "");
}

Status BecomeUser(Call& call, const JsonValue& token) {
  const JsonValue user = TRY(call.db.Row(R"(
      SELECT id AS caller, name AS caller_name, email AS caller_email, admin AS caller_is_admin,
             :id AS caller_token
      FROM users WHERE id = :user_id AND NOT disabled)",
                                         token));
  if (user.is_null()) return Failure(Http::kUnknownCaller, "Sign in, or send an API token.");
  call.args.update(user);
  return Status::OK();
}

}  // namespace

Status Identify(Call& call, Over over) {
  if (over == Over::kAnybody) return Status::OK();
  constexpr std::string_view kScheme = "Bearer ";
  const std::string authorization = call.request.Header("authorization");
  const std::string bearer = authorization.starts_with(kScheme) ? authorization.substr(kScheme.size()) : "";
  if (over == Over::kAgent) {
    const JsonValue key = TRY(FindToken(call.db, kAgentKey, bearer));
    if (key.is_null()) return Failure(Http::kUnknownCaller, "it was removed or enrolled anew");
    call.args["agent"] = key["agent_id"];
    return Status::OK();
  }
  if (!bearer.empty()) return BecomeUser(call, TRY(FindToken(call.db, kApiToken, bearer)));
  const std::string session = SessionTokenIn(call.request, call.console.site);
  ARROW_RETURN_NOT_OK(BecomeUser(call, TRY(FindToken(call.db, kSessionToken, session))));
  if (call.request.method == "GET" ||
      AreSameSecret(call.request.Header("x-csrf-token"), CsrfTokenFor(session)))
    return Status::OK();
  return Failure(Http::kForbidden, "The request lacks this session's X-CSRF-Token. Reload the page.");
}

Result<std::string> OpenSession(Call& call, int64_t user) {
  JsonValue session = TRY(IssueToken(call.db, kSessionToken, {{"user_id", user}}, kSessionLife));
  session["user_id"] = user;
  ARROW_RETURN_NOT_OK(BecomeUser(call, session));
  SetCookie(call, TextMember(session, "token"), kSessionLife);
  return CsrfTokenFor(session["token"]);
}

Status CloseSession(Call& call) {
  SetCookie(call, "", {});
  return call.Run("DELETE FROM tokens WHERE id = :caller_token AND kind = 'session'");
}

std::string CsrfTokenOf(const Call& call) {
  return CsrfTokenFor(SessionTokenIn(call.request, call.console.site));
}

}  // namespace flatbed::console
