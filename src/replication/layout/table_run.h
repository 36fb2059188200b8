// Applies the waiting files of one table. They go in groups that are whole, mostly of one file: each group is
// checked to its end before any of it is handed on.
#pragma once

#include <cstdint>

#include "replication/layout/survey.h"

namespace flatbed::replication::layout {

// Files that need settling wait if they have changed since `settled_at`, a file time. All that it hands on is
// committed when it returns OK, which it also does for a table that it has told to be refused.
Status ApplyTable(const Task& task, const SourceTable& table, int64_t settled_at, Replica& replica);

}  // namespace flatbed::replication::layout
