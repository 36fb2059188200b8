// How one data file is read: from its .dfm, or else the feed's definition, or else its own header.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "replication/layout/metadata.h"
#include "replication/task.h"

namespace flatbed::replication::layout {

struct FilePlan {
  // Of a column of the table.
  struct Place {
    size_t field = 0;  // among those that the engine reads
    size_t bit = 0;    // of change_mask
    bool is_mandatory = false;
  };

  std::string path;
  Definition definition;
  bool is_empty = false;
  std::optional<int64_t> record_count;

  std::shared_ptr<const Table> table;
  std::vector<Place> places;
  // Fields too. Rows without an operation are inserts.
  std::optional<size_t> operation;
  std::optional<size_t> mask;
  std::optional<size_t> table_name;
  MaskOrder mask_order = MaskOrder::kBytes;
  std::vector<std::string> booleans;
};

// Those that cannot go with the layout are mistakes.
Status CheckSourceKeys(const Task& task);

// `metadata` may be null.
Result<FilePlan> PlanFile(const Task& task, const TableName& table, const DataFile& file,
                          const Metadata* metadata);

}  // namespace flatbed::replication::layout
