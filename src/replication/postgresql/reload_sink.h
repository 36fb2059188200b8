// A table that a replica already has comes again as changes: a truncation, and an insert for each row.
#pragma once

#include <functional>
#include <memory>

#include "replication/replica.h"

namespace flatbed::replication {

// It hands on the truncation at once, and the rows as they are appended. The replica outlives it.
Result<std::unique_ptr<Sink>> OpenReloadSink(Replica& replica, std::shared_ptr<const Table> table,
                                             std::function<Stamp()> next_stamp);

}  // namespace flatbed::replication
