// Work on an agent for which a caller waits.
#pragma once

#include <chrono>
#include <cstdint>

#include "console/api/route.h"

namespace flatbed::console {

// With the connections of that project.
Result<JsonValue> AskAgent(const Call& call, int64_t agent, int64_t project, JsonValue task);
// On the feed's own agent.
Result<JsonValue> AskAboutFeed(Console& console, Db& db, int64_t feed, JsonValue task);

}  // namespace flatbed::console
