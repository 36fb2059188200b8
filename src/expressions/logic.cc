#include "expressions/logic.h"

#include <array>
#include <ranges>

#include "expressions/comparison.h"
#include "expressions/conversion.h"
#include "expressions/functions.h"
#include "expressions/text_writer.h"

namespace flatbed::expressions {
namespace {

constexpr Flag Is(State state, State wanted) { return state == wanted ? 1 : 0; }

template <typename T>
std::shared_ptr<T> Computed(Strip& strip, auto f, auto... in) {
  auto values = strip.Allocate<T>(strip.rows);
  Transform(strip.rows, values.get(), f, in...);
  return values;
}

// And if kDecisive is 0, Or if it is 1.
template <Flag kDecisive>
Column Connect(Strip& strip) {
  const auto* a = strip[0].Read<Flag>();
  const auto* b = strip[1].Read<Flag>();
  if (!strip[0].states && !strip[1].states) {
    return {Computed<Flag>(strip, [](Flag x, Flag y) { return kDecisive == 1 ? x | y : x & y; }, a, b)};
  }
  const State* const a_states = Strip::StatesOf(strip[0]);
  const State* const b_states = Strip::StatesOf(strip[1]);
  const auto value_of = [](Flag x, State x_state, Flag y, State y_state) {
    const Flag is_decided = ((x ^ kDecisive ^ 1) & Is(x_state, State::kPresent)) |
                            ((y ^ kDecisive ^ 1) & Is(y_state, State::kPresent));
    return is_decided ^ kDecisive ^ 1;
  };
  const auto state_of = [](Flag value, State x, State y) {
    // A fault outranks a null here, since the value that it stands for might have decided.
    const State unknown =
        std::max(x, y) == State::kNull && std::min(x, y) != State::kPresent ? std::min(x, y) : std::max(x, y);
    return value == kDecisive ? State::kPresent : unknown;
  };
  const auto values = Computed<Flag>(strip, value_of, a, a_states, b, b_states);
  return {values, Computed<State>(strip, state_of, values.get(), a_states, b_states)};
}

template <typename T>
Column ChooseRows(Strip& strip) {
  const State* const condition_states = Strip::StatesOf(strip[0]);
  const auto holds = Computed<Flag>(
      strip, [](Flag flag, State state) { return flag & Is(state, State::kPresent); }, strip[0].Read<Flag>(),
      condition_states);
  const Flag* const flags = holds.get();
  Column column;
  if constexpr (std::is_same_v<T, Text>) {
    const std::array<Texts, 2> choices{strip[2].Read<Text>(), strip[1].Read<Text>()};
    TextWriter out(strip);
    column = out.WriteAll([&](size_t row) { out.Append(choices[flags[row]][row]); });
  } else {
    column.values = Computed<T>(
        strip, [](Flag flag, T then, T otherwise) { return flag != 0 ? then : otherwise; }, flags,
        strip[1].Read<T>(), strip[2].Read<T>());
  }
  if (strip[0].states || strip[1].states || strip[2].states) {
    const auto state_of = [](Flag flag, State condition, State then, State otherwise) {
      const State chosen = flag != 0 ? then : otherwise;
      return IsFault(condition) ? condition : chosen;
    };
    column.states = Computed<State>(strip, state_of, flags, condition_states, Strip::StatesOf(strip[1]),
                                    Strip::StatesOf(strip[2]));
  }
  return column;
}

// The arguments from `first` on are pairs of a test and a result, and then the result if no test holds.
Result<Term> Cases(Call& call, size_t first, auto condition_of) {
  std::vector<Term> results;
  for (size_t i = first + 1; i < call.size(); i += 2) results.push_back(call[i]);
  results.push_back(call.arguments.back());
  ARROW_RETURN_NOT_OK(Unify(call.plan, results));
  Term rest = results.back();
  for (size_t i = results.size() - 1; i-- > 0;) {
    ARROW_ASSIGN_OR_RAISE(const Term condition, condition_of(call[first + 2 * i]));
    rest = Choose(call.plan, condition, results[i], rest);
  }
  return rest;
}

Result<Term> SearchedCase(Call& call) {
  return Cases(call, 0, [&](const Term& test) { return Admit(call.plan, test, 'b', "a condition"); });
}

Result<Term> SimpleCase(Call& call) {
  return Cases(call, 1, [&](const Term& test) { return Equal(call.plan, call[0], test); });
}

Result<Term> FirstPresent(Call& call) {
  ARROW_RETURN_NOT_OK(Unify(call.plan, call.arguments));
  return *std::ranges::fold_right_last(
      call.arguments, [&](const Term& first, const Term& rest) { return Coalesce(call.plan, first, rest); });
}

Result<Term> NullIf(Call& call) {
  ARROW_ASSIGN_OR_RAISE(const Term is_equal, Equal(call.plan, call[0], call[1]));
  return Choose(call.plan, is_equal, call.plan.Null(call[0].type), call[0]);
}

Result<Term> IsTruth(Call& call) {
  const Term test = call.name == "is true" ? call[0] : Not(call.plan, call[0]);
  return Coalesce(call.plan, test, call.plan.Boolean(false));
}

constexpr auto kLogicFunctions = std::to_array<Function>({
    {"and", "bb", [](Call& call) -> Result<Term> { return And(call.plan, call[0], call[1]); }},
    {"or", "bb", [](Call& call) -> Result<Term> { return Or(call.plan, call[0], call[1]); }},
    {"not", "b", [](Call& call) -> Result<Term> { return Not(call.plan, call[0]); }},
    {"is null", "a", [](Call& call) -> Result<Term> { return IsNull(call.plan, call[0]); }},
    {"is true,is false", "b", IsTruth},
    {"case", "aaa*", SearchedCase},
    {"case of", "aaaa*", SimpleCase},
    {"if", "baa", SearchedCase},
    {"coalesce", "a*", FirstPresent},
    {"ifnull", "aa", FirstPresent},
    {"nullif", "aa", NullIf},
});

}  // namespace

std::span<const Function> LogicFunctions() { return kLogicFunctions; }

Term And(Plan& plan, const Term& a, const Term& b) {
  return plan.AddKernel(kBoolean, Operands{a, b}, &Connect<0>);
}
Term Or(Plan& plan, const Term& a, const Term& b) {
  return plan.AddKernel(kBoolean, Operands{a, b}, &Connect<1>);
}

Term Not(Plan& plan, const Term& x) {
  return Map(plan, kBoolean, {x}, [](Flag flag) -> Flag { return flag ^ 1; });
}

Term IsNull(Plan& plan, const Term& x) {
  return plan.AddKernel(kBoolean, Operands{x}, [](Strip& strip) {
    const State* const states = Strip::StatesOf(strip[0]);
    Column column{Computed<Flag>(strip, [](State state) { return Is(state, State::kNull); }, states)};
    if (strip[0].states) {
      column.states = Computed<State>(
          strip, [](State state) { return state == State::kNull ? State::kPresent : state; }, states);
    }
    return column;
  });
}

Term Choose(Plan& plan, const Term& condition, const Term& then, const Term& otherwise) {
  if (then.is_bare_null && otherwise.is_bare_null) return then;
  return WithStorage(then.type, [&]<typename T> {
    return plan.AddKernel(then.type, Operands{condition, then, otherwise}, &ChooseRows<T>);
  });
}

Term Coalesce(Plan& plan, const Term& first, const Term& second) {
  return Choose(plan, IsNull(plan, first), second, first);
}

}  // namespace flatbed::expressions
