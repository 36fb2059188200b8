#include "replication/folder/held_rows.h"

namespace flatbed::replication::folder {

HeldRows::Reader::Reader(const HeldRows& rows, size_t columns)
    : rest_(rows.bytes_.bytes()),
      schema_(arrow::schema(arrow::FieldVector(columns, arrow::field("", arrow::utf8())))) {
  columns_.reserve(columns);
  while (columns_.size() < columns) columns_.emplace_back(arrow::utf8(), /*is_nullable=*/true);
}

std::shared_ptr<arrow::RecordBatch> HeldRows::Reader::Next(size_t bytes) {
  const char* at = rest_.data();
  const char* const enough = at + std::min(bytes, rest_.size());
  int64_t rows = 0;
  do {
    last_mark_ = LoadAs<Mark>(at);
    at += sizeof(Mark);
    for (avro::ColumnBuilder& column : columns_) {
      const auto size = LoadAs<int32_t>(at);
      at += sizeof size;
      size < 0 ? column.AppendNull() : column.AppendVariable({at, static_cast<size_t>(size)});
      at += std::max(size, 0);
    }
    ++rows;
  } while (at < enough || last_mark_.goes_on);
  rest_.remove_prefix(at - rest_.data());

  arrow::ArrayDataVector data;
  data.reserve(columns_.size());
  for (avro::ColumnBuilder& column : columns_) data.push_back(column.Finish(rows));
  return arrow::RecordBatch::Make(schema_, rows, std::move(data));
}

}  // namespace flatbed::replication::folder
