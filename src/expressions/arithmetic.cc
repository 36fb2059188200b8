// + - * / % on numbers. Exact ones take the narrowest arithmetic that their types or values allow: unchecked
// 64 bits where the precision rules out an overflow, then 128 bits, and 256 for the rare intermediate.
#include <arrow/util/basic_decimal.h>

#include <array>
#include <cmath>

#include "expressions/conversion.h"
#include "expressions/dates.h"
#include "expressions/exact.h"
#include "expressions/functions.h"

namespace flatbed::expressions {
namespace {

constexpr int kLeastQuotientScale = 6;

using Int256 = arrow::BasicDecimal256;

// value * 10^places, which has at most 76 digits.
Int256 Scaled(Int128 value, int places = 0) {
  const arrow::BasicDecimal128 narrow(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value));
  return Int256(narrow).IncreaseScaleBy(places);
}

Int128 Narrowed(const Int256& value) {
  if (!value.FitsInPrecision(kMaxDecimalDigits)) return kTooLarge;
  return LoadAs<Int128>(value.little_endian_array().data());
}

// Multiplies by a power of ten.
class Shift {
 public:
  explicit Shift(int places)
      : places_(places),
        factor_(places <= kMaxShortDecimalDigits ? static_cast<int64_t>(PowerOfTen(places)) : 0) {}

  int places() const { return places_; }
  // Whether Quickly can take the value. Its result is then below 2^123.
  bool IsQuick(Int128 value) const { return factor_ != 0 && FitsInt64(value); }
  Int128 Quickly(Int128 value) const { return Int128{static_cast<int64_t>(value)} * factor_; }

