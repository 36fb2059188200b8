#include "expressions/cast.h"

#include <array>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "expressions/arrow_columns.h"
#include "expressions/comparison.h"
#include "expressions/conversion.h"
#include "expressions/exact.h"
#include "expressions/functions.h"
#include "expressions/logic.h"
#include "expressions/text_writer.h"
#include "values/column_printer.h"
#include "values/respell.h"

namespace flatbed::expressions {
namespace {

constexpr auto kAliases =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"int", "integer"},
                                                                  {"bigint", "integer"},
                                                                  {"smallint", "integer"},
                                                                  {"int4", "integer"},
                                                                  {"int8", "integer"},
                                                                  {"varchar", "string"},
                                                                  {"text", "string"},
                                                                  {"char", "string"},
                                                                  {"double", "float"},
                                                                  {"real", "float"},
                                                                  {"float8", "float"},
                                                                  {"bool", "boolean"},
                                                                  {"timestamptz", "timestamp"},
                                                                  {"blob", "binary"},
                                                                  {"bytea", "binary"}});

// A timestamp without an offset is read as UTC.
const Definition& Dialect() {
  static const Definition dialect{.timezone = "UTC"};
  return dialect;
}

// The text of any column.
class Speller {
 public:
  explicit Speller(const Type& type) : array_(type) {
    if (!type.IsText()) printer_ = ColumnPrinter::Make({.declared_type = type}, {}).ValueOrDie();
  }

  // Absent rows are null. Valid until the next call.
  Cells Spell(const Column& column, Strip& strip, std::vector<CellFault>& faults) {
    if (printer_) {
      array_.Start(strip.rows);
      array_.Append(column, strip);
      return printer_->Print(*array_.Finish(), faults);
    }
    // Copied, since parsers read before the start of a text as well.
    const Texts texts = column.Read<Text>();
    const uint32_t first = std::ranges::min(std::span(texts.begins, strip.rows));
    const uint32_t last = std::ranges::max(std::span(texts.ends, strip.rows));
    std::memcpy(bytes_.Reserve(last - first), texts.bytes + first, last - first);
    const Cells cells = store_.Make(bytes_.data(), strip.rows);
    const State* const states = Strip::StatesOf(column);
    for (size_t row = 0; row < cells.count; ++row) {
      cells.begin[row] = texts.begins[row] - first;
      cells.length[row] =
          states[row] == State::kPresent ? static_cast<int32_t>(texts[row].size()) : kNullCell;
    }
    return cells;
  }

 private:
  ArrayBuilder array_;
  std::optional<ColumnPrinter> printer_;
  Scratch<char> bytes_;
  CellStore store_;
};

// A kernel that prints its operand, unless that is a string, and parses the text as another type. Its
// column is valid until its next call.
class Reader {
 public:
  Reader(const Type& from, const Field& to)
      : type_(to.type()),
        speller_(from),
        respeller_(from, type_),
        parser_(ColumnParser::Make(to, Dialect()).ValueOrDie()) {}

  Column operator()(Strip& strip) {
    faults_.clear();
    parsed_.reset();  // which lets the parser use its buffers again
    parsed_ = parser_.Parse(respeller_.Respell(speller_.Spell(strip[0], strip, faults_), faults_), faults_);
    Column column = ViewOf(*parsed_, type_, 0, strip);

    StateEditor states(strip);
    const State* const initial = states.initial();
    for (size_t row = 0; column.states && row < strip.rows; ++row) {
      // A blank text is null.
      if (column.StateAt(row) == State::kNull && initial[row] == State::kPresent)
        states.Set(row, State::kNull);
    }
    for (const auto& [row, fault] : std::views::reverse(faults_)) {  // a row's first is its cause
      const bool needs_rounding = fault.code == ErrorCode::kPrecisionLoss && type_.IsNumber();
      states.Set(row, strip.StateOf(needs_rounding ? Inexact(type_) : fault));
    }
    column.states = states.Finish();
    return column;
  }

 private:
  Type type_;
  Speller speller_;
  Respeller respeller_;
  ColumnParser parser_;
  std::shared_ptr<arrow::ArrayData> parsed_;
  std::vector<CellFault> faults_;
};

Result<Type> TypeNamed(const Call& call) {
  std::string name = call.TextAt(1);
  for (const auto& [alias, meaning] : kAliases) {
    if (name == alias) name = meaning;
  }
  if (name.starts_with("varchar(") || name.starts_with("char(")) {
    return call.source().MistakeAt(call[1].span, "a string has no length; cut one with left()");
  }
  const Result<Type> type = ParseType(name);
  ARROW_RETURN_NOT_OK(call.source().Mark(call[1].span, type.status()));
  if (!type->open_scale) return type;
  if (IsExact(call[0].type)) return DecimalOf(kMaxDecimalDigits, call[0].type.scale);
  return call.source().MistakeAt(call[1].span, "state the digits, as in decimal(12,2)");
}

