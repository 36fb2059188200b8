#include "replication/database/row_sender.h"

#include "base/limits.h"
#include "replication/encode_all.h"

namespace flatbed::replication {

Result<std::unique_ptr<RowSender>> RowSender::Open(Dialect& dialect, const TableName& into,
                                                   std::span<const Binding> bindings) {
  std::unique_ptr<RowSender> sender(new RowSender);
  ARROW_ASSIGN_OR_RAISE(sender->encoder_, MakeTextRowEncoder(dialect, bindings));
  ARROW_ASSIGN_OR_RAISE(sender->loader_, dialect.MakeLoader(into, bindings, /*is_new=*/false));
  sender->schema_ = arrow::schema(arrow::FieldVector(bindings.size(), arrow::field("", arrow::utf8())));
  while (sender->columns_.size() < bindings.size())
    sender->columns_.emplace_back(arrow::utf8(), /*is_nullable=*/true);
  return sender;
}

void RowSender::Put(PackedValues values) {
  while (!values.empty()) {
    const PackedValues::Value value = values.Next();
    value.length < 0 ? columns_[next_column_++].AppendNull() : Put(value.text);
  }
}

void RowSender::Put(std::string_view text) {
  with_margin_.Clear();
  with_margin_.Append(text);
  columns_[next_column_++].AppendVariable(with_margin_.bytes());
  held_bytes_ += text.size();
}

Status RowSender::EndRow() {
  held_bytes_ += sizeof(int32_t) * std::exchange(next_column_, 0);
  ++held_rows_;
  return held_bytes_ < 128 * kKiB ? Status::OK() : Send();
}

Status RowSender::Send() {
  if (held_rows_ == 0) return Status::OK();
  arrow::ArrayDataVector columns;
  for (avro::ColumnBuilder& column : columns_) columns.push_back(column.Finish(held_rows_));
  auto rows = arrow::RecordBatch::Make(schema_, held_rows_, std::move(columns));
  sent_ += std::exchange(held_rows_, 0);
  held_bytes_ = 0;
  ARROW_RETURN_NOT_OK(EncodeAll(*encoder_, std::move(rows)));
  ARROW_ASSIGN_OR_RAISE(const auto part, encoder_->Seal());
  return loader_->Send(static_cast<RowsPart&>(*part).text.bytes());
}

Status RowSender::Finish() {
  ARROW_RETURN_NOT_OK(Send());
  return FlushAll(*loader_, sent_);
}

Status FlushAll(Loader& loader, int64_t sent) {
  ARROW_ASSIGN_OR_RAISE(const int64_t taken, loader.Flush());
  return taken == sent ? Status::OK()
                       : Refuse({ErrorCode::kDatabase, "a trigger or rule of the table drops a row"});
}

}  // namespace flatbed::replication
