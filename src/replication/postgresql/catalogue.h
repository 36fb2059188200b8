// Asks a PostgreSQL database about the tables that are replicated. One thread uses it at a time.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "databases/postgresql/postgresql_session.h"
#include "replication/postgresql/anatomy.h"
#include "replication/table.h"

namespace flatbed::replication {

struct Inspection {
  Anatomy anatomy;
  std::string objection;           // why the table cannot be published, and what to do; empty if it can
  std::vector<uint32_t> attached;  // partitions that were tables of their own, and may have brought rows
};

inline bool StreamsGeneratedColumns(const postgresql::PostgresqlSession& session) {
  return PQserverVersion(session.handle()) >= 18'00'00;
}

// One for each name, or nothing where there is no such table. In a snapshot, it gives the snapshot's anatomy.
Result<std::vector<std::optional<Inspection>>> Inspect(postgresql::PostgresqlSession& session,
                                                       std::span<const TableName> tables,
                                                       const std::string& publication);

class TypeNames {
 public:
  explicit TypeNames(Session& session) : session_(session) {}

  // A column that has only its type, with a domain resolved. A type that is gone is text.
  Result<Column> ColumnOf(uint32_t type, int32_t modifier);

 private:
  Session& session_;
  std::map<std::pair<uint32_t, int32_t>, Column> known_;
};

}  // namespace flatbed::replication
