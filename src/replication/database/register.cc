#include "replication/database/register.h"

namespace flatbed::replication {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kColumns =
    "feed, source, source_table, copy, copy_identity, version, progress, format";

}  // namespace

Result<std::vector<Registered>> Register::Read() {
  std::vector<Registered> all;
  ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect_.Identify());
  if (identity.empty()) return all;
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows,
                        dialect_.Query(Formatted("SELECT {} FROM {}", kColumns, dialect_.table().Sql())));
  for (const auto& row : rows) {
    if (IntegerOf(row[7]) > kFormat)
      return Mistake("a later Flatbed has written {}; upgrade", kReplicasTable);
    const auto text = [&](size_t column) { return row[column].value_or(""); };
    all.emplace_back(text(0), text(1), text(2), text(3), text(4), text(5), text(6));
  }
  return all;
}

Status Register::Create() {
  ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect_.Identify());
  if (!identity.empty()) return Status::OK();
  std::vector<TableColumn> columns;
  for (const auto name : std::views::split(kColumns, std::string_view(", ")))
    columns.push_back({.name = std::string(std::string_view(name)), .sql_type = "text", .is_required = true});
  columns.back().sql_type = "integer";
  const std::vector<std::string> key = {"feed", "source", "source_table"};
  ARROW_ASSIGN_OR_RAISE(const auto failure, Attempt(dialect_, [&] {
                          return dialect_.Create(columns, key, /*may_wait=*/false).status();
                        }));
  if (!failure) return Status::OK();
  // Another feed may have been quicker.
  ARROW_ASSIGN_OR_RAISE(const std::string since, dialect_.Identify());
  return since.empty() ? *failure : Status::OK();
}

Status Register::Put(const Registered& row) {
  return dialect_
      .Query(Formatted(R"(
        INSERT INTO {} ({}) VALUES ($1, $2, $3, $4, $5, $6, $7, {}) ON CONFLICT (feed, source, source_table)
        DO UPDATE SET copy = $4, copy_identity = $5, version = $6, progress = $7, format = excluded.format)",
                       dialect_.table().Sql(), kColumns, kFormat),
             {row.feed, row.source, row.source_table, row.copy, row.copy_identity, row.version, row.progress})
      .status();
}

Status Register::Remove(const Registered& row) {
  return dialect_
      .Query(Formatted("DELETE FROM {} WHERE feed = $1 AND source = $2 AND source_table = $3",
                       dialect_.table().Sql()),
             {row.feed, row.source, row.source_table})
      .status();
}

}  // namespace flatbed::replication
