#include "replication/folder/typed_rows.h"

#include <map>
#include <ranges>

#include "batch/field_filler.h"
#include "values/column_printer.h"

namespace flatbed::replication::folder {
namespace {

class TypingEncoder final : public Encoder {
 public:
  explicit TypingEncoder(std::unique_ptr<Encoder> encoder) : encoder_(std::move(encoder)) {}

  Status Open(std::span<const Field> fields) {
    const Definition plain;
    arrow::FieldVector schema;
    for (const Field& field : fields) {
      schema.push_back(ArrowFieldOf(field));
      Type spelled = field.type();
      // An instant comes in UTC, without an offset.
      if (spelled.kind == Kind::kTimestamp) spelled.kind = Kind::kDateTime;
      ARROW_ASSIGN_OR_RAISE(auto text, ColumnPrinter::Make({.declared_type = Type{}}, plain));
      ARROW_ASSIGN_OR_RAISE(auto filler,
                            FieldFiller::Make({.name = field.name, .declared_type = spelled}, plain));
      columns_.emplace_back(spelled.kind, std::move(text), std::move(filler));
    }
    schema_ = arrow::schema(std::move(schema));
    return Status::OK();
  }

  Status Add(Batch& batch) override {
    arrow::ArrayDataVector data = batch.rows->column_data();
    std::vector<CellFault> none;
    for (const auto& [column, values, field] : std::views::zip(columns_, data, schema_->fields())) {
      if (column.kind == Kind::kString) continue;
      auto typed = column.filler.FromCells(column.text.Print(*values, none), batch)->Copy();
      typed->type = field->type();
      // A parser takes empty text for a null, and here it is no bytes.
      if (column.kind == Kind::kBinary) {
        typed->buffers[0] = values->buffers[0];
        typed->null_count = values->GetNullCount();
      }
      values = std::move(typed);
    }
    for (RowError& error : batch.errors)
      error.fault.message =
          "Parquet's type cannot hold the value, as delimited and json can: " + error.fault.message;
    batch.rows = arrow::RecordBatch::Make(schema_, batch.rows->num_rows(), std::move(data));
    batch.DropRejected();
    return encoder_->Add(batch);
  }

  size_t held_bytes() const override { return encoder_->held_bytes(); }
  Result<std::unique_ptr<Part>> Seal() override { return encoder_->Seal(); }

 private:
  struct Typing {
    Kind kind;
    ColumnPrinter text;
    FieldFiller filler;
  };

  std::unique_ptr<Encoder> encoder_;
  std::vector<Typing> columns_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

Kind KindOf(const Column& column) {
  using enum Kind;
  static const std::map<std::string_view, Kind> kKinds = {
      {"INT2", kInteger}, {"INT4", kInteger},    {"INT8", kInteger},      {"REAL4", kFloat},
      {"REAL8", kFloat},  {"NUMERIC", kDecimal}, {"BOOLEAN", kBoolean},   {"BYTES", kBinary},
      {"BLOB", kBinary},  {"DATE", kDate},       {"DATETIME", kDateTime}, {"TIME", kTime}};
  const auto found = kKinds.find(column.type);
  if (found == kKinds.end()) return kString;
  return found->second == kDateTime && column.sql_type.ends_with("with time zone") ? kTimestamp
                                                                                   : found->second;
}

Field TypedFieldOf(const Column& column) {
  Type type{.kind = KindOf(column)};
  if (type.IsTemporal() && type.kind != Kind::kDate) type.scale = 6;
  if (type.kind == Kind::kDecimal) {
    const bool fits = column.precision > 0 && column.precision <= kMaxDecimalDigits;
    type = fits ? Type{.kind = type.kind, .precision = column.precision, .scale = column.scale} : Type{};
  }
  const auto narrow = column.type == "INT2"    ? arrow::int16()
                      : column.type == "INT4"  ? arrow::int32()
                      : column.type == "REAL4" ? arrow::float32()
                                               : nullptr;
  return {.name = column.name,
          .declared_type = type,
          .native = narrow ? arrow::field(column.name, narrow) : nullptr};
}

Result<std::unique_ptr<Encoder>> MakeTypingEncoder(std::span<const Field> fields,
                                                   std::unique_ptr<Encoder> encoder) {
  auto typing = std::make_unique<TypingEncoder>(std::move(encoder));
  ARROW_RETURN_NOT_OK(typing->Open(fields));
  return typing;
}

}  // namespace flatbed::replication::folder