Result<Term> Cast(Call& call) {
  Plan& plan = call.plan;
  const Term& value = call[0];
  const Type& from = value.type;
  ARROW_ASSIGN_OR_RAISE(const Type to, TypeNamed(call));
  if (value.is_bare_null || from == to) return Convert(plan, value, to);
  if (to.IsText()) return ToString(plan, value);
  // A float keeps 15 digits for sure. Past those, and from a float, the text shows whether the value is
  // exact.
  const bool may_lose_digits = from.kind == Kind::kFloat || (to.kind == Kind::kFloat && IsExact(from) &&
                                                             WholeDigits(plan, value) + from.scale > 15);
  if (from.IsText() || (may_lose_digits && to.IsNumber())) return ParseAs(plan, value, {.declared_type = to});
  if (AreAkin(from, to)) return Convert(plan, value, to);
  if (from.kind == Kind::kBoolean && to.IsNumber()) {
    return Convert(plan, Map(plan, kInteger, {value}, [](Flag flag) -> int64_t { return flag; }), to);
  }
  if (from.IsNumber() && to.kind == Kind::kBoolean) {
    ARROW_ASSIGN_OR_RAISE(const Term is_zero, Equal(plan, value, plan.Integer(0)));
    return Not(plan, is_zero);
  }
  return call.source().MistakeAt(call.span, "{} cannot be cast to {}", Described(value), NameOf(to));
}

// Forgives the cast its own faults, but not those of its operand.
Result<Term> TryCast(Call& call) {
  ARROW_ASSIGN_OR_RAISE(const Term cast, Cast(call));
  return call.plan.AddKernel(cast.type, Operands{cast, call[0]}, [](Strip& strip) {
    Column column = strip[0];
    if (!column.states) return column;
    auto states = strip.Allocate<State>(strip.rows);
    const auto forgive = [](State after, State before) { return after == before ? before : State::kNull; };
    Transform(strip.rows, states.get(), forgive, column.states.get(), Strip::StatesOf(strip[1]));
    column.states = std::move(states);
    return column;
  });
}

Result<Term> TypedLiteral(Call& call) {
  ARROW_ASSIGN_OR_RAISE(Type type, TypeNamed(call));
  const std::string text = call.TextAt(0);
  const size_t point = std::min(text.find('.'), text.size());
  const size_t decimals = std::min(text.find_first_not_of("0123456789", point + 1), text.size()) - point;
  if (decimals > 1 + 6 && HasDate(type) && type.kind != Kind::kDate) type.scale = 9;
  return ReadLiteral(call.plan, call[0], type);
}

constexpr auto kCastFunctions = std::to_array<Function>({
    {"cast", "aS", Cast},
    {"try_cast", "aS", TryCast},
    {"typed literal", "SS", TypedLiteral},
});

}  // namespace

std::span<const Function> CastFunctions() { return kCastFunctions; }

Term ToString(Plan& plan, const Term& term) {
  if (term.type.IsText()) return Convert(plan, term, kString);
  return plan.Add(kString, Operands{term}, [type = term.type] -> Kernel {
    return [speller = Speller(type), faults = std::vector<CellFault>()](Strip& strip) mutable {
      faults.clear();  // only of years that no value has
      const Cells cells = speller.Spell(strip[0], strip, faults);
      TextWriter out(strip);
      return out.WritePresent([&](size_t row) { out.Append(cells[row]); });
    };
  });
}

Result<Term> ParseAs(Plan& plan, const Term& text, const Field& field) {
  if (!field.pattern.empty()) ARROW_RETURN_NOT_OK(TimeReader::Make(field, Dialect()));
  return plan.Add(field.type(), Operands{text},
                  [from = text.type, field] { return Kernel(Reader(from, field)); });
}

Result<Term> ReadLiteral(Plan& plan, const Term& text, const Type& type) {
  ARROW_ASSIGN_OR_RAISE(const Term value, ParseAs(plan, text, {.declared_type = type}));
  if (plan.ValueOf(value) != nullptr) return value;
  const bool is_blank = Trim(*plan.KnownText(text)).empty();
  return plan.source().MistakeAt(
      text.span, "this is not a {}: {}", NameOf(type),
      is_blank ? "it is empty; test for a missing value with `is null`" : plan.last_fault().message);
}

Fault Inexact(const Type& type) {
  return {ErrorCode::kPrecisionLoss, Formatted("{} cannot hold the value exactly; use {} first", NameOf(type),
                                               type.IsNumber() ? "round()" : "date_trunc()")};
}

}  // namespace flatbed::expressions
