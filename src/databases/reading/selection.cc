#include "databases/reading/selection.h"

#include <algorithm>

#include "base/text.h"
#include "values/names.h"

namespace flatbed {

Result<SqlSelection> SqlSelection::Of(const Definition& definition) {
  if (!definition.tables.empty())
    return Mistake("{}: this takes one table; name it with table", definition.PlaceOf("tables"));
  if (!definition.table.empty()) {
    ARROW_ASSIGN_OR_RAISE(TableName table, TableName::Parse(definition.table));
    if (table.schema.empty()) table.schema = definition.schema;
    return SqlSelection{.table = std::move(table)};
  }
  std::string query = definition.query.substr(0, definition.query.find_last_not_of("; \t\r\n") + 1);
  if (query.empty())
    return Mistake("state what to read from the database: a table, a query or tables, as in --in table=pay");
  if (query.contains('\0')) return Mistake("{}: a query cannot hold a NUL", definition.PlaceOf("query"));
  return SqlSelection{.query = std::move(query)};
}

ColumnUse ColumnUse::Of(const std::string& name, const Definition& definition, const SourceUse& use) {
  const std::string folded = FoldedName(name);
  const auto field = std::ranges::find(definition.fields, folded, [](const Field& each) {
    return FoldedName(each.path.empty() ? each.name : each.path);
  });
  if (field == definition.fields.end()) {
    return {.is_read = definition.fields.empty() || definition.extra_columns == ExtraColumns::kKeep,
            .needs_type = use.computed_with.contains(folded)};
  }
  return {.declared = field->declared_type,
          .needs_type = !field->declared_type && (use.computed_with.contains(FoldedName(field->name)) ||
                                                  field->checks.min || field->checks.max)};
}

std::optional<size_t> ColumnOf(const std::optional<LowerBound>& bound, std::span<const std::string> names) {
  if (!bound) return std::nullopt;
  const std::string folded = FoldedName(bound->column);
  if (std::ranges::count(names, folded, FoldedName) != 1) return std::nullopt;
  return std::ranges::find(names, folded, FoldedName) - names.begin();
}

Status NoSuchTable(const TableName& table, std::span<const ListedTable> tables) {
  const std::string shown = Quoted(table.Text());
  if (tables.empty()) return Mistake("there is no table {}: the database has none", shown);
  std::vector<std::string> names;
  for (const ListedTable& each : tables) names.push_back(each.name.Text());
  for (const ListedTable& each : tables) {
    if (each.is_in_default_schema) names.push_back(TableName{.name = each.name.name}.Text());
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  return Mistake("there is no table {}; did you mean {}?", shown, Quoted(Nearest(table.Text(), candidates)));
}

}  // namespace flatbed
