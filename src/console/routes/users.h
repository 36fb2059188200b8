// Accounts, as the routes of sessions and of administrators share them.
#pragma once

#include <cstdint>

#include "console/api/route.h"

namespace flatbed::console {

Result<JsonValue> UserWithId(Db& db, int64_t id);
// `user` has a `name`, an `email` and perhaps `admin`. The result is the id.
Result<int64_t> AddUser(Db& db, const JsonValue& user);

}  // namespace flatbed::console
