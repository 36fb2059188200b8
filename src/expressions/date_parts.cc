// Taking dates and times apart, and putting dates together.
#include <array>
#include <chrono>

#include "base/text.h"
#include "expressions/dates.h"
#include "expressions/exact.h"

namespace flatbed::expressions {
namespace {

namespace chrono = std::chrono;

// In the order of DatePart.
constexpr auto kPartNames =
    std::to_array<std::string_view>({"year", "quarter", "month", "week", "day", "hour", "minute", "second",
                                     "dayofweek", "isodow", "dayofyear"});

constexpr int64_t DaysSinceNewYear(int64_t day) { return Tamed(day) - DayOf(CivilOf(day).year() / 1 / 1); }

Term PartOf(Plan& plan, const Term& x, DatePart part) {
  const Term whole = IsOfClock(part) ? SecondsOf(plan, x) : DaysOf(plan, x);
  const auto of = [&](auto f) { return Map(plan, kInteger, {whole}, f); };
  switch (part) {
    case DatePart::kYear:
      return of([](int64_t day) -> int64_t { return static_cast<int>(CivilOf(day).year()); });
    case DatePart::kQuarter:
      return of([](int64_t day) -> int64_t { return (static_cast<unsigned>(CivilOf(day).month()) + 2) / 3; });
    case DatePart::kMonth:
      return of([](int64_t day) -> int64_t { return static_cast<unsigned>(CivilOf(day).month()); });
    case DatePart::kWeek:  // ISO 8601: a week belongs to the year of its Thursday
      return of([](int64_t day) { return DaysSinceNewYear(Tamed(day) - DaysSinceMonday(day) + 3) / 7 + 1; });
    case DatePart::kDay:
      return of([](int64_t day) -> int64_t { return static_cast<unsigned>(CivilOf(day).day()); });
    case DatePart::kHour:
      return of([](int64_t seconds) { return FloorModulo(seconds, kSecondsPerDay) / 3600; });
    case DatePart::kMinute:
      return of([](int64_t seconds) { return FloorModulo(seconds, 3600) / 60; });
    case DatePart::kSecond:
      return of([](int64_t seconds) { return FloorModulo(seconds, 60); });
    case DatePart::kDayOfWeek:
      return of([](int64_t day) { return (DaysSinceMonday(day) + 1) % 7; });
    case DatePart::kIsoDayOfWeek:
      return of([](int64_t day) { return DaysSinceMonday(day) + 1; });
    case DatePart::kDayOfYear:
      return of([](int64_t day) { return DaysSinceNewYear(day) + 1; });
  }
  std::unreachable();
}

// The part is the first of two arguments, or else the function's name.
Result<Term> Extract(Call& call) {
  const Term& x = call.arguments.back();
  const std::string name = call.size() > 1 ? call.TextAt(0) : std::string(call.name);
  ARROW_ASSIGN_OR_RAISE(const DatePart part, PartNamed(call.source(), name, call[0].span, false));
  ARROW_RETURN_NOT_OK(CheckHasPart(call.source(), x, part));
  return PartOf(call.plan, x, part);
}

Result<Term> Truncate(Call& call) {
  Plan& plan = call.plan;
  const Term& x = call[1];
  ARROW_ASSIGN_OR_RAISE(const DatePart unit, PartNamed(call.source(), call.TextAt(0), call[0].span, true));
  ARROW_RETURN_NOT_OK(CheckHasPart(call.source(), x, unit));
  const int64_t per_day = TicksPerDay(x.type);
  if (IsOfClock(unit)) {
    if (x.type == kDate) return x;
    return MapChecked(plan, x.type, {x},
                      [per_day, step = per_day / kSecondsPerDay * SecondsIn(unit)](int64_t ticks) {
                        return InCalendar(Int128{ticks} - FloorModulo(ticks, step), per_day);
                      });
  }
  return MapChecked(plan, x.type, {DaysOf(plan, x)}, [=](int64_t day) {
    if (unit == DatePart::kWeek) {
      day -= DaysSinceMonday(day);
    } else if (unit != DatePart::kDay) {
      const int64_t months = MonthsOf(CivilOf(day));
      day = DayOf(MonthAt(months - months % MonthsIn(unit)) / 1);
    }
    return InCalendar(Int128{day} * per_day, per_day);
  });
}

Result<Term> LastDay(Call& call) {
  return Map(call.plan, kDate, {DaysOf(call.plan, call[0])}, [](int64_t day) {
    const chrono::year_month_day date = CivilOf(day);
    return DayOf(date.year() / date.month() / chrono::last);
  });
}

Result<Term> MakeDate(Call& call) {
  return call.plan.AddKernel(kDate, call.arguments, [](Strip& strip) {
    static const Fault kNoSuchDate{ErrorCode::kInvalidValue, "there is no such date"};
    const State no_such_date = strip.StateOf(kNoSuchDate);
    return MapPresentRows(strip, [=](int64_t year, int64_t month, int64_t day) -> Checked<int64_t> {
      if (year < 1 || year > 9999) return State::kOutsideCalendar;
      if (month < 1 || month > 12 || day < 1 || day > 31) return no_such_date;
      const auto date =
          chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
      return date.ok() ? Checked(DayOf(date)) : no_such_date;
    });
  });
}

template <typename Tick>
int64_t Now() {
  return chrono::floor<Tick>(chrono::system_clock::now()).time_since_epoch().count();
}

constexpr auto kDatePartsFunctions = std::to_array<Function>({
    {"year,quarter,month,week,day,hour,minute,second,dayofweek,isodow,dayofyear", "t", Extract},
    {"extract,date_part", "St", Extract},
    {"date_trunc", "St", Truncate},
    {"last_day", "d", LastDay},
    {"make_date", "iii", MakeDate},
    {"today,current_date", "",
     [](Call& call) -> Result<Term> { return call.plan.Value(kDate, Now<chrono::days>()); }},
    {"now,current_timestamp", "",
     [](Call& call) -> Result<Term> { return call.plan.Value(kTimestamp, Now<chrono::microseconds>()); }},
});

}  // namespace

std::span<const Function> DatePartFunctions() { return kDatePartsFunctions; }

Result<DatePart> PartNamed(const Source& source, std::string_view name, Span span, bool must_be_unit) {
  std::string word = AsciiLower(name);
  if (word.ends_with('s')) word.pop_back();
  if (word == "dow") word = "dayofweek";
  if (word == "doy") word = "dayofyear";
  const auto names = std::span(kPartNames)
                         .first(must_be_unit ? std::to_underlying(DatePart::kSecond) + 1 : kPartNames.size());
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) return static_cast<DatePart>(found - names.begin());
  return source.MistakeAt(span, "expected {}, found {}", OneOf(names), Quoted(name));
}

Status CheckHasPart(const Source& source, const Term& term, DatePart part) {
  if (HasDate(term.type) || IsOfClock(part)) return Status::OK();
  return source.MistakeAt(term.span, "a time has no {}", kPartNames[std::to_underlying(part)]);
}

Term SecondsOf(Plan& plan, const Term& x) {
  const auto of = [&](auto f) { return Map(plan, kInteger, {x}, f); };
  if (x.type == kDate) return of([](int64_t day) { return WrappingProduct(day, kSecondsPerDay); });
  if (x.type.scale == 9) return of([](int64_t ticks) { return FloorDivide(ticks, 1'000'000'000); });
  return of([](int64_t ticks) { return FloorDivide(ticks, 1'000'000); });
}

Term DaysOf(Plan& plan, const Term& x) {
  if (x.type == kDate) return x;
  return Map(plan, kDate, {SecondsOf(plan, x)},
             [](int64_t seconds) { return FloorDivide(seconds, kSecondsPerDay); });
}

}  // namespace flatbed::expressions
