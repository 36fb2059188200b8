// What the console does by the clock.
#pragma once

#include "console/console.h"

namespace flatbed::console {

// Starts what schedules have made due and continuous feeds that are not running, and recovers lost runs.
// Times that have passed while the console was away are made up for by one run.
Status StartWhatIsDue(Console& console, Db& db);
// Removes what has expired.
Status TidyUp(Console& console, Db& db);

}  // namespace flatbed::console
