// Tables of a database that follow those of the source (docs/replication-databases.md).
#pragma once

#include <cstdint>
#include <memory>

#include "replication/replica.h"
#include "replication/task.h"

namespace flatbed::replication {

// It creates nothing before its Claim.
Result<std::unique_ptr<Replica>> OpenDatabaseReplica(const Task& task);

// The rows that the copy of a source's table really has.
Result<int64_t> CountRowsOfCopy(const Task& task, const TableName& table);

}  // namespace flatbed::replication
