// Moving dates and times, and measuring between them.
#include <array>

#include "base/text.h"
#include "expressions/cast.h"
#include "expressions/conversion.h"
#include "expressions/dates.h"
#include "expressions/exact.h"

namespace flatbed::expressions {
namespace {

// `interval 3 day`, `interval '3' day` or `interval '3 days'`.
Result<Term> Interval(Call& call) {
  Term count = call[0];
  std::string unit = call.size() > 1 ? call.TextAt(1) : "";
  if (const auto text = call.plan.KnownText(count)) {
    std::string_view number = Trim(*text);
    if (const size_t space = number.find(' '); call.size() == 1 && space != std::string_view::npos) {
      unit = Trim(number.substr(space));
      number = number.substr(0, space);
    }
    const auto value = ParseInteger(number);
    if (!value || unit.empty() || unit.contains(' ')) {
      return call.source().MistakeAt(count.span,
                                     "an interval is a whole number and one unit, as in '3 days'");
    }
    count = call.plan.Integer(*value);
  }
  ARROW_ASSIGN_OR_RAISE(count, Admit(call.plan, count, 'i', "an interval"));
  ARROW_ASSIGN_OR_RAISE(count.interval, PartNamed(call.source(), unit, call.arguments.back().span, true));
  return count;
}

// A day that the month lacks becomes its last.
Term AddMonths(Plan& plan, const Term& x, const Term& counts, int64_t months_each) {
  const int64_t per_day = TicksPerDay(x.type);
  return MapChecked(
      plan, x.type, {x, DaysOf(plan, x), counts}, [=](int64_t ticks, int64_t day, int64_t count) {
        const std::chrono::year_month_day date = CivilOf(day);
        const Int128 months = MonthsOf(date) + Int128{count} * months_each;
        if (months < 12 || months >= 12 * 10'000) return Checked<int64_t>(State::kOutsideCalendar);
        const std::chrono::year_month month = MonthAt(static_cast<int64_t>(months));
        const int64_t moved = DayOf(month / std::min(date.day(), (month / std::chrono::last).day()));
        return InCalendar(ticks + Int128{moved - day} * per_day, per_day);
      });
}

Result<Term> Move(Plan& plan, Term x, const Term& counts, DatePart unit, int64_t sign) {
  ARROW_RETURN_NOT_OK(CheckHasPart(plan.source(), x, unit));
  if (MonthsIn(unit) > 0) return AddMonths(plan, x, counts, sign * MonthsIn(unit));
  if (x.type == kDate && IsOfClock(unit)) x = Convert(plan, x, kDateTime);
  const int64_t per_day = TicksPerDay(x.type);
  const auto step = static_cast<int64_t>(Int128{sign} * per_day * SecondsIn(unit) / kSecondsPerDay);
  if (!HasDate(x.type)) {  // a time goes round the clock
    return MapChecked(plan, x.type, {x, counts}, [=](int64_t ticks, int64_t count) {
      return Checked(FloorModulo(ticks + count % (per_day / step) * step, per_day));
    });
  }
  return MapChecked(plan, x.type, {x, counts}, [=](int64_t ticks, int64_t count) {
    return InCalendar(ticks + Int128{count} * step, per_day);
  });
}

Term Difference(Plan& plan, const Term& from, const Term& to) {
  return Map(plan, kInteger, {from, to},
             [](int64_t a, int64_t b) { return WrappingSum(b, WrappingProduct(a, -1)); });
}

// How many starts of the unit are passed; of weeks, how many whole ones lie between.
Result<Term> DateDiff(Call& call) {
  Plan& plan = call.plan;
  ARROW_ASSIGN_OR_RAISE(const DatePart unit, PartNamed(call.source(), call.TextAt(0), call[0].span, true));
  if (!AreAkin(call[1].type, call[2].type)) {
    return call.source().MistakeAt(call.span, "a time has no date, so it cannot be measured against one");
  }
  ARROW_RETURN_NOT_OK(CheckHasPart(call.source(), call[1], unit));
  const auto units_of = [&](const Term& x) {
    if (IsOfClock(unit)) {
      return Map(plan, kInteger, {SecondsOf(plan, x)},
                 [each = SecondsIn(unit)](int64_t seconds) { return FloorDivide(seconds, each); });
    }
    if (MonthsIn(unit) == 0) return DaysOf(plan, x);
    return Map(plan, kInteger, {DaysOf(plan, x)},
               [each = MonthsIn(unit)](int64_t day) { return MonthsOf(CivilOf(day)) / each; });
  };
  const Term difference = Difference(plan, units_of(call[1]), units_of(call[2]));
  if (unit != DatePart::kWeek) return difference;
  return Map(plan, kInteger, {difference}, [](int64_t days) { return days / 7; });
}

constexpr auto kDateArithmeticFunctions = std::to_array<Function>({
    {"interval", "a?S", Interval},
    {"date_add", "tv", [](Call& call) { return AddOrSubtractTimes(call, true); }},
    {"date_diff,datediff", "Stt", DateDiff},
});

}  // namespace

std::span<const Function> DateArithmeticFunctions() { return kDateArithmeticFunctions; }

Result<Term> AddOrSubtractTimes(Call& call, bool adds) {
  Plan& plan = call.plan;
  Term x = call[0];
  Term y = call[1];
  if (adds && (x.interval || x.type.IsNumber() || (x.is_bare_null && !y.interval))) std::swap(x, y);
  if (y.interval) {
    ARROW_ASSIGN_OR_RAISE(x, Admit(plan, x, 't', "an interval"));
    return Move(plan, x, y, *y.interval, adds ? 1 : -1);
  }
  if (x.type == kDate && (y.is_bare_null || (IsExact(y.type) && y.type.scale == 0))) {
    return Move(plan, x, Convert(plan, y, kInteger), DatePart::kDay, adds ? 1 : -1);
  }
  const auto may_be_date = [&](const Term& term) {
    return term.type == kDate || term.is_bare_null || plan.KnownText(term);
  };
  if (!adds && may_be_date(x) && may_be_date(y)) {
    ARROW_RETURN_NOT_OK(Unify(plan, call.arguments));
    return Difference(plan, call[1], call[0]);
  }
  return call.source().MistakeAt(
      call.span, "{} cannot be {} {}; use {}", Described(y), adds ? "added to" : "taken from", Described(x),
      y.type.IsTemporal() && !adds ? "date_diff()" : "an interval, such as interval 3 day");
}

}  // namespace flatbed::expressions
