// Changes to one version of one table, in the order in which they were made.
#pragma once

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/util/bit_util.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "batch/batch.h"
#include "replication/table.h"

namespace flatbed::replication {

// The letters of Replicate's change_oper, and one more.
enum class Operation : uint8_t {
  kInsert = 'I',
  kUpdate = 'U',
  kDelete = 'D',
  // The row as it was, or its key. Its kUpdate is the next row of the same batch. One whose key changes
  // always has it, and so has any in a table without a key.
  kBefore = 'B',
  kTruncate = 'T',  // all rows go; its own columns are null
};

struct Stamp {
  int64_t sequence = 0;      // counts the changes of the feed; a kBefore has that of its kUpdate
  int64_t sequenced_at = 0;  // the time of the commit, or a later one so that it never falls
  int64_t committed_at = 0;  // microseconds since 1970, like that
  uint64_t position = 0;     // in the source's log
  uint32_t transaction = 0;
};

struct Changes {
  std::shared_ptr<const Table> table;
  // `rows` follow Table::Schema. `operations` are uint8. `unsent_columns` is a fixed-size binary with a bit
  // for each column, or is left out if all were sent. An unsent value is null here: in a kUpdate it stays as
  // it was, and in a kBefore or kDelete it is not known.
  Batch batch;
  std::vector<Stamp> stamps;  // of each row; none where changes come from files

  size_t size() const { return batch.row_count(); }
  Operation OperationAt(size_t row) const {
    return static_cast<Operation>(batch.operations->data()->GetValues<uint8_t>(1)[row]);
  }
  bool IsUnsent(size_t row, size_t column) const {
    const auto* const masks = static_cast<const arrow::FixedSizeBinaryArray*>(batch.unsent_columns.get());
    return masks != nullptr && arrow::bit_util::GetBit(masks->GetValue(static_cast<int64_t>(row)), column);
  }
};

}  // namespace flatbed::replication
