#include "databases/sqlite/target/sqlite_dialect.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <sstream>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/sqlite/target/affinity.h"
#include "databases/sqlite/target/file_locks.h"
#include "databases/sqlite/target/sqlite_rows.h"
#include "databases/sqlite/target/sqlite_schema.h"
#include "definition/confinement.h"
#include "stores/local/temporary_file.h"

namespace flatbed::sqlite {
namespace {

constexpr std::string_view kWitnessPrefix = "flatbed_witness_";
constexpr const char* kBrokenForeignKey = "FOREIGN KEY constraint failed";

// A collation for decimals that are kept as text. Other text comes first.
int CompareDecimals(void* /*unused*/, int left_size, const void* left, int right_size, const void* right) {
  const std::array texts = {std::string_view(static_cast<const char*>(left), left_size),
                            std::string_view(static_cast<const char*>(right), right_size)};
  int scale = 0;
  for (const std::string_view text : texts) {
    if (text.contains('.')) scale = std::max<int>(scale, text.size() - text.find('.') - 1);
  }
  const auto value_of = [&](std::string_view text) {
    return ParseDecimal(text, kMaxDecimalDigits, std::min(scale, kMaxDecimalDigits))
        .value_or(-PowerOfTen(kMaxDecimalDigits));
  };
  const auto order = value_of(texts[0]) <=> value_of(texts[1]);
  return order < 0 ? -1 : order > 0 ? 1 : 0;
}

class SqliteDialect final : public Dialect {
 public:
  using Link = std::shared_ptr<std::unique_ptr<SqliteSession>>;  // which stays empty until it is needed

  SqliteDialect(std::string path, const TableName& table, Link link)
      : path_(std::move(path)),
        table_{.schema = "main",
               .name = table.schema.empty() || table.schema == "main" ? table.name
                                                                      : table.schema + "." + table.name},
        link_(std::move(link)) {}

  static Result<std::unique_ptr<Dialect>> Open(std::string path, const TableName& table, Link link) {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));  // its lock comes before any session
    auto dialect = std::make_unique<SqliteDialect>(std::move(path), table, std::move(link));
    ARROW_RETURN_NOT_OK(dialect->AdoptSpelling());
    return dialect;
  }

  // Names match in any letter case, and receipts go by the table's own.
  Status AdoptSpelling() {
    ARROW_ASSIGN_OR_RAISE(
        const SqlRows rows,
        Query("SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name = $1 COLLATE NOCASE",
              {table_.name}));
    if (!rows.empty()) table_.name = rows[0][0].value_or("");
    return Status::OK();
  }

  const TableName& table() const override { return table_; }
  Result<std::unique_ptr<Dialect>> Beside(const TableName& table) override {
    return Open(path_, table, link_);
  }

  // A file that is not there has no rows.
  Result<SqlRows> Query(const std::string& sql, const std::vector<SqlValue>& values = {}) override {
    std::error_code error;
    if (!session_ && !std::filesystem::exists(path_, error) && !error) return SqlRows();
    ARROW_RETURN_NOT_OK(Connect(SqliteSession::Intent::kWrite));
    return session_->Run(sql, values);
  }

  Result<int64_t> Change(const std::string& sql) override {
    ARROW_ASSIGN_OR_RAISE(const Statement statement, session_->Prepare(sql));
    const int outcome = sqlite3_step(statement.get());
    if (outcome == SQLITE_CONSTRAINT || outcome == SQLITE_MISMATCH || outcome == SQLITE_TOOBIG)
      return RefusalOfRow();
    if (outcome != SQLITE_DONE) return session_->Failure();
    if (!defers_) ARROW_RETURN_NOT_OK(CheckForeignKeys());
    return sqlite3_changes64(session_->handle());
  }

  Result<bool> TryLock() override {
    ARROW_ASSIGN_OR_RAISE(lock_, TryLockTable(path_, AsciiLower(table_.name)));
    return lock_ != nullptr;
  }

  Status Begin() override {
    turn_ = AwaitTurnToWrite(path_);
    ARROW_RETURN_NOT_OK(Connect(SqliteSession::Intent::kCreate));
    defers_ = true;
    if (AreTemporaryFilesEncrypted()) ARROW_RETURN_NOT_OK(session_->Run("PRAGMA temp_store = MEMORY"));
    return session_->Run("BEGIN IMMEDIATE").status();
  }

