#include "replication/layout/value_check.h"

#include <arrow/array/builder_binary.h>
#include <re2/re2.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <map>

#include "base/formatted.h"
#include "base/text.h"
#include "batch/field_filler.h"
#include "formats/json/json_numbers.h"
#include "values/booleans.h"
#include "values/native.h"

namespace flatbed::replication::layout {
namespace {

// Takes things from the start of a text, if they are there.
struct Cursor {
  std::string_view rest;

  bool Take(std::string_view start) {
    if (!rest.starts_with(start)) return false;
    rest.remove_prefix(start.size());
    return true;
  }
  std::string_view TakeDigits() {
    const std::string_view digits = rest.substr(0, CountDigits(rest));
    rest.remove_prefix(digits.size());
    return digits;
  }
  // -1 unless there are that many digits.
  int TakeNumber(size_t least, size_t most) {
    const std::string_view digits = TakeDigits();
    if (digits.size() < least || digits.size() > most) return -1;
    return std::ranges::fold_left(digits, 0,
                                  [](int number, char digit) { return 10 * number + digit - '0'; });
  }
};

std::string_view WithoutLastZeros(std::string_view digits) {
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

bool TakeDate(Cursor& cursor, bool is_before_christ) {
  const int year = cursor.TakeNumber(4, 7);
  const int month = cursor.Take("-") ? cursor.TakeNumber(2, 2) : -1;
  const int day = cursor.Take("-") ? cursor.TakeNumber(2, 2) : -1;
  constexpr int kYearsOfCycle = 400;
  const std::chrono::year in_cycle((is_before_christ ? 1 - year : year) % kYearsOfCycle);
  return year > 0 && month > 0 && day > 0 && (in_cycle / month / day).ok();
}

bool TakeTime(Cursor& cursor, bool may_end_day, std::string_view& fraction) {
  const int hour = cursor.TakeNumber(2, 2);
  const int minute = cursor.Take(":") ? cursor.TakeNumber(2, 2) : -1;
  const int second = cursor.Take(":") ? cursor.TakeNumber(2, 2) : -1;
  if (cursor.Take(".")) {
    fraction = cursor.TakeDigits();
    if (fraction.empty()) return false;
  }
  fraction = WithoutLastZeros(fraction);
  if (hour == 24) return may_end_day && minute == 0 && second == 0 && fraction.empty();
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second < 60;
}

}  // namespace

bool IsKnownType(std::string_view type) { return ValueCheck::FamilyOf(type).has_value(); }

std::optional<Column> ColumnOfType(std::string_view spelling) {
  static const RE2 kType(R"((\w+)(?:\((\d{1,9})(?:, ?(\d{1,9}))?\))?)");
  Column column;
  std::optional<int> size;
  std::optional<int> scale;
  if (!RE2::FullMatch(spelling, kType, &column.type, &size, &scale) || !IsKnownType(column.type))
    return std::nullopt;
  column.scale = scale.value_or(0);
  (column.type == "NUMERIC"        ? column.precision
   : column.type.ends_with("TIME") ? column.scale
                                   : column.length) = size.value_or(0);
  return column;
}

Column ColumnOfField(const Field& field) {
  const Type type = field.type();
  const auto column = [&](const char* name, int precision = 0, int scale = 0, const char* sql_type = "") {
    return Column{
        .name = field.name, .type = name, .precision = precision, .scale = scale, .sql_type = sql_type};
  };
  switch (type.kind) {
      // clang-format off
    case Kind::kString:    return column("NCLOB");
    case Kind::kInteger:   return column("INT8");
    case Kind::kDecimal:   return type.open_scale ? column("NUMERIC") : column("NUMERIC", type.precision, type.scale);
    case Kind::kFloat:     return column("REAL8");
    case Kind::kBoolean:   return column("BOOLEAN");
    case Kind::kDate:      return column("DATE");
    case Kind::kTime:      return column("TIME", 0, type.scale);
    case Kind::kDateTime:  return column("DATETIME", 0, type.scale);
    case Kind::kTimestamp: return column("DATETIME", 0, type.scale, "timestamp with time zone");
    case Kind::kBinary:    return column("BLOB");
    case Kind::kJson:      return column("NCLOB", 0, 0, "json");
      // clang-format on
  }
  std::unreachable();
}

std::optional<ValueCheck::Family> ValueCheck::FamilyOf(std::string_view type) {
  using enum Family;
  static const std::map<std::string_view, Family> kFamilies = {
      {"STRING", kText},      {"WSTRING", kText},    {"CLOB", kText},     {"NCLOB", kText},
      {"INT1", kInteger},     {"INT2", kInteger},    {"INT4", kInteger},  {"INT8", kInteger},
      {"UINT1", kInteger},    {"UINT2", kInteger},   {"UINT4", kInteger}, {"UINT8", kInteger},
      {"REAL4", kReal},       {"REAL8", kReal},      {"BYTES", kBytes},   {"BLOB", kBytes},
      {"NUMERIC", kNumeric},  {"BOOLEAN", kBoolean}, {"DATE", kDate},     {"TIME", kTime},
      {"DATETIME", kDateTime}};
  const auto found = kFamilies.find(type);
  return found != kFamilies.end() ? std::optional(found->second) : std::nullopt;
}

Result<ValueCheck> ValueCheck::Make(const Column& column, const Field& field,
                                    std::span<const std::string> booleans) {
  ValueCheck check;
  check.column_ = column;
  if (column.type.ends_with("LOB")) check.column_.length = 0;
  check.family_ = *FamilyOf(column.type);
  check.field_name_ = field.name;
  check.booleans_ = booleans;
  if (field.type().IsText()) return check;
  check.has_open_scale_ = column.precision == 0;
  ARROW_ASSIGN_OR_RAISE(ColumnPrinter printer,
                        ColumnPrinter::Make({.name = field.name, .declared_type = field.declared_type}, {}));
  check.printer_ = std::make_unique<ColumnPrinter>(std::move(printer));
  return check;
}

Result<std::shared_ptr<arrow::ArrayData>> ValueCheck::Apply(std::shared_ptr<arrow::ArrayData> values,
                                                            Batch& batch) {
  if (!printer_ && family_ == Family::kText && column_.length == 0) return values;
  std::vector<CellFault> faults;
  const Cells cells = printer_ ? printer_->Print(*values, faults) : Cells{};
  RejectCells(faults, cells, field_name_, batch);
  const auto text_at = [&](int64_t row) { return printer_ ? cells[row] : BytesAt(*values, row); };

  // Most columns stay as they are, so a new one is begun only at the first value that does not.
  arrow::StringBuilder rebuilt;
  const auto keep_until = [&](int64_t end) {
    while (rebuilt.length() < end) {
      const int64_t row = rebuilt.length();
      ARROW_RETURN_NOT_OK(IsValid(*values, row) ? rebuilt.Append(text_at(row)) : rebuilt.AppendNull());
    }
    return Status::OK();
  };
  for (int64_t row = 0; row < values->length; ++row) {
    const Finding finding = IsValid(*values, row) ? Judge(text_at(row)) : Finding::kGood;
    if (finding == Finding::kGood) continue;
    if (finding > Finding::kNull) {
      batch.Reject(row, Explain(finding), field_name_, text_at(row));
      continue;
    }
    ARROW_RETURN_NOT_OK(keep_until(row));
    ARROW_RETURN_NOT_OK(finding == Finding::kNull ? rebuilt.AppendNull() : rebuilt.Append(respelled_));
  }
  if (!printer_ && rebuilt.length() == 0) return values;
  ARROW_RETURN_NOT_OK(keep_until(values->length));
  ARROW_RETURN_NOT_OK(rebuilt.FinishInternal(&values));
  return FromNative(values, faults);
}

ValueCheck::Finding ValueCheck::Judge(std::string_view text) {
  if (family_ == Family::kText) {
    const size_t most = column_.length;
    return most == 0 || text.size() <= most || CountCharacters(text) <= most ? Finding::kGood
                                                                             : Finding::kTooLong;
  }
  if (family_ == Family::kBytes) return JudgeBytes(text);
  if (text.empty()) return Finding::kNull;
  switch (family_) {
      // clang-format off
    case Family::kInteger: return JudgeInteger(text);
    case Family::kReal:    return JudgeReal(text);
    case Family::kNumeric: return JudgeNumeric(text);
    case Family::kBoolean: return JudgeBoolean(text);
    default:               return JudgeTemporal(text);
      // clang-format on
  }
}

ValueCheck::Finding ValueCheck::Respell(std::string_view text, std::string_view as) {
  if (text == as) return Finding::kGood;
  respelled_ = as;
  return Finding::kRespelled;
}

ValueCheck::Finding ValueCheck::JudgeInteger(std::string_view text) {
  const bool is_negative = text[0] == '-';
  const std::string_view digits = text.substr(is_negative || text[0] == '+' ? 1 : 0);
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), magnitude);
  if (digits.empty() || end != digits.end()) return Finding::kInvalid;
  const uint64_t all_bits = UINT64_MAX >> (64 - 8 * (column_.type.back() - '0'));
  const uint64_t most =
      column_.type[0] == 'U' ? (is_negative ? 0 : all_bits) : all_bits / 2 + (is_negative ? 1 : 0);
  if (error != std::errc() || magnitude > most) return Finding::kOutOfRange;
  if (text == "0" || (text[0] != '+' && digits[0] != '0')) return Finding::kGood;
  return Respell(text, (is_negative && magnitude > 0 ? "-" : "") + std::to_string(magnitude));
}

