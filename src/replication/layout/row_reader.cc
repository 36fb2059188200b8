#include "replication/layout/row_reader.h"

#include <arrow/util/string.h>

#include <algorithm>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed::replication::layout {
namespace {

namespace bits = arrow::bit_util;

constexpr auto kOperationWords =
    std::to_array<std::string_view>({"INSERT", "UPDATE", "DELETE", "BEFOREIMAGE", "TRUNCATE"});

// From its letter or word; NUL if it is neither.
char OperationOf(std::string_view text) {
  const auto upper = [](char letter) { return static_cast<char>(letter & ~0x20); };
  for (const std::string_view word : kOperationWords) {
    if (text.size() == 1 ? upper(text[0]) == word[0] : std::ranges::equal(text, word, {}, upper))
      return word[0];
  }
  return '\0';
}

std::string_view TextAt(const arrow::ArrayData& column, size_t row) {
  return IsValid(column, row) ? BytesAt(column, row) : "";
}

uint8_t* UnsentOf(std::string& unsent, size_t width, size_t row) {
  return reinterpret_cast<uint8_t*>(unsent.data()) + row * width;
}

}  // namespace

RowReader::RowReader(const FilePlan& plan, std::span<const Field> fields)
    : plan_(plan), fields_(fields), data_bits_((fields.size() + 7) / 8), mask_(data_bits_.size()) {}

Result<RowReader> RowReader::Make(const FilePlan& plan, std::span<const Field> fields) {
  RowReader reader(plan, fields);
  for (const auto& [column, place] : std::views::zip(plan.table->columns, plan.places)) {
    ARROW_ASSIGN_OR_RAISE(ValueCheck check, ValueCheck::Make(column, fields[place.field], plan.booleans));
    reader.checks_.push_back(std::move(check));
    bits::SetBit(reader.data_bits_.data(), place.bit);
  }
  return reader;
}

Result<ChangeRows> RowReader::Read(Batch& batch) {
  ChangeRows rows{.table = plan_.table, .operations = std::string(batch.row_count(), 'I')};
  if (plan_.operation) ReadOperations(batch, rows);
  if (plan_.table_name) CheckTableNames(batch);
  for (const auto& [check, place] : std::views::zip(checks_, plan_.places)) {
    ARROW_ASSIGN_OR_RAISE(rows.columns.emplace_back(),
                          check.Apply(batch.rows->column_data(place.field), batch));
  }
  if (plan_.mask) ReadMasks(batch, rows);
  // Rows that a reload will replace may be older than their key.
  if (!plan_.table->awaits_reload) CheckNulls(batch, rows);
  return rows;
}

void RowReader::ReadOperations(Batch& batch, ChangeRows& rows) const {
  const auto column = batch.rows->column_data(*plan_.operation);
  for (size_t row = 0; row < rows.size(); ++row) {
    rows.operations[row] = OperationOf(TextAt(*column, row));
    if (rows.operations[row] != '\0') continue;
    batch.Reject(row,
                 {ErrorCode::kOneOf, Formatted("expected {}, or its first letter", OneOf(kOperationWords))},
                 fields_[*plan_.operation].name, TextAt(*column, row));
  }
}

void RowReader::CheckTableNames(Batch& batch) const {
  const auto column = batch.rows->column_data(*plan_.table_name);
  for (size_t row = 0; row < batch.row_count(); ++row) {
    if (IsNameOf(TextAt(*column, row), plan_.table->name)) continue;
    batch.Reject(row,
                 {ErrorCode::kRecordType,
                  Formatted("expected the table {}; the record types of a definition declare several",
                            Printable(plan_.table->name.Text()))},
                 fields_[*plan_.table_name].name, TextAt(*column, row));
  }
}

bool RowReader::DecodeMask(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("\\x")) text.remove_prefix(2);
  const bool is_number = plan_.mask_order == MaskOrder::kNumber;
  std::ranges::fill(mask_, 0);
  for (size_t at = 0; at < text.size(); ++at) {
    const int digit = IsDigit(text[at])    ? text[at] - '0'
                      : IsLetter(text[at]) ? (text[at] | 0x20) - 'a' + 10
                                           : 16;
    if (digit == 0) continue;
    const size_t nibble = is_number ? text.size() - 1 - at : at ^ 1;
    const int set = digit << (4 * (nibble % 2));
    if (digit > 15 || nibble / 2 >= mask_.size() || (set & ~data_bits_[nibble / 2]) != 0) return false;
    mask_[nibble / 2] |= set;
  }
  return is_number || text.size() % 2 == 0;
}

void RowReader::ReadMasks(Batch& batch, ChangeRows& rows) {
  const auto masks = batch.rows->column_data(*plan_.mask);
  const size_t width = rows.unsent_width();
  const bool has_key = plan_.table->has_key();
  const bool is_binary = fields_[*plan_.mask].type().kind == Kind::kBinary;
  std::string digits;
  std::vector<size_t> with_nulls;
  for (size_t column = 0; column < rows.columns.size(); ++column) {
    if (rows.columns[column]->GetNullCount() > 0) with_nulls.push_back(column);
  }
  for (size_t row = 0; row < rows.size(); ++row) {
    std::string_view text = TextAt(*masks, row);
    if (is_binary) text = digits = arrow::HexEncode(text);
    if (!DecodeMask(text)) {
      const bool is_number = plan_.mask_order == MaskOrder::kNumber;
      batch.Reject(
          row,
          {ErrorCode::kInvalidValue,
           Formatted("under mask_order: {} this is no mask of the table's columns; mask_order: {} reads "
                     "its bytes the other way round",
                     is_number ? "number" : "bytes", is_number ? "bytes" : "number")},
          fields_[*plan_.mask].name, text);
      continue;
    }
    // Of an old row only the key is sure to be there. Without a key it is whole, whatever its mask.
    const char operation = rows.operations[row];
    const bool is_old_row = operation == 'B' || operation == 'D';
    if (is_old_row ? !has_key : operation != 'U' || text.empty()) continue;
    for (const size_t column : with_nulls) {
      if (IsValid(*rows.columns[column], row) || bits::GetBit(mask_.data(), plan_.places[column].bit))
        continue;
      rows.unsent.resize(rows.size() * width);
      bits::SetBit(UnsentOf(rows.unsent, width, row), column);
    }
  }
}

void RowReader::CheckNulls(Batch& batch, const ChangeRows& rows) const {
  for (size_t column = 0; column < rows.columns.size(); ++column) {
    const bool is_key = plan_.table->columns[column].key_position > 0;
    const arrow::ArrayData& values = *rows.columns[column];
    if (is_key ? values.GetNullCount() == 0 : !plan_.places[column].is_mandatory) continue;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (is_key ? IsValid(values, row) : !Trim(TextAt(values, row)).empty()) continue;
      const char operation = rows.operations[row];
      const bool is_unsent = !rows.unsent.empty() &&
                             (rows.unsent[row * rows.unsent_width() + column / 8] >> (column % 8) & 1) != 0;
      const bool is_needed = operation == 'U' ? !is_unsent : operation == 'I' || (is_key && operation != 'T');
      if (!is_needed || batch.IsRejected(row)) continue;
      batch.Reject(row,
                   {ErrorCode::kMandatory, is_key ? "a value of the key is missing" : "a value is required"},
                   fields_[plan_.places[column].field].name, std::nullopt);
    }
  }
}

}  // namespace flatbed::replication::layout
