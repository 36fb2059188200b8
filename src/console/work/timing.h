// When a schedule is due: once, on certain days at certain times, or by a cron expression. Each kind comes
// down to cron expressions, so daylight saving is treated as in docs/schedules.md.
#pragma once

#include <string>
#include <vector>

#include "agent/json.h"

namespace flatbed::console {

// The next `count` times, or as many as there are, as the catalogue spells times. A wrong timing is a
// mistake.
Result<std::vector<std::string>> NextTimes(const JsonValue& timing, size_t count);

}  // namespace flatbed::console
