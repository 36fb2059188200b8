// The change files of one version of one table, up to the next commit. Rows are held until there are enough
// to encode. A file ends between two changes once it is full, and the next starts with the next change.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/folder/file_slot.h"
#include "replication/folder/header_columns.h"
#include "replication/folder/output.h"

namespace flatbed::replication::folder {

// A refusal does not name the table.
class ChangeRun {
 public:
  // `columns` are those of the files.
  ChangeRun(Output& output, HeaderColumns& header, std::shared_ptr<const Table> table,
            std::vector<Column> columns)
      : output_(output), header_(header), table_(std::move(table)), columns_(std::move(columns)) {}

  const Table& table() const { return *table_; }
  bool has_files() const { return file_.has_value(); }
  bool has_filled_a_file() const { return has_filled_a_file_; }
  size_t held_bytes() const { return held_.bytes(); }
  // About what the footer of its open file takes in memory.
  size_t footer_bytes() const { return footer_bytes_; }

  // With `wants_file`, there is one even if no row is written.
  Status Add(const Changes& changes, bool wants_file);
  Status WriteHeld();
  // Ends the open file early.
  Status Cut();
  // `next_transaction` is that of the table's next change, if it has come before the commit.
  Status Finish(std::optional<uint32_t> next_transaction);

 private:
  int64_t BytesToWrite() const;
  Status StartFile();
  Status OpenSink();
  Status WritePart(HeldRows::Reader& rows);
  Status FinishFile(std::optional<uint32_t> next_transaction);

  Output& output_;
  HeaderColumns& header_;
  std::shared_ptr<const Table> table_;
  std::vector<Column> columns_;
  HeldRows held_;
  bool has_filled_a_file_ = false;

  std::optional<DataFile> file_;
  std::optional<uint32_t> last_transaction_;
  std::shared_ptr<FileSlot> slot_;  // null once the file has been cut
  std::unique_ptr<Sink> sink_;      // null until there are rows to write
  size_t footer_bytes_ = 0;
};

}  // namespace flatbed::replication::folder
