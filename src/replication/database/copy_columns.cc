#include "replication/database/copy_columns.h"

#include <arrow/util/key_value_metadata.h>

#include <ranges>

#include "base/text.h"
#include "formats/avro/column_builder.h"

namespace flatbed::replication {
namespace {

// The nearest that Flatbed has. A number that no decimal holds is text.
Type NearestTypeOf(const Column& column) {
  const std::string& name = column.type;
  const int decimals = column.sql_type.empty() && (column.scale < 1 || column.scale > 6) ? 9 : 6;
  if (name == "UINT8") return {.kind = Kind::kDecimal, .precision = 20};
  if (name.contains("INT")) return {.kind = Kind::kInteger};
  if (name.starts_with("REAL")) return {.kind = Kind::kFloat};
  if (name == "BOOLEAN") return {.kind = Kind::kBoolean};
  if (name == "BLOB" || name == "BYTES") return {.kind = Kind::kBinary};
  if (name == "DATE") return {.kind = Kind::kDate};
  if (name == "TIME") return {.kind = Kind::kTime, .scale = 6};
  if (name == "DATETIME") return {.kind = Kind::kDateTime, .scale = decimals};
  if (name == "NUMERIC" && column.precision > 0 && column.precision <= kMaxDecimalDigits)
    return {.kind = Kind::kDecimal, .precision = column.precision, .scale = column.scale};
  return {.kind = column.sql_type == "json" || column.sql_type == "jsonb" ? Kind::kJson : Kind::kString};
}

Field FieldOf(const Column& column) {
  Field field{.name = column.name, .declared_type = NearestTypeOf(column)};
  std::string original = column.sql_type;
  if (original.empty() && column.type == "NUMERIC" && field.type().IsText()) original = "numeric";
  if (!original.empty()) {
    field.native = arrow::field(column.name, arrow::utf8())
                       ->WithMetadata(arrow::key_value_metadata({"flatbed.postgresql.type"}, {original}));
  }
  return field;
}

// Those after the point that are not trailing zeros.
int64_t DecimalsOf(std::string_view text) {
  const size_t point = text.find('.');
  if (point == text.npos) return 0;
  text.remove_prefix(point + 1);
  return static_cast<int64_t>(text.substr(0, CountDigits(text)).find_last_not_of('0') + 1);
}

class TextRowEncoder final : public Encoder {
 public:
  TextRowEncoder(std::span<const Binding> bindings, std::unique_ptr<RowWriter> writer)
      : bindings_(bindings), writer_(std::move(writer)), cells_(bindings.size()) {
    for (const Binding& binding : bindings)
      builders_.emplace_back(ArrowTypeOf(binding.carrier), /*is_nullable=*/true);
  }

  Status Add(Batch& batch) override {
    if (batch.row_count() == 0) return Status::OK();
    arrow::ArrayDataVector carried;
    size_t room = batch.row_count() * (bindings_.size() + 1) * RowWriter::kFramingBytes;
    for (const auto& [index, binding] : std::views::enumerate(bindings_)) {
      faults_.clear();
      std::shared_ptr<arrow::ArrayData> values = batch.rows->column_data(static_cast<int>(index));
      FindMisfits(*values, binding.column);
      if (!binding.carrier.IsText()) values = Parsed(*values, binding.carrier.kind, builders_[index]);
      const Cells& cells = cells_[index] =
          writer_->Spell(index, *carried.emplace_back(std::move(values)), faults_);
      for (size_t row = 0; row < cells.count; ++row)
        room += 2 * static_cast<size_t>(std::max(cells.length[row], 0));
      for (auto& [row, fault] : faults_)
        batch.Reject(row, std::move(fault), binding.field.name, std::nullopt);
    }
    char* out = part_->text.Room(room);
    for (size_t row = 0; row < batch.row_count(); ++row) {
      if (batch.IsRejected(row)) continue;
      out = writer_->Join(cells_, row, out);
      ++part_->rows;
    }
    part_->text.AdvanceTo(out);
    return Status::OK();
  }

  size_t held_bytes() const override { return part_->bytes(); }
  Result<std::unique_ptr<Part>> Seal() override { return std::exchange(part_, std::make_unique<RowsPart>()); }

 private:
  void FindMisfits(const arrow::ArrayData& texts, const TableColumn& column) {
    for (int64_t row = 0; (column.decimals || column.max_length) && row < texts.length; ++row) {
      const std::string_view text = BytesAt(texts, row);
      const bool is_too_long = column.max_length && std::ssize(text) > *column.max_length &&
                               std::cmp_greater(CountCharacters(text), *column.max_length);
      if (is_too_long || (column.decimals && DecimalsOf(text) > std::max<int64_t>(*column.decimals, 0))) {
        faults_.emplace_back(
            row, Fault{ErrorCode::kPrecisionLoss,
                       Formatted("a column of type {} would cut the value short; one of text keeps it",
                                 Printable(column.sql_type))});
      }
    }
  }

