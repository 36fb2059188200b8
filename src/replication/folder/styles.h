// How the text of a table's values (replication/table.h) stands in delimited and JSON files.
#pragma once

#include <memory>
#include <span>

#include "definition/replication.h"
#include "formats/text/style.h"
#include "replication/table.h"

namespace flatbed::replication::folder {

// The definition has a string field for each column.
Result<std::unique_ptr<Style>> MakeStyleOf(std::span<const Column> columns, const Definition& definition,
                                           const Replication& settings);

}  // namespace flatbed::replication::folder
