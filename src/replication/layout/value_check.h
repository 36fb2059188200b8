// Checks a column of text against its type, and respells what table.h spells in another way. It takes all
// that PostgreSQL can write, which is more than the engine's types hold. Each thread needs its own.
#pragma once

#include <arrow/array/data.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "batch/batch.h"
#include "replication/table.h"
#include "values/column_printer.h"

namespace flatbed::replication::layout {

bool IsKnownType(std::string_view type);
// From INT4, STRING(40) or NUMERIC(10,2), as a header has them.
std::optional<Column> ColumnOfType(std::string_view spelling);
Column ColumnOfField(const Field& field);

class ValueCheck {
 public:
  // `field` is what the engine makes of the column, whose type is known. `booleans` are the file's own words
  // for true and false, if it has any.
  static Result<ValueCheck> Make(const Column& column, const Field& field,
                                 std::span<const std::string> booleans);

  // Rejects the rows whose values do not fit.
  Result<std::shared_ptr<arrow::ArrayData>> Apply(std::shared_ptr<arrow::ArrayData> values, Batch& batch);

 private:
  enum class Family : uint8_t { kText, kInteger, kReal, kNumeric, kBoolean, kDate, kTime, kDateTime, kBytes };
  enum class Finding : uint8_t { kGood, kRespelled, kNull, kInvalid, kOutOfRange, kTooPrecise, kTooLong };
  friend bool IsKnownType(std::string_view type);

  static std::optional<Family> FamilyOf(std::string_view type);

  Finding Judge(std::string_view text);
  Finding JudgeInteger(std::string_view text);
  Finding JudgeReal(std::string_view text);
  Finding JudgeNumeric(std::string_view text);
  Finding JudgeBoolean(std::string_view text);
  Finding JudgeTemporal(std::string_view text);
  Finding JudgeBytes(std::string_view text);
  Finding Respell(std::string_view text, std::string_view as);
  Fault Explain(Finding finding) const;

  Column column_;
  Family family_ = Family::kText;
  std::string field_name_;
  bool has_open_scale_ = false;
  std::span<const std::string> booleans_;
  std::unique_ptr<ColumnPrinter> printer_;  // unless the engine leaves it as text
  std::string respelled_;
};

}  // namespace flatbed::replication::layout
