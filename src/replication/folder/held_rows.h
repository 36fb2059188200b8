// Rows of text that wait to be encoded. They lie one after another in one piece of memory, so that a table
// with few changes costs little however many columns it has.
#pragma once

#include <arrow/record_batch.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/scratch.h"
#include "formats/avro/column_builder.h"

namespace flatbed::replication::folder {

class HeldRows {
 public:
  struct Mark {
    int64_t committed_at = 0;
    uint32_t transaction = 0;
    bool goes_on = false;  // whether the next row is of the same change
  };

  // Each column is then put once.
  void StartRow(const Mark& mark) {
    StoreAs(bytes_.Room(sizeof mark), mark);
    bytes_.Advance(sizeof mark);
  }
  void Put(std::optional<std::string_view> text) {
    const size_t size = text ? text->size() : 0;
    char* const out = bytes_.Room(sizeof(int32_t) + size);
    StoreAs(out, text ? static_cast<int32_t>(size) : -1);
    if (size > 0) std::memcpy(out + sizeof(int32_t), text->data(), size);
    bytes_.Advance(sizeof(int32_t) + size);
  }

  size_t bytes() const { return bytes_.size(); }

  // Gives the rows back as batches of strings.
  class Reader {
   public:
    Reader(const HeldRows& rows, size_t columns);

    bool is_done() const { return rest_.empty(); }
    size_t bytes_left() const { return rest_.size(); }
    Mark next_mark() const { return LoadAs<Mark>(rest_.data()); }
    const Mark& last_mark() const { return last_mark_; }
    // At least one change, and whole ones until they take `bytes`.
    std::shared_ptr<arrow::RecordBatch> Next(size_t bytes);

   private:
    std::string_view rest_;
    Mark last_mark_;
    std::vector<avro::ColumnBuilder> columns_;
    std::shared_ptr<arrow::Schema> schema_;
  };

 private:
  Pile<char> bytes_;
};

}  // namespace flatbed::replication::folder
