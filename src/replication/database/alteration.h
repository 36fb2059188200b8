// Gives a copy the columns of a version of its table, in the caller's transaction.
#pragma once

#include <string>
#include <vector>

#include "databases/target/dialect.h"
#include "replication/table.h"

namespace flatbed::replication {

// As Dialect::Create.
Result<std::string> CreateCopy(Dialect& dialect, const Table& table, bool may_key_wait);

// Returns the places of the columns that it has added. Columns that only the copy has stay. Only an empty
// copy can get another key.
Result<std::vector<size_t>> AlterCopy(Dialect& dialect, const Table& old, const Table& table, bool is_empty);

}  // namespace flatbed::replication