ValueCheck::Finding ValueCheck::JudgeReal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) return Finding::kInvalid;
  if (error != std::errc()) return Finding::kOutOfRange;
  if (std::isnan(value)) return Respell(text, "NaN");
  if (std::isinf(value)) return Respell(text, value > 0 ? "Infinity" : "-Infinity");
  float single = 0;
  const bool fits =
      column_.type.back() == '8' || std::from_chars(text.begin(), text.end(), single).ec == std::errc();
  return fits ? Finding::kGood : Finding::kOutOfRange;
}

ValueCheck::Finding ValueCheck::JudgeNumeric(std::string_view text) {
  Cursor cursor{text};
  const bool is_negative = cursor.Take("-");
  if (text == "NaN" || cursor.rest == "Infinity") return Finding::kGood;
  const bool has_plus = !is_negative && cursor.Take("+");
  std::string_view whole = cursor.TakeDigits();
  const bool has_point = cursor.Take(".");
  const std::string_view fraction = cursor.TakeDigits();
  if (whole.empty() && fraction.empty()) return Finding::kInvalid;
  const std::string_view significant = WithoutLastZeros(fraction);
  const std::string_view shown = has_open_scale_ ? significant : fraction;
  const bool is_plain = !has_plus && cursor.rest.empty() && has_point == !shown.empty() &&
                        shown.size() == fraction.size() && (whole.size() == 1 || whole >= "1");
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  if (!is_plain) {
    const std::string_view exponent = cursor.rest;
    if (cursor.Take("e") || cursor.Take("E")) {
      if (!cursor.Take("-")) cursor.Take("+");
      const int power = cursor.TakeNumber(1, 9);
      if (power < 0) return Finding::kInvalid;
      if (power > kMaxDecimalDigits) return Finding::kOutOfRange;
    }
    if (!cursor.rest.empty()) return Finding::kInvalid;
    std::string plain = Formatted("{}{}{}{}{}", is_negative ? "-" : "", whole.empty() ? "0" : whole,
                                  shown.empty() ? "" : ".", shown, exponent);
    if (!exponent.empty()) plain = WithoutExponent(plain);
    const Finding finding = JudgeNumeric(plain);
    return finding == Finding::kGood ? Respell(text, plain) : finding;
  }
  if (column_.precision == 0) return Finding::kGood;
  if (std::ssize(significant) > column_.scale) return Finding::kTooPrecise;
  if (std::ssize(whole) > std::max(column_.precision - column_.scale, 0)) return Finding::kOutOfRange;
  if (column_.key_position == 0 || std::ssize(fraction) == column_.scale) return Finding::kGood;
  // Rows are found by the text of their keys.
  return Respell(text, Formatted("{}{}{:0<{}}", text.substr(0, text.find('.')), column_.scale > 0 ? "." : "",
                                 significant, column_.scale));
}

