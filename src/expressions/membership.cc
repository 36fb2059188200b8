// Finding a value among many: `in` and lookup().
#include <algorithm>
#include <array>

#include "expressions/arrow_columns.h"
#include "expressions/cast.h"
#include "expressions/conversion.h"
#include "expressions/functions.h"
#include "expressions/key_index.h"
#include "expressions/logic.h"
#include "expressions/short_texts.h"
#include "expressions/text_writer.h"

namespace flatbed::expressions {
namespace {

// Up to this many, comparing with each is quicker than hashing.
constexpr size_t kFewNumbers = 32;

Term IsAmongFew(Plan& plan, const Term& x, std::span<const int64_t> keys) {
  std::array<int64_t, 4> four;
  for (size_t i = 0; i < four.size(); ++i) four[i] = keys[std::min(i, keys.size() - 1)];
  const Term found = Map(plan, kBoolean, {x}, [four](int64_t value) {
    Flag any = 0;
    for (const int64_t key : four) any |= value == key ? 1 : 0;
    return any;
  });
  return keys.size() <= four.size() ? found : Or(plan, found, IsAmongFew(plan, x, keys.subspan(four.size())));
}

// The constants have the type of `x`, and there is at least one.
template <typename T>
Term IsAmong(Plan& plan, const Term& x, std::span<const Term> constants) {
  const auto texts = std::make_shared<std::vector<OwnedText>>();
  texts->reserve(std::is_same_v<T, Text> ? constants.size() : 0);
  std::vector<T> keys;
  for (const Term& constant : constants) {
    keys.push_back(*plan.Known<T>(constant));
    if constexpr (std::is_same_v<T, Text>) keys.back() = texts->emplace_back(keys.back()).text();
  }

  if constexpr (std::is_same_v<T, int64_t>) {
    if (keys.size() <= kFewNumbers) return IsAmongFew(plan, x, keys);
  } else if constexpr (std::is_same_v<T, Text>) {
    if (const auto found = MatchShortTexts(plan, x, Extent::kWhole, constants)) return *found;
  }
  return Map(plan, kBoolean, {x},
             [texts, index = std::make_shared<const KeyIndex<T>>(std::move(keys))](T value) {
               return index->Find(value) != KeyIndex<T>::kAbsent;
             });
}

Result<Term> In(Call& call) {
  Plan& plan = call.plan;
  Term x = call[0];
  const auto is_float = [](const Term& term) { return term.type.kind == Kind::kFloat; };
  if (x.type.IsNumber() && std::ranges::any_of(call.arguments, is_float)) x = Convert(plan, x, kFloat);

  std::vector<Term> constants;
  std::optional<Term> found;
  const auto add = [&](const Term& test) { found = found ? Or(plan, *found, test) : test; };
  for (Term item : std::span(call.arguments).subspan(1)) {
    if (x.type.IsTemporal() && plan.KnownText(item)) {
      ARROW_ASSIGN_OR_RAISE(item, ReadLiteral(plan, item, x.type));
    }
    if (const auto constant = ConstantAs(plan, item, x.type)) {
      constants.push_back(*constant);
    } else {
      ARROW_ASSIGN_OR_RAISE(const Term is_equal, Equal(plan, x, item));
      add(is_equal);
    }
  }
  if (!constants.empty())
    add(WithStorage(x.type, [&]<typename T> { return IsAmong<T>(plan, x, constants); }));
  return *found;
}

// A lookup table, as columns of all its rows.
struct Table {
  LookupTable arrays;
  Column keys;
  Column values;
};

// The row of the table that has each key, or null.
template <typename T>
Term RowOf(Plan& plan, const Term& key, const std::shared_ptr<const Table>& table) {
  std::vector<T> keys(table->arrays.keys->length);
  for (size_t row = 0; row < keys.size(); ++row) keys[row] = table->keys.Read<T>()[row];
  const auto index = std::make_shared<const KeyIndex<T>>(std::move(keys));
  return MapChecked(plan, kInteger, {key}, [table, index](T value) -> Checked<int64_t> {
    const uint32_t row = index->Find(value);
    if (row == KeyIndex<T>::kAbsent || table->values.StateAt(row) == State::kNull) return State::kNull;
    return int64_t{row};
  });
}

template <typename T>
Term ValueAt(Plan& plan, const Term& row, const Type& type, const std::shared_ptr<const Table>& table) {
  return plan.AddKernel(type, Operands{row}, [table](Strip& strip) {
    const auto values = table->values.Read<T>();
    if constexpr (std::is_same_v<T, Text>) {
      return WriteRows(strip, [values](TextWriter& out, int64_t at) { out.Append(values[at]); });
    } else {
      return MapPresentRows(strip, [values](int64_t at) { return Checked(values[at]); });
    }
  });
}

Result<Term> Lookup(Call& call) {
  const Term& key = call[0];
  if (!call.scope.load_table) return call.source().MistakeAt(call.span, "no table can be looked up here");
  Result<LookupTable> loaded = call.scope.load_table({.table = call.TextAt(1),
                                                      .key_column = call.TextAt(2),
                                                      .key_type = key.type,
                                                      .value_column = call.TextAt(3)});
  ARROW_RETURN_NOT_OK(call.source().Mark(call.span, loaded.status()));
  ARROW_ASSIGN_OR_RAISE(const Type type, TypeOf(*loaded->values->type));

  Strip whole;
  whole.rows = loaded->keys->length;
  if (whole.rows == 0) return call.plan.Null(type);
  const auto table = std::make_shared<const Table>(*loaded, ViewOf(*loaded->keys, key.type, 0, whole),
                                                   ViewOf(*loaded->values, type, 0, whole));
  const Term row = WithStorage(key.type, [&]<typename T> { return RowOf<T>(call.plan, key, table); });
  return WithStorage(type, [&]<typename T> { return ValueAt<T>(call.plan, row, type, table); });
}

constexpr auto kMembershipFunctions = std::to_array<Function>({
    {"in", "aa*", In},
    {"lookup", "aSSS", Lookup},
});

}  // namespace

std::span<const Function> MembershipFunctions() { return kMembershipFunctions; }

}  // namespace flatbed::expressions
