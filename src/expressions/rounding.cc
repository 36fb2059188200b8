// round, trunc, floor and ceil.
#include <array>
#include <bit>
#include <cmath>

#include "expressions/exact.h"
#include "expressions/functions.h"

namespace flatbed::expressions {
namespace {

enum class Rounding : uint8_t { kHalfAway, kTowardZero, kDown, kUp };

// Divides by a power of ten. Most values need only a multiplication by its reciprocal.
class Rounder {
 public:
  Rounder(int digits, Rounding rounding) : unit_(PowerOfTen(digits)) {
    const auto bias = [&](Rounding away_from_zero) {
      return rounding == Rounding::kHalfAway ? unit_ / 2 : rounding == away_from_zero ? unit_ - 1 : 0;
    };
    biases_ = {bias(Rounding::kUp), bias(Rounding::kDown)};
    if (digits > kMaxShortDecimalDigits) return;
    shift_ = std::bit_width(static_cast<uint64_t>(unit_)) - 1;
    reciprocal_ = (Int128{1} << (64 + shift_)) / unit_ + 1;
  }

  Int128 operator()(Int128 value) const {
    if (constexpr int64_t kMost = int64_t{1} << 62; reciprocal_ != 0 && value > -kMost && value < kMost) {
      const int64_t sign = static_cast<int64_t>(value) >> 63;
      const uint64_t biased =
          ((static_cast<int64_t>(value) ^ sign) - sign) + static_cast<int64_t>(biases_[-sign]);
      const auto units = static_cast<int64_t>(static_cast<Unsigned>(biased) * reciprocal_ >> 64) >> shift_;
      return (units ^ sign) - sign;
    }
    const auto units =
        static_cast<Int128>((static_cast<Unsigned>(Magnitude(value)) + biases_[value < 0 ? 1 : 0]) / unit_);
    return value < 0 ? -units : units;
  }

 private:
  using Unsigned = unsigned __int128;

  Int128 unit_;
  std::array<Int128, 2> biases_;  // added to the magnitude of a positive and a negative value
  uint64_t reciprocal_ = 0;       // exact for dividends below 2^63
  int shift_ = 0;
};

Term RoundExact(Plan& plan, const Term& x, int places, Rounding rounding) {
  const int dropped = x.type.scale - places;
  if (dropped <= 0) return x;
  const int carry = rounding == Rounding::kTowardZero ? 0 : 1;
  const Type type =
      x.type == kInteger ? kInteger : DecimalOf(WholeDigits(plan, x) + carry, std::max(places, 0));
  if (dropped > kMaxDecimalDigits) return MapExact(plan, type, x, [](Int128 /*value*/) { return Int128{0}; });
  return MapExact(plan, type, x,
                  [units_of = Rounder(dropped, rounding), factor = PowerOfTen(-places)](Int128 value) {
                    return factor == 1 ? units_of(value) : ProductOrTooLarge(units_of(value), factor);
                  });
}

double Whole(double value, Rounding rounding) {
  switch (rounding) {
      // clang-format off
    case Rounding::kHalfAway:   return std::round(value);
    case Rounding::kTowardZero: return std::trunc(value);
    case Rounding::kDown:       return std::floor(value);
    case Rounding::kUp:         return std::ceil(value);
      // clang-format on
  }
  std::unreachable();
}

Term RoundFloat(Plan& plan, const Term& x, int places, Rounding rounding) {
  return MapChecked(plan, kFloat, {x}, [=, unit = std::pow(10.0, std::abs(places))](double value) {
    const double result =
        places < 0 ? Whole(value / unit, rounding) * unit : Whole(value * unit, rounding) / unit;
    if (std::isfinite(result)) return Checked(result);
    // A value too large to be scaled up has no decimals to lose.
    return places < 0 && std::isfinite(value) ? Checked<double>(State::kFloatOverflow) : value;
  });
}

template <Rounding kRounding>
Result<Term> Round(Call& call) {
  constexpr int64_t kMostPlaces = std::numeric_limits<double>::max_exponent10;
  const int places = call.size() > 1 ? std::clamp(call.IntegerAt(1), -kMostPlaces, kMostPlaces) : 0;
  return (call[0].type == kFloat ? RoundFloat : RoundExact)(call.plan, call[0], places, kRounding);
}

constexpr auto kRoundingFunctions = std::to_array<Function>({
    {"round", "n?I", Round<Rounding::kHalfAway>},
    {"trunc", "n?I", Round<Rounding::kTowardZero>},
    {"floor", "n", Round<Rounding::kDown>},
    {"ceil,ceiling", "n", Round<Rounding::kUp>},
});

}  // namespace

std::span<const Function> RoundingFunctions() { return kRoundingFunctions; }

}  // namespace flatbed::expressions