 private:
  int places_;
  int64_t factor_;
};

[[gnu::noinline]] Int128 LongSum(Int128 a, int a_places, Int128 b, int b_places) {
  if (Int128 sum = 0; a_places == b_places) return __builtin_add_overflow(a, b, &sum) ? kTooLarge : sum;
  return Narrowed(Scaled(a, a_places) + Scaled(b, b_places));
}

[[gnu::noinline]] Int128 LongQuotient(Int128 a, int places, Int128 b) {
  if (a == 0) return 0;
  if (DigitsIn(a) + places > Int256::kMaxPrecision) return kTooLarge;
  Int256 quotient;
  Int256 rest;
  Scaled(a, places).Divide(Scaled(b), &quotient, &rest);
  if (Int256::Abs(rest + rest) >= Scaled(Magnitude(b))) quotient += (a < 0) == (b < 0) ? 1 : -1;
  return Narrowed(quotient);
}

[[gnu::noinline]] Int128 LongRemainder(Int128 a, int a_places, Int128 b, int b_places) {
  Int256 quotient;
  Int256 rest;
  Scaled(a, a_places).Divide(Scaled(b, b_places), &quotient, &rest);
  return Narrowed(rest);
}

// Whether 64-bit division can take it: the least integer has no negative.
bool IsShort(Int128 value) { return FitsInt64(value) && value != std::numeric_limits<int64_t>::min(); }

bool AreIntegers(const Term& a, const Term& b) { return a.type == kInteger && b.type == kInteger; }

Term ExactSum(Plan& plan, const Term& a, const Term& b, int sign) {
  if (AreIntegers(a, b)) {
    return MapChecked(plan, kInteger, {a, b}, [sign](int64_t x, int64_t y) -> Checked<int64_t> {
      int64_t sum = 0;
      const bool overflows =
          sign > 0 ? __builtin_add_overflow(x, y, &sum) : __builtin_sub_overflow(x, y, &sum);
      return overflows ? Checked<int64_t>(State::kIntegerOverflow) : sum;
    });
  }
  const int scale = std::max(a.type.scale, b.type.scale);
  const Type type = DecimalOf(std::max(WholeDigits(plan, a), WholeDigits(plan, b)) + 1, scale);
  if (!IsWide(type)) {
    return Map(plan, type, {Convert(plan, a, type), Convert(plan, b, type)}, [sign](int64_t x, int64_t y) {
      return WrappingSum(x, sign > 0 ? y : WrappingProduct(y, -1));
    });
  }
  const Shift left(scale - a.type.scale);
  const Shift right(scale - b.type.scale);
  return MapExact(plan, type, a, b, [=](Int128 x, Int128 y) {
    if (!left.IsQuick(x) || !right.IsQuick(y)) return LongSum(x, left.places(), sign * y, right.places());
    return sign > 0 ? left.Quickly(x) + right.Quickly(y) : left.Quickly(x) - right.Quickly(y);
  });
}

Term ExactProduct(Plan& plan, const Term& a, const Term& b) {
  if (AreIntegers(a, b)) {
    return MapChecked(plan, kInteger, {a, b}, [](int64_t x, int64_t y) {
      int64_t product = 0;
      return __builtin_mul_overflow(x, y, &product) ? Checked<int64_t>(State::kIntegerOverflow) : product;
    });
  }
  const Type type = DecimalOf(WholeDigits(plan, a) + WholeDigits(plan, b), a.type.scale + b.type.scale);
  if (!IsWide(type))
    return Map(plan, type, {a, b}, [](int64_t x, int64_t y) { return WrappingProduct(x, y); });
  if (!IsWide(a.type) && !IsWide(b.type)) {  // at most 19 and 18 digits
    return Map(plan, type, {a, b}, [](int64_t x, int64_t y) { return Int128{x} * y; });
  }
  return MapExact(plan, type, a, b, [](Int128 x, Int128 y) { return ProductOrTooLarge(x, y); });
}

Term ExactQuotient(Plan& plan, const Term& a, const Term& b) {
  const int scale = std::max({kLeastQuotientScale, a.type.scale, b.type.scale});
  const Shift shift(scale - a.type.scale + b.type.scale);
  const Type type = DecimalOf(WholeDigits(plan, a) + b.type.scale, scale);
  return MapExact(plan, type, a, b, [shift](Int128 x, Int128 y) -> Checked<Int128> {
    if (y == 0) return State::kZeroDivisor;
    if (!shift.IsQuick(x)) return LongQuotient(x, shift.places(), y);
    const Int128 dividend = shift.Quickly(x);
    if (!IsShort(dividend) || !IsShort(y)) return RoundedQuotient(dividend, y);
    return Int128{RoundedQuotient<int64_t>(dividend, y)};
  });
}

// It has the sign of the dividend.
Term ExactRemainder(Plan& plan, const Term& a, const Term& b) {
  const int scale = std::max(a.type.scale, b.type.scale);
  const Shift left(scale - a.type.scale);
  const Shift right(scale - b.type.scale);
  const Type type =
      AreIntegers(a, b) ? kInteger : DecimalOf(std::min(WholeDigits(plan, a), WholeDigits(plan, b)), scale);
  return MapExact(plan, type, a, b, [=](Int128 x, Int128 y) -> Checked<Int128> {
    if (y == 0) return State::kZeroDivisor;
    if (!left.IsQuick(x) || !right.IsQuick(y)) return LongRemainder(x, left.places(), y, right.places());
    const Int128 dividend = left.Quickly(x);
    const Int128 divisor = right.Quickly(y);
    if (!IsShort(dividend) || !IsShort(divisor)) return dividend % divisor;
    return Int128{static_cast<int64_t>(dividend) % static_cast<int64_t>(divisor)};
  });
}

Term OnFloats(Plan& plan, const Term& a, const Term& b, bool divides, auto operation) {
  const Operands operands{Convert(plan, a, kFloat), Convert(plan, b, kFloat)};
  return MapChecked(plan, kFloat, operands, [=](double x, double y) -> Checked<double> {
    if (divides && y == 0) return State::kZeroDivisor;
    const double result = operation(x, y);
    if (std::isinf(result) && std::isfinite(x) && std::isfinite(y)) return State::kFloatOverflow;
    return result;
  });
}

bool HasFloat(const Call& call) { return call[0].type == kFloat || call[1].type == kFloat; }

Term Negative(Plan& plan, const Term& x) {
  if (x.type == kFloat) return Map(plan, kFloat, {x}, [](double value) { return -value; });
  return MapExact(plan, x.type, x, [](Int128 value) { return -value; });
}

// Also the signs, and the operators on dates.
Result<Term> AddOrSubtract(Call& call) {
  const bool adds = call.name == "+";
  const auto is_of_time = [](const Term& term) { return term.interval || term.type.IsTemporal(); };
  if (call.size() == 2 && std::ranges::any_of(call.arguments, is_of_time))
    return AddOrSubtractTimes(call, adds);
  for (Term& argument : call.arguments) {
    ARROW_ASSIGN_OR_RAISE(argument, Admit(call.plan, argument, 'n', adds ? "\"+\"" : "\"-\""));
  }
  if (call.size() == 1) return adds ? call[0] : Negative(call.plan, call[0]);
  if (!HasFloat(call)) return ExactSum(call.plan, call[0], call[1], adds ? 1 : -1);
  return OnFloats(call.plan, call[0], call[1], false,
                  [adds](double x, double y) { return adds ? x + y : x - y; });
}

Result<Term> Multiply(Call& call) {
  if (HasFloat(call)) return OnFloats(call.plan, call[0], call[1], false, std::multiplies());
  if (call[0].type.scale + call[1].type.scale > kMaxDecimalDigits) {
    return call.source().MistakeAt(
        call.span, "the product would have more than {} decimals; round() a factor", kMaxDecimalDigits);
  }
  return ExactProduct(call.plan, call[0], call[1]);
}

Result<Term> Divide(Call& call) {
  if (HasFloat(call)) return OnFloats(call.plan, call[0], call[1], true, std::divides());
  return ExactQuotient(call.plan, call[0], call[1]);
}

Result<Term> Remainder(Call& call) {
  if (!HasFloat(call)) return ExactRemainder(call.plan, call[0], call[1]);
  return OnFloats(call.plan, call[0], call[1], true, [](double x, double y) { return std::fmod(x, y); });
}

Result<Term> Abs(Call& call) {
  const Term& x = call[0];
  if (x.type == kFloat) return Map(call.plan, kFloat, {x}, [](double value) { return std::abs(value); });
  return MapExact(call.plan, x.type, x, [](Int128 value) {
    const Int128 sign = value >> 127;
    return (value ^ sign) - sign;
  });
}

Result<Term> Sign(Call& call) {
  const auto of = [&]<typename T> {
    return Map(call.plan, kInteger, {call[0]},
               [](T value) { return int64_t{value > 0} - int64_t{value < 0}; });
  };
  return call[0].type == kFloat ? of.operator()<double>() : WithWidth(call[0].type, of);
}

constexpr auto kArithmeticFunctions = std::to_array<Function>({
    {"+,-", "v?v", AddOrSubtract},
    {"*", "nn", Multiply},
    {"/", "nn", Divide},
    {"%,mod", "nn", Remainder},
    {"abs", "n", Abs},
    {"sign", "n", Sign},
});

}  // namespace

std::span<const Function> ArithmeticFunctions() { return kArithmeticFunctions; }

}  // namespace flatbed::expressions