ValueCheck::Finding ValueCheck::JudgeBoolean(std::string_view text) {
  const auto own = std::ranges::find(booleans_, text);
  if (own != booleans_.end()) return Respell(text, own == booleans_.begin() ? "true" : "false");
  const int word = FindBooleanWord(text.data(), std::ssize(text));
  return word < 0 ? Finding::kInvalid : Respell(text, kBooleanWords[word % 2]);
}

ValueCheck::Finding ValueCheck::JudgeTemporal(std::string_view text) {
  if (family_ != Family::kTime && (text == "infinity" || text == "-infinity")) return Finding::kGood;
  Cursor cursor{text};
  if (family_ != Family::kTime && !TakeDate(cursor, text.ends_with(" BC"))) return Finding::kInvalid;
  const size_t date_size = text.size() - cursor.rest.size();
  const bool has_letter = family_ == Family::kDateTime && cursor.Take("T");
  if (family_ == Family::kDateTime && !has_letter && !cursor.Take(" ")) return Finding::kInvalid;
  std::string_view fraction;
  if (family_ != Family::kDate && !TakeTime(cursor, family_ == Family::kTime, fraction))
    return Finding::kInvalid;
  const bool has_zone = family_ == Family::kDateTime && cursor.Take("Z");
  if (family_ != Family::kTime && !has_zone) cursor.Take(" BC");
  if (!cursor.rest.empty()) return Finding::kInvalid;
  // Replicate writes up to nine decimals of a second where the scale is 0.
  if (std::ssize(fraction) > (column_.scale > 0 ? column_.scale : 9)) return Finding::kTooPrecise;
  if (!has_letter && !has_zone) return Finding::kGood;
  respelled_ = text.substr(0, text.size() - (has_zone ? 1 : 0));
  respelled_[date_size] = ' ';
  return Finding::kRespelled;
}

