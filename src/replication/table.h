// One version of a replicated table. Plain data, free to copy.
//
// Its rows travel as columns of strings, spelled as they stand in Replicate's files, so that no value is too
// large or too odd for the journey: `true` and `false`, bytes in upper-case hexadecimal, a blank between date
// and time, an instant in UTC without an offset, and all else as its database spells it (`NaN`, `infinity`).
#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "databases/session.h"
#include "definition/definition.h"

namespace flatbed::replication {

struct Column {
  std::string name;
  int id = 0;  // which stays through a rename, and is never another column's; 0 if only the name is known

  // As in a .dfm file. A NUMERIC of precision 0 has any digits.
  std::string type;
  int length = 0;
  int precision = 0;
  int scale = 0;
  int key_position = 0;  // from 1

  std::string sql_type;             // in PostgreSQL, if it came from there
  std::optional<std::string> fill;  // the value in rows that are older than the column, unless that is null

  bool operator==(const Column&) const = default;
};

struct Table {
  TableName name;  // in the source
  int64_t version = 1;
  std::vector<Column> columns;
  // Its rows have changed unseen. They will all come again, after a kTruncate in a Table without this mark,
  // so a copy has no use for changes until then.
  bool awaits_reload = false;

  // Without one, an update or delete gives the whole old row, and stands for one row that equals it.
  bool has_key() const;
  // Each a string, as its rows are.
  std::vector<Field> Fields() const;
  std::shared_ptr<arrow::Schema> Schema() const;
};

// A stored format. Reading throws nlohmann::json::exception.
void to_json(nlohmann::json& json, const Table& table);
void from_json(const nlohmann::json& json, Table& table);

}  // namespace flatbed::replication
