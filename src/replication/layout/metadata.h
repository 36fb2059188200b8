// What a .dfm file says of its data file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "definition/replication.h"
#include "replication/layout/data_file.h"
#include "replication/table.h"

namespace flatbed::replication::layout {

struct Metadata {
  TableName name;  // empty if it has none
  int64_t version = 1;
  std::vector<Column> columns;  // with the header columns
  Definition dialect;
  std::optional<int64_t> record_count;

  // What only Flatbed's own files say.
  struct Own {
    Table table;
    bool has_header = false;
    std::string header_prefix;
    MaskOrder mask_order = MaskOrder::kBytes;
    std::vector<std::string> booleans;  // true and false
    std::string previous_file;          // empty if it is the first
    int64_t load_files = 0;
    bool ends_transaction = true;
  };
  std::optional<Own> own;
};

// One that makes no sense is a refusal.
Result<Metadata> ReadMetadata(const DataFile& file, const Replication& settings);

}  // namespace flatbed::replication::layout
