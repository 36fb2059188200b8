// A folder in the layout of Qlik Replicate's File target (docs/replication-files.md).
#pragma once

#include <memory>

#include "replication/replica.h"
#include "replication/task.h"

namespace flatbed::replication {

// It creates nothing before its Claim.
Result<std::unique_ptr<Replica>> OpenFolderReplica(const Task& task);

}  // namespace flatbed::replication
