// A table of a database as the target of a copy or a feed (docs/databases.md).
#pragma once

#include <memory>

#include "definition/connection.h"
#include "formats/load_target.h"

namespace flatbed {

class Dialect;
struct TableName;

Result<std::unique_ptr<Dialect>> OpenDialect(const Connection& connection, const TableName& table);
// As Dialect::TryLock, but it waits a few seconds for a run that is dying.
Result<bool> AwaitLock(Dialect& dialect);

// Of the definition's `table`, in its `schema` if the name has none. It creates nothing until it is locked or
// written.
Result<std::unique_ptr<LoadTarget>> OpenTableTarget(const Connection& connection,
                                                    const Definition& definition);

}  // namespace flatbed