ValueCheck::Finding ValueCheck::JudgeBytes(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with("0x") || text.starts_with("\\x") ? 2 : 0);
  if (digits.size() % 2 != 0) return Finding::kInvalid;
  if (column_.length > 0 && std::ssize(digits) / 2 > column_.length) return Finding::kTooLong;
  const auto is_upper = [](char digit) { return IsDigit(digit) || (digit >= 'A' && digit <= 'F'); };
  if (std::ranges::all_of(digits, is_upper)) return Respell(text, digits);
  respelled_ = digits;
  for (char& digit : respelled_) digit = digit >= 'a' ? static_cast<char>(digit - 'a' + 'A') : digit;
  return std::ranges::all_of(respelled_, is_upper) ? Finding::kRespelled : Finding::kInvalid;
}

Fault ValueCheck::Explain(Finding finding) const {
  std::string type = column_.type;
  if (family_ == Family::kNumeric && column_.precision > 0)
    type += Formatted("({},{})", column_.precision, column_.scale);
  switch (finding) {
    case Finding::kOutOfRange:
      return {ErrorCode::kOutOfRange, "out of the range of " + type};
    case Finding::kTooPrecise:
      return {ErrorCode::kPrecisionLoss, Formatted("more decimals than the column's {} has", type)};
    case Finding::kTooLong:
      return {ErrorCode::kMaxLength, Formatted("longer than the column's {}({})", type, column_.length)};
    default:
      return {ErrorCode::kInvalidValue, "expected a value of the type " + type};
  }
}

}  // namespace flatbed::replication::layout
