#include "replication/table.h"

#include "replication/optional_json.h"

namespace flatbed::replication {

// NOLINTNEXTLINE: the library's macro
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, name, id, type, length, precision, scale, key_position, sql_type,
                                   fill)

bool Table::has_key() const { return std::ranges::any_of(columns, &Column::key_position); }

std::vector<Field> Table::Fields() const {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) fields.push_back({.name = column.name, .declared_type = Type{}});
  return fields;
}

std::shared_ptr<arrow::Schema> Table::Schema() const {
  arrow::FieldVector fields;
  for (const Column& column : columns) fields.push_back(arrow::field(column.name, arrow::utf8()));
  return arrow::schema(std::move(fields));
}

void to_json(nlohmann::json& json, const Table& table) {
  json = {{"schema", table.name.schema},
          {"name", table.name.name},
          {"version", table.version},
          {"columns", table.columns},
          {"awaits_reload", table.awaits_reload}};
}

void from_json(const nlohmann::json& json, Table& table) {
  json.at("schema").get_to(table.name.schema);
  json.at("name").get_to(table.name.name);
  json.at("version").get_to(table.version);
  json.at("columns").get_to(table.columns);
  json.at("awaits_reload").get_to(table.awaits_reload);
}

}  // namespace flatbed::replication
