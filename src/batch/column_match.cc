#include "batch/column_match.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/formatted.h"
#include "base/text.h"
#include "values/names.h"

namespace flatbed {
namespace {

std::string Listed(std::span<const std::string_view> names) {
  constexpr size_t kShown = 12;
  std::string list;
  for (const std::string_view name : names.first(std::min(names.size(), kShown))) {
    list += (list.empty() ? "" : ", ") + Quoted(name);
  }
  return names.size() > kShown ? Formatted("{} and {} more", list, WithCommas(std::ssize(names) - kShown))
                               : list;
}

Status RefuseColumns(ErrorCode code, std::span<const std::string_view> names, std::string_view verdict) {
  const bool is_one = names.size() == 1;
  return Refuse({.code = code,
                 .message = Formatted("the column{} {} {} {}", is_one ? "" : "s", Listed(names),
                                      is_one ? "is" : "are", verdict),
                 .field = std::string(names[0])});
}

// Gives each field that has no column yet the first free one with the same key.
void Pair(std::span<const std::string> names, auto key_of, std::vector<MatchedField>& fields,
          std::vector<bool>& is_taken) {
  std::unordered_map<std::string, size_t> free_columns;
  for (size_t column = 0; column < names.size(); ++column) {
    if (!is_taken[column]) free_columns.emplace(key_of(names[column]), column);
  }
  for (MatchedField& match : fields) {
    if (match.column) continue;
    if (const auto found = free_columns.extract(key_of(match.field.name))) {
      match.column = found.mapped();
      is_taken[found.mapped()] = true;
    }
  }
}

// A blank name becomes column_3, and a repeated one name_2. `known` are taken already.
std::vector<std::string> DistinctNames(std::span<const std::string> names,
                                       const std::vector<bool>& is_skipped,
                                       std::span<const MatchedField> known) {
  // A made-up name must not be one that a later column really has.
  std::unordered_set<std::string> reserved;
  for (const std::string& name : names) reserved.insert(FoldedName(name));
  std::unordered_map<std::string, int> uses;
  for (const MatchedField& match : known) uses[FoldedName(match.field.name)] = 1;

  std::vector<std::string> distinct(names.size());
  for (size_t column = 0; column < names.size(); ++column) {
    if (is_skipped[column]) continue;
    const bool is_blank = Trim(names[column]).empty();
    const std::string stem = is_blank ? Formatted("column_{}", column + 1) : std::string(Trim(names[column]));
    std::string& name = distinct[column] = stem;
    int& count = uses[FoldedName(stem)];
    if (++count > 1 || (is_blank && reserved.contains(name))) {
      count = std::max(count, 2);
      while (name = Formatted("{}_{}", stem, count),
             reserved.contains(FoldedName(name)) || uses.contains(FoldedName(name)))
        ++count;
      reserved.insert(FoldedName(name));
    }
  }
  return distinct;
}

}  // namespace

Field UndeclaredField(std::string name, const Definition& definition) {
  return {.name = std::move(name),
          .century = definition.century,
          .sensitive = definition.openpgp.Decrypts(),
          .number = definition.number,
          .is_inferred = definition.InfersTypes()};
}

std::vector<MatchedField> ByPosition(std::span<const Field> fields) {
  std::vector<MatchedField> matched;
  for (const Field& field : fields) matched.push_back({.field = field, .column = matched.size()});
  return matched;
}

Result<std::vector<MatchedField>> MatchColumns(std::span<const std::string> names,
                                               const Definition& definition) {
  std::vector<MatchedField> fields;
  fields.reserve(definition.fields.size());
  for (const Field& field : definition.fields) fields.push_back({.field = field});
  std::vector<bool> is_taken(names.size());
  Pair(names, [](const std::string& name) { return name; }, fields, is_taken);
  Pair(names, FoldedName, fields, is_taken);
  if (!std::ranges::all_of(fields, [](const MatchedField& match) { return match.column.has_value(); })) {
    Pair(DistinctNames(names, std::vector<bool>(names.size()), {}), FoldedName, fields, is_taken);
  }

  std::unordered_set<std::string> declared;
  std::vector<std::string_view> missing;
  for (const MatchedField& match : fields) {
    declared.insert(FoldedName(match.field.name));
    if (!match.column && !match.field.default_value) missing.push_back(match.field.name);
  }
  std::vector<std::string_view> extra;
  std::vector<std::string_view> repeated;
  for (size_t column = 0; column < names.size(); ++column) {
    if (!is_taken[column])
      (declared.contains(FoldedName(names[column])) ? repeated : extra).push_back(names[column]);
  }

  // What was taken for names may be a row of data.
  const bool hides_names = definition.HasSensitiveField();
  if (!missing.empty()) {
    return RefuseColumns(
        ErrorCode::kMissingColumn, missing,
        extra.empty() || hides_names ? "missing" : "missing; found instead: " + Listed(extra));
  }
  if (!repeated.empty()) return RefuseColumns(ErrorCode::kDuplicateColumn, repeated, "there more than once");
  if (definition.fields.empty() || definition.extra_columns == ExtraColumns::kKeep) {
    std::vector<std::string> distinct = DistinctNames(names, is_taken, fields);
    for (size_t column = 0; column < names.size(); ++column) {
      if (!is_taken[column])
        fields.emplace_back(UndeclaredField(std::move(distinct[column]), definition), column, false);
    }
  } else if (!extra.empty() && definition.extra_columns == ExtraColumns::kReject) {
    return RefuseColumns(ErrorCode::kExtraColumn, extra,
                         "not in the definition; extra_columns: ignore or extra_columns: keep allows that");
  }
  return fields;
}

}  // namespace flatbed