  std::shared_ptr<arrow::ArrayData> Parsed(const arrow::ArrayData& texts, Kind kind,
                                           avro::ColumnBuilder& builder) {
    for (int64_t row = 0; row < texts.length; ++row) {
      const bool is_null = !IsValid(texts, row);
      if (!is_null && Append(BytesAt(texts, row), kind, builder)) continue;
      builder.AppendNull();
      if (!is_null)
        faults_.emplace_back(row, Fault{ErrorCode::kInvalidValue, "the value is not of its column's type"});
    }
    return builder.Finish(texts.length);
  }

  bool Append(std::string_view text, Kind kind, avro::ColumnBuilder& builder) {
    const auto append = [&](const auto& number) { return number && (builder.Append(*number), true); };
    if (kind == Kind::kInteger) return append(ParseInteger(text));
    if (kind == Kind::kFloat) return append(ParseFloat(text));
    if (kind == Kind::kBoolean)
      return append(text == "true" || text == "false" ? std::optional<uint8_t>(text == "true")
                                                      : std::nullopt);
    const std::optional<std::string> bytes = DecodeHex(text);
    if (!bytes) return false;
    with_margin_.Clear();
    with_margin_.Append(*bytes);
    builder.AppendVariable(with_margin_.bytes());
    return true;
  }

  std::span<const Binding> bindings_;
  std::unique_ptr<RowWriter> writer_;
  std::vector<avro::ColumnBuilder> builders_;
  std::vector<Cells> cells_;
  std::vector<CellFault> faults_;
  Pile<char> with_margin_;
  std::unique_ptr<RowsPart> part_ = std::make_unique<RowsPart>();
};

}  // namespace

Result<TableColumn> DeclarationOf(Dialect& dialect, const Column& column) {
  ARROW_ASSIGN_OR_RAISE(std::string type, dialect.SqlTypeOf(FieldOf(column)));
  return TableColumn{
      .name = column.name, .sql_type = std::move(type), .is_required = column.key_position > 0};
}

Result<std::vector<Binding>> BindingsOf(const Dialect& dialect, const TableShape& shape, const Table& table) {
  std::vector<Binding> bindings;
  for (const Column& column : table.columns) {
    const auto found = std::ranges::find(shape.columns, column.name, &TableColumn::name);
    if (found == shape.columns.end()) {
      return Refuse({.code = ErrorCode::kMissingColumn,
                     .message = Formatted("{} has no column {}", Printable(dialect.table().name),
                                          Quoted(column.name))});
    }
    if (found->is_generated)
      return Mistake("the copy generates {}, which comes from the source; make it a plain column",
                     Quoted(column.name));
    Binding& binding = bindings.emplace_back(static_cast<int>(bindings.size()), FieldOf(column), *found);
    binding.is_key = column.key_position > 0;
    const Type own = binding.field.type();
    if (found->type && found->type->kind == Kind::kFloat &&
        (own.kind != Kind::kFloat || (found->bits == 32 && column.type != "REAL4"))) {
      return Refuse({.code = ErrorCode::kPrecisionLoss,
                     .message = Formatted("the column {} would round values of type {}", Quoted(column.name),
                                          column.type)});
    }
    // Values travel as text wherever they can, since a type of Flatbed's has no infinite date.
    const bool is_parsed =
        own.kind == Kind::kInteger || own.kind == Kind::kFloat || own.kind == Kind::kBoolean;
    if (own.kind == Kind::kBinary || (is_parsed && !dialect.parses_text())) binding.carrier = own;
    if (dialect.parses_text() && found->type && found->type->IsTemporal())
      binding.column.decimals = found->decimals.value_or(6);
    // The source's own type holds the source's values.
    if (found->sql_type == column.sql_type)
      binding.column.decimals = binding.column.max_length = std::nullopt;
    if (dialect.parses_text() || own.IsTemporal()) binding.column.storage.clear();
  }
  return bindings;
}

Result<std::unique_ptr<Encoder>> MakeTextRowEncoder(const Dialect& dialect,
                                                    std::span<const Binding> bindings) {
  ARROW_ASSIGN_OR_RAISE(auto writer, dialect.MakeWriter(bindings));
  return std::make_unique<TextRowEncoder>(bindings, std::move(writer));
}

}  // namespace flatbed::replication
