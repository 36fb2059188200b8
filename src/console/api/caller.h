// Who calls: a user by a session's cookie or an API token, or an agent by its key.
#pragma once

#include <string>

#include "console/api/route.h"

namespace flatbed::console {

// Adds the caller to the arguments. With a cookie, all but GET needs the session's CSRF token too.
Status Identify(Call& call, Over over);

// Sets the cookie, and makes that user the caller. The result is the CSRF token.
Result<std::string> OpenSession(Call& call, int64_t user);
Status CloseSession(Call& call);
// Empty for an API token.
std::string CsrfTokenOf(const Call& call);

}  // namespace flatbed::console