  Status Commit() override {
    ARROW_RETURN_NOT_OK(session_->Run("COMMIT"));
    turn_.reset();
    return Status::OK();
  }

  void Rollback() override {
    if (session_) std::ignore = session_->Run("ROLLBACK");
    turn_.reset();
  }

  Status KeepWritersOut() override { return Status::OK(); }

  Status StopDeferring() override {
    defers_ = false;
    return CheckForeignKeys();
  }

  Result<std::optional<TableShape>> Describe() override {
    ARROW_ASSIGN_OR_RAISE(const auto creation, CreationOf(*session_, table_));
    if (!creation) return std::nullopt;
    // Its ON CONFLICT clauses would drop or replace rows quietly.
    on_conflict_ = AsciiLower(*creation).contains("conflict") ? " OR ABORT" : "";
    return ShapeOf(*session_, table_, *creation);
  }

  Result<bool> HasReceiptsTable() override {
    return Finds("SELECT 1 FROM main.sqlite_schema WHERE name = $1", std::string(kReceiptsTable));
  }

  Result<SqlRows> TablesInCascade() override {
    return Query(R"(SELECT s.name FROM main.sqlite_schema AS s, pragma_foreign_key_list(s.name, 'main') AS k
                    WHERE s.type = 'table' AND k."table" = $1 COLLATE NOCASE AND s.name <> $1 COLLATE NOCASE
                      AND k.on_delete NOT IN ('NO ACTION', 'RESTRICT'))",
                 {table_.name});
  }

  // A new table can get the very place of a dropped one. So the table has a witness: a trigger that never
  // fires, and goes when it is dropped.
  Result<std::string> Identify() override {
    ARROW_ASSIGN_OR_RAISE(const SqlRows rows, Query("SELECT rootpage, rowid FROM main.sqlite_schema "
                                                    "WHERE type = 'table' AND name = $1 COLLATE NOCASE",
                                                    {table_.name}));
    if (rows.empty()) return "";
    ARROW_ASSIGN_OR_RAISE(const bool has_witness, HasWitness());
    return has_witness ? Formatted("{}/{}", IntegerOf(rows[0][0]), IntegerOf(rows[0][1])) : "unknown";
  }

  Result<bool> WasDropped(const std::string& /*identity*/) override {
    return HasWitness().Map(std::logical_not());
  }

  Result<std::string> FormerName() override {
    ARROW_ASSIGN_OR_RAISE(const auto names, WitnessedNames());
    return names.empty() ? "" : names.back();
  }

  Status MakeIdentifiable() override {
    ARROW_ASSIGN_OR_RAISE(auto stale, WitnessedNames());
    if (HasOwnName(stale)) return Status::OK();
    // The witness of this name may have stayed with a table that was renamed.
    stale.push_back(table_.name);
    for (const std::string& name : stale)
      ARROW_RETURN_NOT_OK(Query("DROP TRIGGER IF EXISTS " + WitnessOf(name)));
    return Query(Formatted("CREATE TRIGGER {} AFTER UPDATE OF flatbed_nothing ON {} BEGIN SELECT 1; END",
                           WitnessOf(table_.name), QuotedName(table_.name)))
        .status();
  }

  Result<std::string> SqlTypeOf(const Field& field) override { return DeclaredTypeOf(field); }
  Type CarrierOf(const Field& field, const TableColumn& column) const override {
    return CarrierFor(field, column);
  }

  Result<std::string> Create(std::span<const TableColumn> columns, std::span<const std::string> key,
                             bool /*may_wait*/) override {
    ARROW_RETURN_NOT_OK(CreateOwnTable(*session_, table_, columns, key));
    return "";
  }

  Result<bool> Widen(const TableColumn& column, const Type& wider) override {
    return WidenColumn(*session_, table_, column, wider);
  }

  Status Reshape(const TableShape& /*old*/, std::span<const TableColumn> columns) override {
    return RemakeTable(*session_, table_, columns);
  }

  // The rows wait in a temporary table while theirs is made again.
  Status Retype(const TableColumn& column, bool /*is_empty*/) override {
    ARROW_ASSIGN_OR_RAISE(const auto shape, Describe());
    std::vector<TableColumn> columns = shape.value_or(TableShape{}).columns;
    for (TableColumn& each : columns) {
      if (each.name == column.name) each.sql_type = column.sql_type;
    }
    ARROW_RETURN_NOT_OK(Query("CREATE TABLE temp.flatbed_retyped AS SELECT * FROM " + table_.Sql()));
    ARROW_RETURN_NOT_OK(RemakeTable(*session_, table_, columns));
    ARROW_RETURN_NOT_OK(Change(Formatted("INSERT INTO {} SELECT * FROM temp.flatbed_retyped", table_.Sql())));
    return Query("DROP TABLE temp.flatbed_retyped").status();
  }

  bool parses_text() const override { return false; }

  Result<std::unique_ptr<RowWriter>> MakeWriter(std::span<const Binding> bindings) const override {
    return MakeRowWriter(bindings);
  }

  Result<std::unique_ptr<Loader>> MakeLoader(const TableName& into, std::span<const Binding> bindings,
                                             bool /*is_new*/) override {
    const std::string insert =
        Formatted("INSERT{} INTO {} ({}) ", on_conflict_, into.Sql(), ColumnList(bindings));
    return MakeRowLoader(*session_, bindings,
                         [this, insert](const std::string& query) { return Change(insert + query); });
  }

  MergeWords merge_words() const override {
    return {.temporary_schema = "temp",
            .insert = "INSERT" + on_conflict_,
            .update = "UPDATE" + on_conflict_,
            .now = "strftime('%Y-%m-%dT%H:%M:%f')",
            .row_id = "_rowid_"};
  }

  std::string Differ(std::span<const std::string> left, std::span<const std::string> right) const override {
    const auto as_bytes = [](const std::string& value) { return value + " COLLATE BINARY"; };
    return Formatted("({}) IS NOT ({})", SqlList(left, as_bytes), SqlList(right, as_bytes));
  }

  std::string Same(std::span<const std::string> left, std::span<const std::string> right) const override {
    return Formatted("({}) IS ({})", SqlList(left, std::identity()), SqlList(right, std::identity()));
  }

  std::string Ordered(const std::string& value, const Binding& binding) const override {
    const Type type = binding.field.type();
    if (type.IsTemporal()) return Formatted("replace(rtrim({}, 'Z'), ' ', 'T')", value);
    return type.IsNumber() ? value + " COLLATE flatbed_decimal" : value;
  }

  Status StartMark() override {
    rowid_before_ = LastRowid();
    return Status::OK();
  }

  Result<std::string> EndMark(bool /*has_savepoints*/) override {
    const std::optional<int64_t> last = LastRowid();
    if (!rowid_before_ || !last) return "";
    return MarkOf(*rowid_before_, *last);
  }

  Result<int64_t> DeleteMarked(const std::string& mark) override {
    int64_t before = 0;
    int64_t last = 0;
    std::istringstream(mark) >> before >> last;
    ARROW_ASSIGN_OR_RAISE(const std::string now, MarkOf(before, last));
    if (now != mark) return 0;
    return Change(
        Formatted("DELETE FROM {} WHERE _rowid_ > {} AND _rowid_ <= {}", table_.Sql(), before, last));
  }

 private:
  Status Connect(SqliteSession::Intent intent) {
    if (session_) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(auto session, SqliteSession::Open(path_, intent));
    sqlite3_create_collation(session->handle(), "flatbed_decimal", SQLITE_UTF8, nullptr, CompareDecimals);
    sqlite3_db_config(session->handle(), SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
    // EXTRA also syncs the folder after a commit, upon which a feed may delete its file.
    for (const char* const pragma : {"foreign_keys = ON", "synchronous = EXTRA", "cache_size = -32768"})
      ARROW_RETURN_NOT_OK(session->Run(Formatted("PRAGMA {}", pragma)));
    session_ = std::move(session);
    return Status::OK();
  }

  Result<bool> Finds(const std::string& query, const std::string& value) {
    return Query(query, {value}).Map([](const SqlRows& rows) { return !rows.empty(); });
  }

  static std::string WitnessOf(const std::string& table) {
    return QuotedName(std::string(kWitnessPrefix) + table);
  }

  // The names that the table had when it got its witnesses, the oldest first.
  Result<std::vector<std::string>> WitnessedNames() {
    ARROW_ASSIGN_OR_RAISE(const SqlRows rows,
                          Query("SELECT name FROM main.sqlite_schema WHERE type = 'trigger' "
                                "AND tbl_name = $1 COLLATE NOCASE AND instr(name, $2) = 1 ORDER BY rowid",
                                {table_.name, std::string(kWitnessPrefix)}));
    std::vector<std::string> names;
    names.reserve(rows.size());
    for (const auto& row : rows) names.push_back(row[0].value_or("").substr(kWitnessPrefix.size()));
    return names;
  }
  bool HasOwnName(const std::vector<std::string>& names) const {
    return std::ranges::contains(names, AsciiLower(table_.name), AsciiLower);
  }
  Result<bool> HasWitness() {
    return WitnessedNames().Map([this](const std::vector<std::string>& names) { return HasOwnName(names); });
  }

  Status CheckForeignKeys() {
    int broken = 0;
    int most = 0;
    sqlite3_db_status(session_->handle(), SQLITE_DBSTATUS_DEFERRED_FKS, &broken, &most, 0);
    return broken == 0 ? Status::OK() : Refuse({ErrorCode::kDatabase, kBrokenForeignKey});
  }

  Status RefusalOfRow() {
    std::string message = sqlite3_errmsg(session_->handle());
    // SQLite carries out ON DELETE RESTRICT as a trigger.
    if (sqlite3_extended_errcode(session_->handle()) == SQLITE_CONSTRAINT_TRIGGER &&
        message != kBrokenForeignKey) {
      // A message that the trigger has put together may hold values.
      const bool is_fixed =
          Finds("SELECT 1 FROM main.sqlite_schema WHERE type = 'trigger' AND instr(sql, $1)", message)
              .ValueOr(false);
      message = "a trigger refuses the row" + (is_fixed ? ": " + message : "");
    }
    const std::string before_column = "failed: " + AsciiLower(table_.name) + ".";
    const size_t at = message.contains(',') ? std::string::npos : AsciiLower(message).find(before_column);
    return Refuse({.code = ErrorCode::kDatabase,
                   .message = Printable(message),
                   .field = at != std::string::npos ? message.substr(at + before_column.size()) : ""});
  }

  // Nothing in a table WITHOUT ROWID.
  std::optional<int64_t> LastRowid() {
    const auto rows = Query("SELECT max(_rowid_) FROM " + table_.Sql());
    return rows.ok() ? std::optional(IntegerOf((*rows)[0][0])) : std::nullopt;
  }

  // A range of rowids, and a hash of the rows at its ends, since a VACUUM or a restore can renumber them.
  Result<std::string> MarkOf(int64_t before, int64_t last) {
    uint64_t hash = 0;
    for (const char* const order : {"ASC", "DESC"}) {
      ARROW_ASSIGN_OR_RAISE(
          const SqlRows rows,
          Query(Formatted(
              "SELECT _rowid_, * FROM {} WHERE _rowid_ > {} AND _rowid_ <= {} ORDER BY 1 {} LIMIT 1",
              table_.Sql(), before, last, order)));
      for (const SqlValue& value : std::views::join(rows)) {
        if (value) hash = XXH3_64bits_withSeed(value->data(), value->size(), hash);
      }
    }
    return Formatted("{} {} {:016x}", before, last, hash);
  }

  std::string path_;
  TableName table_;
  HeldLock lock_;
  HeldLock turn_;
  Link link_;
  std::unique_ptr<SqliteSession>& session_ = *link_;
  std::string on_conflict_;
  bool defers_ = true;
  std::optional<int64_t> rowid_before_;
};

}  // namespace

Result<std::unique_ptr<Dialect>> OpenDialect(const Connection& connection, const TableName& table) {
  return SqliteDialect::Open(connection.path, table, std::make_shared<std::unique_ptr<SqliteSession>>());
}

}  // namespace flatbed::sqlite
