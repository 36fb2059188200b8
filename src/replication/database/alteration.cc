#include "replication/database/alteration.h"

#include <map>
#include <ranges>

#include "base/text.h"
#include "replication/database/copy_columns.h"

namespace flatbed::replication {
namespace {

// What `column` is in the other version, or null.
const Column* Counterpart(const Column& column, const Table& other) {
  const auto found = std::ranges::find_if(other.columns, [&](const Column& each) {
    return column.id != 0 && each.id != 0 ? each.id == column.id : each.name == column.name;
  });
  return found != other.columns.end() ? &*found : nullptr;
}

std::vector<std::string> KeyOf(const Table& table) {
  std::multimap<int, std::string> key;
  for (const Column& column : table.columns) {
    if (column.key_position > 0) key.emplace(column.key_position, column.name);
  }
  return key | std::views::values | std::ranges::to<std::vector>();
}

bool HasSameKey(const Table& old, const Table& table) {
  const auto stays = [](const Table& from, const Table& to) {
    return std::ranges::all_of(from.columns, [&](const Column& column) {
      const Column* const other = Counterpart(column, to);
      return column.key_position == 0 || (other != nullptr && other->key_position > 0);
    });
  };
  return stays(old, table) && stays(table, old);
}

// PostgreSQL's own changes of type come with a reload unless they keep all values. Those in Replicate's files
// do not.
bool MayRound(const Column& old, const Column& now) {
  const auto is_exact = [](const Column& column) {
    return column.type.contains("INT") || column.type == "NUMERIC";
  };
  if (!now.sql_type.empty() || now.type.contains("STRING") || now.type.contains("CLOB")) return false;
  if (now.type == "NUMERIC" && now.precision == 0) return !is_exact(old);
  if (old.type == "NUMERIC" && old.precision == 0) return true;
  return now.scale < old.scale || !(now.type == old.type || (is_exact(old) && is_exact(now)));
}

class Alteration {
 public:
  Alteration(Dialect& dialect, const Table& old, const Table& table, bool is_empty)
      : dialect_(dialect), old_(old), table_(table), is_empty_(is_empty) {}

  Result<std::vector<size_t>> Make() {
    ARROW_RETURN_NOT_OK(Describe());
    if (!is_empty_) ARROW_RETURN_NOT_OK(CheckNothingMayBeRenamed());
    // Through spare names, since names can be swapped, and the last column cannot be dropped.
    for (const auto& [index, column] : std::views::enumerate(old_.columns)) {
      const Column* const now = Counterpart(column, table_);
      if (Has(column.name) && (now == nullptr || now->name != column.name)) {
        const std::string spare = Formatted("flatbed_former_{}", index);
        ARROW_RETURN_NOT_OK(Rename(column.name, spare));
        moved_.emplace_back(spare, now);
      }
    }
    for (const auto& [spare, now] : moved_) {
      if (now != nullptr) ARROW_RETURN_NOT_OK(Rename(spare, now->name));
    }
    ARROW_RETURN_NOT_OK(Describe());
    ARROW_ASSIGN_OR_RAISE(std::vector<size_t> added, AddAndRetype());
    for (const auto& [spare, now] : moved_) {
      if (now == nullptr) ARROW_RETURN_NOT_OK(Alter("DROP COLUMN " + QuotedName(spare)));
    }
    return added;
  }

 private:
  Status Describe() {
    ARROW_ASSIGN_OR_RAISE(const auto shape, dialect_.Describe());
    shape_ = shape.value_or(TableShape{});
    return Status::OK();
  }

  bool Has(const std::string& name) const {
    return std::ranges::contains(shape_.columns, name, &TableColumn::name);
  }

  Status Alter(const std::string& how) {
    return dialect_.Query(Formatted("ALTER TABLE {} {}", dialect_.table().Sql(), how)).status();
  }

  Status Rename(const std::string& from, const std::string& to) {
    return Alter(Formatted("RENAME COLUMN {} TO {}", QuotedName(from), QuotedName(to)));
  }

  // Replicate's own files do not tell a rename from a drop and an addition.
  Status CheckNothingMayBeRenamed() const {
    const auto gone = std::ranges::find_if(old_.columns, [&](const Column& each) {
      return Counterpart(each, table_) == nullptr && Has(each.name);
    });
    const auto come = std::ranges::find_if(table_.columns, [&](const Column& each) {
      return each.id == 0 && Counterpart(each, old_) == nullptr && !Has(each.name);
    });
    if (gone == old_.columns.end() || come == table_.columns.end()) return Status::OK();
    return Refuse(
        {ErrorCode::kSchemaMismatch,
         Formatted("the column {} has gone and {} has come; if it was renamed, rename it in the copy, and "
                   "otherwise drop it there",
                   Quoted(gone->name), Quoted(come->name))});
  }

  Result<std::vector<size_t>> AddAndRetype() {
    std::vector<size_t> added;
    for (const auto& [index, column] : std::views::enumerate(table_.columns)) {
      const Column* const was = Counterpart(column, old_);
      if (was != nullptr && *was == column) continue;
      ARROW_ASSIGN_OR_RAISE(const TableColumn wanted, DeclarationOf(dialect_, column));
      if (!Has(column.name)) {
        ARROW_RETURN_NOT_OK(Alter("ADD COLUMN " + Declaration(wanted)));
        added.push_back(index);
      } else if (was != nullptr) {
        ARROW_ASSIGN_OR_RAISE(const TableColumn former, DeclarationOf(dialect_, *was));
        const bool is_done =
            std::ranges::find(shape_.columns, column.name, &TableColumn::name)->sql_type == wanted.sql_type;
        if (is_done || former.sql_type == wanted.sql_type) continue;
        if (!is_empty_ && MayRound(*was, column)) {
          return Refuse(
              {.code = ErrorCode::kPrecisionLoss,
               .message = Formatted("its new type could change its values; convert it to {} in the copy",
                                    wanted.sql_type),
               .field = column.name});
        }
        ARROW_RETURN_NOT_OK(
            At("changing the type of " + Quoted(column.name), dialect_.Retype(wanted, is_empty_)));
      }
    }
    return added;
  }

  Dialect& dialect_;
  const Table& old_;
  const Table& table_;
  bool is_empty_;
  TableShape shape_;
  std::vector<std::pair<std::string, const Column*>> moved_;
};

}  // namespace

Result<std::string> CreateCopy(Dialect& dialect, const Table& table, bool may_key_wait) {
  std::vector<TableColumn> columns;
  for (const Column& column : table.columns) {
    ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), DeclarationOf(dialect, column));
  }
  return dialect.Create(columns, KeyOf(table), may_key_wait);
}

Result<std::vector<size_t>> AlterCopy(Dialect& dialect, const Table& old, const Table& table, bool is_empty) {
  if (HasSameKey(old, table)) return Alteration(dialect, old, table, is_empty).Make();
  if (!is_empty)
    return Refuse({ErrorCode::kSchemaMismatch, "the table has another key now; run --afresh loads it again"});
  ARROW_RETURN_NOT_OK(dialect.Query("DROP TABLE " + dialect.table().Sql()));
  ARROW_RETURN_NOT_OK(CreateCopy(dialect, table, /*may_key_wait=*/false));
  return std::vector<size_t>();
}

}  // namespace flatbed::replication
