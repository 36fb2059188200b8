// What the worker of a run tells, written into the catalogue.
#pragma once

#include <cstdint>

#include "console/work/run_book.h"

namespace flatbed::console {

// Within a transaction. An event that was heard before, or is of no task of that agent, changes nothing.
Status RecordEvent(Db& db, RunBook& book, int64_t agent, JsonValue event);

}  // namespace flatbed::console
