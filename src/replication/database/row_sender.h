// Sends rows of text to a table. No other statement runs from the first Put to Finish.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "formats/avro/column_builder.h"
#include "replication/database/copy_columns.h"
#include "replication/database/fold.h"

namespace flatbed::replication {

class RowSender {
 public:
  // The bindings outlive it.
  static Result<std::unique_ptr<RowSender>> Open(Dialect& dialect, const TableName& into,
                                                 std::span<const Binding> bindings);

  // The next values of the row. An unsent one is null.
  void Put(PackedValues values);
  void Put(std::string_view text);
  Status EndRow();
  // A row that the table does not take is a refusal.
  Status Finish();

 private:
  RowSender() = default;
  Status Send();

  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Loader> loader_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<avro::ColumnBuilder> columns_;
  Pile<char> with_margin_;
  size_t next_column_ = 0;
  int64_t held_rows_ = 0;
  size_t held_bytes_ = 0;
  int64_t sent_ = 0;
};

// Ends a run of Sends.
Status FlushAll(Loader& loader, int64_t sent);

}  // namespace flatbed::replication
