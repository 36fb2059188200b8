#include "replication/layout/change_rows.h"

#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/util/byte_size.h>

#include <ranges>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "values/gather.h"
#include "values/native.h"

namespace flatbed::replication::layout {
namespace {

ChangeRows Cut(const ChangeRows& rows, size_t begin, size_t end) {
  if (end - begin == rows.size()) return rows;
  ChangeRows cut{.table = rows.table, .operations = rows.operations.substr(begin, end - begin)};
  const auto picked = std::views::iota(begin, end) | std::ranges::to<std::vector<uint32_t>>();
  for (const auto& column : rows.columns) cut.columns.push_back(Gather(*column, picked));
  const size_t width = rows.unsent_width();
  if (!rows.unsent.empty()) cut.unsent = rows.unsent.substr(begin * width, cut.size() * width);
  return cut;
}

Result<std::shared_ptr<arrow::ArrayData>> WithMargins(const Result<std::shared_ptr<arrow::Array>>& column) {
  ARROW_RETURN_NOT_OK(column.status());
  std::vector<CellFault> none;
  return FromNative((*column)->data(), none);
}

Result<ChangeRows> Join(ChangeRows first, const ChangeRows& second) {
  for (const auto& [column, more] : std::views::zip(first.columns, second.columns)) {
    ARROW_ASSIGN_OR_RAISE(
        column, WithMargins(arrow::Concatenate({arrow::MakeArray(column), arrow::MakeArray(more)})));
  }
  first.unsent.resize(first.size() * first.unsent_width());
  first.operations += second.operations;
  first.unsent += second.unsent;
  first.unsent.resize(first.size() * first.unsent_width());
  return first;
}

bool LacksKey(const ChangeRows& rows, size_t row) {
  for (size_t column = 0; !rows.unsent.empty() && column < rows.columns.size(); ++column) {
    if (rows.table->columns[column].key_position > 0 && !IsValid(*rows.columns[column], row)) return true;
  }
  return false;
}

}  // namespace

Result<ChangeRows> ChangeRows::OfNulls(std::shared_ptr<const Table> table, size_t count) {
  ARROW_ASSIGN_OR_RAISE(const auto nulls, WithMargins(arrow::MakeArrayOfNull(arrow::utf8(), count)));
  const size_t columns = table->columns.size();
  return ChangeRows{.table = std::move(table),
                    .columns = arrow::ArrayDataVector(columns, nulls),
                    .operations = std::string(count, 'I')};
}

size_t ChangeRows::bytes() const {
  constexpr size_t kLeastBytesOfColumn = 2 * kKiB;
  size_t bytes = operations.size() + unsent.size();
  for (const auto& column : columns) bytes += kLeastBytesOfColumn + arrow::util::TotalBufferSize(*column);
  return bytes;
}

Changes ChangeRows::ToChanges() const {
  const auto count = static_cast<int64_t>(size());
  Changes changes{.table = table};
  changes.batch.rows = arrow::RecordBatch::Make(table->Schema(), count, columns);
  changes.batch.operations =
      std::make_shared<arrow::UInt8Array>(count, arrow::Buffer::FromString(operations));
  if (!unsent.empty()) {
    changes.batch.unsent_columns = std::make_shared<arrow::FixedSizeBinaryArray>(
        arrow::fixed_size_binary(unsent_width()), count, arrow::Buffer::FromString(unsent));
  }
  return changes;
}

Status ImagePairs::Check(const ChangeRows& rows, int64_t rows_before) const {
  const bool has_key = rows.table->has_key();
  bool is_after_image = waiting_.has_value();
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto refuse = [&](std::string_view why) {
      return Refuse(
          {ErrorCode::kRecordOrder, Formatted("row {} {}", WithCommas(rows_before + row + 1), why)});
    };
    const bool is_update = rows.operations[row] == 'U';
    if (is_after_image && (!is_update || (row == 0 && waiting_->table->columns != rows.table->columns)))
      return refuse("follows a before image, and is not its update");
    if (is_update && !is_after_image && !has_key) {
      return refuse(
          "is an update without a before image, which a table without a key cannot take; have before images "
          "written, or state primary_key");
    }
    if (is_update && !is_after_image && LacksKey(rows, row))
      return refuse("is an update with neither its key nor a before image");
    is_after_image = rows.operations[row] == 'B';
  }
  return Status::OK();
}

Status ImagePairs::Add(ChangeRows rows, int64_t rows_before, const TakeRows& take) {
  if (rows.size() == 0) return waiting_ ? Status::OK() : take(std::move(rows));
  ARROW_RETURN_NOT_OK(Check(rows, rows_before));
  const size_t begin = waiting_ ? 1 : 0;
  const size_t end = rows.size() - (rows.operations.back() == 'B' ? 1 : 0);
  if (waiting_) {
    ARROW_ASSIGN_OR_RAISE(ChangeRows pair, Join(*std::exchange(waiting_, {}), Cut(rows, 0, 1)));
    ARROW_RETURN_NOT_OK(take(std::move(pair)));
  }
  if (end < rows.size()) waiting_ = Cut(rows, end, rows.size());
  return begin < end ? take(Cut(rows, begin, end)) : Status::OK();
}

}  // namespace flatbed::replication::layout
