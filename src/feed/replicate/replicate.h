// A run of a feed whose mode is `replicate` (docs/replication.md).
#pragma once

#include "feed/loader.h"

namespace flatbed {

// The run holds the lock of its state folder. Each commit is told as it is made, but the run's report has one
// entry for a table's load and one for all its changes.
Status Replicate(Run& run);

}  // namespace flatbed
