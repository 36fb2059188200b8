// Fits a load's fields and a table's columns to each other (docs/databases.md). All of it happens in the
// load's transaction.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "databases/target/dialect.h"
#include "formats/format.h"

namespace flatbed {

// Called before each change to the columns of a table that is there.
using BeforeChange = std::function<Status()>;

// The bits that the field's integers or floats need.
int BitsOf(const Field& field);

// Returns the statement that adds the key once the rows are there, if the dialect prefers that.
Result<std::string> CreateTable(Dialect& dialect, const SinkRequest& request);

// Adds, widens and, in a table that is taken over and has been emptied, drops columns, as far as the request
// allows. Returns the table as it is then.
Result<TableShape> AdaptTable(Dialect& dialect, TableShape shape, const SinkRequest& request,
                              const BeforeChange& before_change);

// A field without a column, a required column without a field, and a column that is narrower than a declared
// type are refusals.
Result<std::vector<Binding>> Bind(const Dialect& dialect, const TableShape& shape,
                                  const SinkRequest& request);

}  // namespace flatbed
