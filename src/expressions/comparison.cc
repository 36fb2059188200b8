#include "expressions/comparison.h"

#include <array>
#include <bit>

#include "expressions/conversion.h"
#include "expressions/functions.h"
#include "expressions/logic.h"
#include "expressions/loops.h"
#include "expressions/short_texts.h"

namespace flatbed::expressions {
namespace {

template <typename T>
bool Precedes(T a, T b) {
  if constexpr (std::is_same_v<T, Text>) {
    // The first eight bytes nearly always decide.
    const uint64_t x = std::byteswap(LoadWord(a.data(), std::min<size_t>(a.size(), 8)));
    const uint64_t y = std::byteswap(LoadWord(b.data(), std::min<size_t>(b.size(), 8)));
    return x != y ? x < y : a < b;
  } else if constexpr (std::is_same_v<T, double>) {
    return (static_cast<int>(!(a >= b)) & static_cast<int>(!std::isnan(a))) != 0;
  } else {
    return a < b;
  }
}

Result<Term> Less(Plan& plan, Term a, Term b, bool is_reversed) {
  ARROW_RETURN_NOT_OK(MakeComparable(plan, a, b));
  if (is_reversed) std::swap(a, b);
  return WithStorage(a.type, [&]<typename T> {
    return Map(plan, kBoolean, {a, b}, [](T x, T y) { return Precedes(x, y); });
  });
}

Result<Term> Negated(Plan& plan, const Result<Term>& test) { return test.ok() ? Not(plan, *test) : test; }

Result<Term> Between(Call& call) {
  ARROW_ASSIGN_OR_RAISE(const Term is_below, Less(call.plan, call[0], call[1], false));
  ARROW_ASSIGN_OR_RAISE(const Term is_above, Less(call.plan, call[0], call[2], true));
  return Not(call.plan, Or(call.plan, is_below, is_above));
}

Result<Term> IsDistinct(Call& call) {
  Plan& plan = call.plan;
  ARROW_ASSIGN_OR_RAISE(const Term is_equal, Equal(plan, call[0], call[1]));
  return Not(plan, Coalesce(plan, is_equal, And(plan, IsNull(plan, call[0]), IsNull(plan, call[1]))));
}

// Nulls are passed over.
Result<Term> Extreme(Call& call) {
  Plan& plan = call.plan;
  ARROW_RETURN_NOT_OK(Unify(plan, call.arguments));
  Term best = call[0];
  for (const Term& rival : std::span(call.arguments).subspan(1)) {
    ARROW_ASSIGN_OR_RAISE(const Term is_better, Less(plan, rival, best, call.name == "greatest"));
    best = Choose(plan, Or(plan, IsNull(plan, best), is_better), rival, best);
  }
  return best;
}

constexpr auto kComparisonFunctions = std::to_array<Function>({
    {"=,==", "aa", [](Call& call) { return Equal(call.plan, call[0], call[1]); }},
    {"<>,!=", "aa", [](Call& call) { return Negated(call.plan, Equal(call.plan, call[0], call[1])); }},
    {"<,>", "aa", [](Call& call) { return Less(call.plan, call[0], call[1], call.name == ">"); }},
    {">=,<=", "aa",
     [](Call& call) { return Negated(call.plan, Less(call.plan, call[0], call[1], call.name == "<=")); }},
    {"between", "aaa", Between},
    {"is distinct from", "aa", IsDistinct},
    {"least,greatest", "a*", Extreme},
});

}  // namespace

std::span<const Function> ComparisonFunctions() { return kComparisonFunctions; }

Result<Term> Equal(Plan& plan, Term a, Term b) {
  ARROW_RETURN_NOT_OK(MakeComparable(plan, a, b));
  if (plan.ValueOf(a) != nullptr) std::swap(a, b);
  if (const auto quick = MatchShortTexts(plan, a, Extent::kWhole, {&b, 1})) return *quick;
  return WithStorage(a.type, [&]<typename T> {
    return Map(plan, kBoolean, {a, b}, [](T x, T y) { return AreSame(x, y); });
  });
}

}  // namespace flatbed::expressions
