// The start of a data file, which may name its columns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "definition/definition.h"

namespace flatbed::replication::layout {

struct Heading {
  bool is_empty = false;           // a text without a byte
  std::vector<std::string> cells;  // of the first record, or its keys, or the names of a typed file's columns
  int64_t first_line = 1;          // of that record, in delimited text
  int64_t next_line = 1;
  std::vector<Field> fields;  // of a typed file
};

// Settles the definition's format and delimiter. A record that is malformed has no cells.
Result<Heading> ReadHeading(const std::string& path, Definition& definition);

}  // namespace flatbed::replication::layout
