// Which rows of a change file stand for each change (docs/replication-files.md).
#pragma once

#include "replication/changes.h"
#include "replication/folder/header_columns.h"

namespace flatbed::replication::folder {

// Appends them. A change that the settings cannot express is a refusal, which does not name the table.
Status HoldRowsOf(const Changes& changes, const Replication& settings, HeaderColumns& header, HeldRows& rows);

}  // namespace flatbed::replication::folder
