// The columns of a table's copy in a database, and its rows on their way there.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "databases/target/row_encoder.h"
#include "replication/table.h"

namespace flatbed::replication {

// As the database would have the column in a new table.
Result<TableColumn> DeclarationOf(Dialect& dialect, const Column& column);

// One for each of the table's columns, in order. A column that the copy lacks is a refusal.
Result<std::vector<Binding>> BindingsOf(const Dialect& dialect, const TableShape& shape, const Table& table);

// It takes columns of strings, one for each binding, and its parts are RowsParts. A value that the database
// would round or trim is its row's error. The bindings outlive it.
Result<std::unique_ptr<Encoder>> MakeTextRowEncoder(const Dialect& dialect,
                                                    std::span<const Binding> bindings);

}  // namespace flatbed::replication
