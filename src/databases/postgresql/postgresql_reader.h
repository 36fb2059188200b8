// PostgreSQL as a source.
#pragma once

#include "databases/database_reader.h"

namespace flatbed::postgresql {

// As DatabaseReader::ListTables.
Result<std::vector<ListedTable>> ListTables(Session& session);

Result<std::shared_ptr<DatabaseReader>> OpenReader(const Connection& connection);

}  // namespace flatbed::postgresql
