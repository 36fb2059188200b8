#include "databases/target/receipts.h"

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed {
namespace {

constexpr int64_t kVersion = 1;

Status CheckVersion(const SqlValue& version) {
  if (IntegerOf(version) <= kVersion) return Status::OK();
  return Status::IOError(kReceiptsTable, " has receipts of version ", IntegerOf(version),
                         ", and this Flatbed reads up to ", kVersion, "; use a newer one");
}

}  // namespace

Result<SqlRows> TableReceipts::Run(const std::string& sql, std::vector<SqlValue> values) {
  values.emplace(values.begin(), dialect_.table().name);
  return dialect_.Query(sql, values);
}

Result<TableReceipts::Latest> TableReceipts::Last() {
  ARROW_ASSIGN_OR_RAISE(const bool are_kept, dialect_.HasReceiptsTable());
  return are_kept ? QueryLast() : Latest();
}

Result<TableReceipts::Latest> TableReceipts::QueryLast() {
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, Run("SELECT number, table_identity, version FROM " + sql_name_ +
                                                " WHERE table_name = $1 ORDER BY number DESC LIMIT 1"));
  if (rows.empty()) return std::nullopt;
  ARROW_RETURN_NOT_OK(CheckVersion(rows[0][2]));
  return std::pair(IntegerOf(rows[0][0]), rows[0][1].value_or(""));
}

Result<TableReceipts::Standing> TableReceipts::Check() {
  ARROW_ASSIGN_OR_RAISE(const auto last, Last());
  if (!last) return Standing::kNone;
  ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect_.Identify());
  if (identity.empty()) return Standing::kVoid;
  if (identity == last->second) return Standing::kCurrent;
  // One that has rows may have been restored alone, or rebuilt, and loading all again would double them.
  ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows(dialect_));
  ARROW_ASSIGN_OR_RAISE(const bool was_dropped, dialect_.WasDropped(last->second));
  return was_dropped && !has_rows ? Standing::kVoid : Standing::kRemade;
}

Status TableReceipts::Read(int64_t first, int64_t last, const LoadTarget::TakeReceipt& take) {
  constexpr size_t kPageRows = 256;
  ARROW_ASSIGN_OR_RAISE(const Standing standing, Check());
  if (standing == Standing::kNone || standing == Standing::kVoid) return Status::OK();
  const std::string query = Formatted(
      "SELECT number, version, receipt FROM {} WHERE table_name = $1 AND number BETWEEN $2 AND $3 "
      "ORDER BY number LIMIT {}",
      sql_name_, kPageRows);
  for (;;) {
    ARROW_ASSIGN_OR_RAISE(const SqlRows page, Run(query, {std::to_string(first), std::to_string(last)}));
    for (const auto& row : page) {
      ARROW_RETURN_NOT_OK(CheckVersion(row[1]));
      ARROW_RETURN_NOT_OK(take(IntegerOf(row[0]), row[2].value_or("")));
    }
    if (page.size() < kPageRows) return Status::OK();
    first = IntegerOf(page.back()[0]) + 1;
  }
}

Status TableReceipts::Add(std::string_view receipt, const std::string& mark, int64_t rows) {
  ARROW_ASSIGN_OR_RAISE(const bool are_kept, dialect_.HasReceiptsTable());
  if (!are_kept) {
    ARROW_RETURN_NOT_OK(CreateShared(
        dialect_, "CREATE TABLE IF NOT EXISTS " + sql_name_ +
                      " (table_name text NOT NULL, number bigint NOT NULL, version integer NOT NULL, "
                      "table_identity text NOT NULL, row_mark text NOT NULL, row_count bigint NOT NULL, "
                      "receipt text NOT NULL, PRIMARY KEY (table_name, number))"));
  }
  ARROW_RETURN_NOT_OK(dialect_.MakeIdentifiable());
  ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect_.Identify());
  ARROW_ASSIGN_OR_RAISE(const auto last, QueryLast());
  return Run("INSERT INTO " + sql_name_ +
                 " (table_name, number, version, table_identity, row_mark, row_count, receipt) "
                 "VALUES ($1, $2, $3, $4, $5, $6, $7)",
             {std::to_string(last ? last->first + 1 : 1), std::to_string(kVersion), identity, mark,
              std::to_string(rows), std::string(receipt)})
      .status();
}

Status TableReceipts::DeleteRowsOf(int64_t number) {
  const std::string which = " WHERE table_name = $1 AND number = $2";
  ARROW_ASSIGN_OR_RAISE(const SqlRows found, Run("SELECT row_mark, row_count FROM " + sql_name_ + which,
                                                 {std::to_string(number)}));
  if (!found.empty()) {
    const std::string mark = found[0][0].value_or("");
    const int64_t rows = IntegerOf(found[0][1]);
    int64_t deleted = 0;
    if (rows > 0 && !mark.empty()) {
      ARROW_ASSIGN_OR_RAISE(deleted, dialect_.DeleteMarked(mark));
    }
    if (deleted == rows)
      return Run("UPDATE " + sql_name_ + " SET row_count = 0" + which, {std::to_string(number)}).status();
  }
  return Refuse({ErrorCode::kChangedFile,
                 Formatted("the rows of its earlier load can no longer be told from the others in {}, as "
                           "after an update or a restore; delete them, and deliver the file under a new name",
                           Printable(dialect_.table().name))});
}

Result<std::string> TableReceipts::FindUnderFormerName() {
  ARROW_ASSIGN_OR_RAISE(const bool are_kept, dialect_.HasReceiptsTable());
  if (!are_kept) return "";
  ARROW_ASSIGN_OR_RAISE(const auto last, QueryLast());
  return last ? std::string() : dialect_.FormerName();
}

Status TableReceipts::TakeFrom(const std::string& former_name) {
  return Run("UPDATE " + sql_name_ + " SET table_name = $1 WHERE table_name = $2", {former_name}).status();
}

Status TableReceipts::Forget() {
  ARROW_ASSIGN_OR_RAISE(const auto last, Last());
  return last ? Run("DELETE FROM " + sql_name_ + " WHERE table_name = $1").status() : Status::OK();
}

Status TableReceipts::Doubt() {
  ARROW_ASSIGN_OR_RAISE(const auto last, Last());
  if (!last) return Status::OK();
  return Run("UPDATE " + sql_name_ + " SET table_identity = '' WHERE table_name = $1 AND number = $2",
             {std::to_string(last->first)})
      .status();
}

}  // namespace flatbed
