// What a job asks of a database, in the terms that all databases share.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "databases/database_reader.h"

namespace flatbed {

// A table or a query.
struct SqlSelection {
  std::optional<TableName> table;
  std::string query;  // without a final semicolon

  static Result<SqlSelection> Of(const Definition& definition);
  std::string Sql() const { return table ? "SELECT * FROM " + table->Sql() : query; }
};

// What the job makes of one column.
struct ColumnUse {
  bool is_read = true;
  std::optional<Type> declared;
  bool needs_type = false;  // it is computed with, and the definition gives it none

  static ColumnUse Of(const std::string& name, const Definition& definition, const SourceUse& use);
};

// Nothing unless exactly one of the columns has the bound's name.
std::optional<size_t> ColumnOf(const std::optional<LowerBound>& bound, std::span<const std::string> names);

// A mistake that suggests the nearest name.
Status NoSuchTable(const TableName& table, std::span<const ListedTable> tables);

}  // namespace flatbed
