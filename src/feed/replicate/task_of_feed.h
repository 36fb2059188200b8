// A feed whose mode is `replicate`, as the replication layer needs it.
#pragma once

#include <memory>

#include "feed/run.h"
#include "replication/replica.h"
#include "replication/task.h"

namespace flatbed {

// It reaches neither end, and the task tells nobody. A key that means nothing to the feed is a mistake.
Result<replication::Task> TaskOf(const Feed& feed, const RunOptions& options);

// As opposed to applying a folder.
inline bool Captures(const replication::Task& task) { return task.job.source_database.has_value(); }

Result<std::unique_ptr<replication::Replica>> OpenReplica(const replication::Task& task);
Result<replication::Progress> ProgressOf(const replication::Task& task);

}  // namespace flatbed
