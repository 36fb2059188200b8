// Rows of a file that have passed their checks, on their way to a replica.
#pragma once

#include <arrow/array/data.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "replication/changes.h"

namespace flatbed::replication::layout {

struct ChangeRows {
  std::shared_ptr<const Table> table;
  arrow::ArrayDataVector columns;
  std::string operations;  // the letter of each row
  std::string unsent;      // unsent_width() bytes for each row; empty if all values were sent
  bool is_load = false;

  // Inserts.
  static Result<ChangeRows> OfNulls(std::shared_ptr<const Table> table, size_t count);

  size_t size() const { return operations.size(); }
  size_t unsent_width() const { return (table->columns.size() + 7) / 8; }
  size_t bytes() const;
  Changes ToChanges() const;
};

using TakeRows = std::function<Status(ChangeRows)>;

// Sees that each before image has its update, and each update that needs one its before image. It passes rows
// on so that no pair is parted, even by the end of a file. Free to copy.
class ImagePairs {
 public:
  // `rows_before` are those of the same file.
  Status Add(ChangeRows rows, int64_t rows_before, const TakeRows& take);
  bool awaits_update() const { return waiting_.has_value(); }

 private:
  Status Check(const ChangeRows& rows, int64_t rows_before) const;

  std::optional<ChangeRows> waiting_;
};

}  // namespace flatbed::replication::layout
