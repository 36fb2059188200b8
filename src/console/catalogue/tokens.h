// Everything that proves who someone is, but for a password. Only a token's hash is stored.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "console/catalogue/catalogue.h"

namespace flatbed::console {

inline constexpr std::string_view kSessionToken = "session";
inline constexpr std::string_view kApiToken = "api";
// Sets a user's password, or without a user creates the first administrator.
inline constexpr std::string_view kInvitation = "invitation";
inline constexpr std::string_view kEnrolment = "enrolment";
inline constexpr std::string_view kAgentKey = "agent";

// `holder` has a `user_id` or an `agent_id`, and may have a `name`. The result has the `id`, `name`,
// `created_at`, `expires_at` and the `token` itself.
Result<JsonValue> IssueToken(Db& db, std::string_view kind, JsonValue holder,
                             std::optional<std::chrono::hours> life);
// Its `id`, `user_id` and `agent_id`; null if it is unknown or has expired.
Result<JsonValue> FindToken(Db& db, std::string_view kind, std::string_view token);
// All of that kind that the holder has.
Status RevokeTokens(Db& db, std::string_view kind, JsonValue holder);

// With which the holder sets a password. It takes the place of any earlier one. `url` is the console's.
Result<std::string> InvitationLink(Db& db, const std::string& url, const JsonValue& holder);

}  // namespace flatbed::console
