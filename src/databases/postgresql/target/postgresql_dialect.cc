#include "databases/postgresql/target/postgresql_dialect.h"

#include "base/formatted.h"
#include "base/text.h"
#include "databases/postgresql/target/column_types.h"
#include "databases/postgresql/target/copy_loader.h"
#include "databases/postgresql/target/copy_writer.h"

namespace flatbed::postgresql {
namespace {

// The server notices a client that has died, and frees its lock; a commit is on disk before it is reported;
// and a small merge goes by the table's index, uncompiled.
constexpr const char* kSettings = R"(
  SELECT set_config(name, value, false)
  FROM pg_settings JOIN (VALUES ('client_connection_check_interval', '500', '0'), ('synchronous_commit', 'on', 'off'),
                                ('jit', 'off', 'on'), ('random_page_cost', '1.1', '4'))
                   AS wanted (name, value, instead_of) USING (name)
  WHERE setting = instead_of)";

Result<std::unique_ptr<Dialect>> DialectOf(std::shared_ptr<PostgresqlSession> session,
                                           const TableName& table);

class PostgresqlDialect final : public Dialect {
 public:
  PostgresqlDialect(std::shared_ptr<PostgresqlSession> session, TableName table)
      : session_(std::move(session)), table_(std::move(table)) {}

  const TableName& table() const override { return table_; }
  Result<std::unique_ptr<Dialect>> Beside(const TableName& table) override {
    return DialectOf(session_, table);
  }

  Result<SqlRows> Query(const std::string& sql, const std::vector<SqlValue>& values = {}) override {
    return session_->Run(sql, values);
  }

  Result<int64_t> Change(const std::string& sql) override {
    return judge_.Count(
        Reply(PQexecParams(session_->handle(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0)));
  }

  Result<bool> TryLock() override {
    ARROW_ASSIGN_OR_RAISE(
        const std::string is_locked,
        Ask("SELECT pg_try_advisory_lock(hashtextextended($1, 0))", {"flatbed " + table_.Sql()}));
    return is_locked == "t";
  }

  Status Begin() override { return Query("BEGIN ISOLATION LEVEL READ COMMITTED").status(); }

  Status Commit() override {
    // The server answers the COMMIT of a failed transaction with a rollback, and no error.
    if (PQtransactionStatus(session_->handle()) == PQTRANS_INERROR)
      return Status::IOError("the transaction has failed, and nothing was loaded");
    Status status = Query("COMMIT").status();
    if (status.ok() || PQstatus(session_->handle()) == CONNECTION_OK) return status;
    return Status::IOError(status.message(),
                           "; the load may have committed, which a feed's next run finds out by itself");
  }

  void Rollback() override { std::ignore = Query("ROLLBACK"); }

  Status KeepWritersOut() override {
    return Query(Formatted("LOCK TABLE {} IN EXCLUSIVE MODE", table_.Sql())).status();
  }

  Status StopDeferring() override { return Change("SET CONSTRAINTS ALL IMMEDIATE").status(); }

  Result<std::optional<TableShape>> Describe() override { return ShapeOf(*session_, table_); }

  Result<bool> HasReceiptsTable() override {
    return OidOf(std::string(kReceiptsTable)).Map([](const std::string& oid) { return !oid.empty(); });
  }

  Result<SqlRows> TablesInCascade() override {
    return Query(R"(WITH RECURSIVE family (member) AS (
                      SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member)
                    SELECT conrelid::regclass FROM pg_constraint
                    WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd')
                      AND confrelid IN (TABLE family) AND conrelid NOT IN (TABLE family))",
                 {table_.Sql()});
  }

  // A restore of the database gives the table of receipts a new number too.
  Result<std::string> Identify() override {
    ARROW_ASSIGN_OR_RAISE(const std::string own, OidOf(table_.name));
    ARROW_ASSIGN_OR_RAISE(const std::string receipts, OidOf(std::string(kReceiptsTable)));
    return own.empty() ? "" : own + "/" + receipts;
  }

  Result<bool> WasDropped(const std::string& identity) override {
    ARROW_ASSIGN_OR_RAISE(const std::string receipts, OidOf(std::string(kReceiptsTable)));
    return identity.ends_with("/" + receipts);
  }

  Result<std::string> FormerName() override {
    ARROW_ASSIGN_OR_RAISE(const std::string identity, Identify());
    if (identity.empty()) return "";
    const TableName receipts{.schema = table_.schema, .name = std::string(kReceiptsTable)};
    return Ask("SELECT min(table_name) FROM " + receipts.Sql() + " WHERE table_identity = $1", {identity});
  }

  Result<std::string> SqlTypeOf(const Field& field) override { return SqlTypeFor(*session_, field); }
  Type CarrierOf(const Field& field, const TableColumn& column) const override {
    return CarrierFor(field, column);
  }

  Result<std::string> Create(std::span<const TableColumn> columns, std::span<const std::string> key,
                             bool may_wait) override {
    ARROW_ASSIGN_OR_RAISE(const std::string schema,
                          Ask("SELECT to_regnamespace($1)", {QuotedName(table_.schema)}));
    if (schema.empty())
      ARROW_RETURN_NOT_OK(CreateShared(*this, "CREATE SCHEMA IF NOT EXISTS " + QuotedName(table_.schema)));
    ARROW_RETURN_NOT_OK(
        Query(Formatted("CREATE TABLE {} ({})", table_.Sql(), SqlList(columns, Declaration))));
    ARROW_RETURN_NOT_OK(Query(Formatted("COMMENT ON TABLE {} IS '{}'", table_.Sql(), kOwnTableComment)));
    if (key.empty()) return "";
    std::string add_key =
        Formatted("ALTER TABLE {} ADD PRIMARY KEY ({})", table_.Sql(), SqlList(key, QuotedName));
    if (may_wait) return add_key;
    ARROW_RETURN_NOT_OK(Query(add_key));
    return "";
  }

  // Not a column that a view uses, for one.
  Result<bool> Widen(const TableColumn& column, const Type& wider) override {
    ARROW_ASSIGN_OR_RAISE(const std::string type, SqlTypeOf({.declared_type = wider}));
    ARROW_ASSIGN_OR_RAISE(
        const auto failure, Attempt(*this, [&] {
          return Alter({Formatted("ALTER COLUMN {} TYPE {}", QuotedName(column.name), type)});
        }));
    return !failure;
  }

  Status Reshape(const TableShape& old, std::span<const TableColumn> columns) override {
    std::vector<std::string> changes;
    for (const TableColumn& column : old.columns) {
      if (!std::ranges::contains(columns, column.name, &TableColumn::name))
        changes.push_back("DROP COLUMN " + QuotedName(column.name));
    }
    for (const TableColumn& column : columns) {
      const auto was = std::ranges::find(old.columns, column.name, &TableColumn::name);
      if (was == old.columns.end()) {
        changes.push_back("ADD COLUMN " + Declaration(column));
      } else if (was->sql_type != column.sql_type) {
        changes.push_back(
            Formatted("ALTER COLUMN {} TYPE {} USING NULL", QuotedName(column.name), column.sql_type));
      }
    }
    return At("giving the table the new columns", Alter(changes));
  }

  Status Retype(const TableColumn& column, bool is_empty) override {
    return Alter({Formatted("ALTER COLUMN {} TYPE {} {}", QuotedName(column.name), column.sql_type,
                            is_empty ? "USING NULL" : "")});
  }

  bool parses_text() const override { return true; }
  Status ReadTextAsReplicated() override {
    return session_->RunScript("SET LOCAL TimeZone = 'UTC'; SET LOCAL lc_monetary = 'C'").status();
  }

  Result<std::unique_ptr<RowWriter>> MakeWriter(std::span<const Binding> bindings) const override {
    return MakeCopyWriter(bindings);
  }

  Result<std::unique_ptr<Loader>> MakeLoader(const TableName& into, std::span<const Binding> bindings,
                                             bool is_new) override {
    judge_.columns.clear();
    for (const Binding& binding : bindings) judge_.columns.push_back(binding.column.name);
    ARROW_ASSIGN_OR_RAISE(
        judge_.trigger_code,
        Ask("SELECT string_agg(prosrc, ' ') FROM pg_trigger JOIN pg_proc AS p ON p.oid = tgfoid "
            "WHERE tgrelid = $1::regclass",
            {table_.Sql()}));
    return MakeCopyLoader(judge_, into, bindings, is_new);
  }

  MergeWords merge_words() const override {
    return {.temporary_schema = "pg_temp",
            .after_columns = "OVERRIDING SYSTEM VALUE",
            .empty_table = "TRUNCATE",
            .analyses_columns = true,
            .row_id = "ctid"};
  }

  // By their bytes, since some types have no equality, and 1.0 equals 1.00.
  std::string Differ(std::span<const std::string> left, std::span<const std::string> right) const override {
    return Formatted("record_image_ne(ROW({}), ROW({}))", SqlList(left, std::identity()),
                     SqlList(right, std::identity()));
  }

  std::string Same(std::span<const std::string> left, std::span<const std::string> right) const override {
    return Formatted("ROW({})::text = ROW({})::text", SqlList(left, std::identity()),
                     SqlList(right, std::identity()));
  }

  std::string Ordered(const std::string& value, const Binding& binding) const override {
    const Type type = binding.field.type();
    if (!binding.carrier.IsText()) return value;
    if (type.IsText()) return binding.column.type ? value + "::text COLLATE \"C\"" : value;
    return value + (type.IsNumber() ? "::numeric" : type.kind == Kind::kTime ? "::time" : "::timestamptz");
  }

  // The table, and the transactions that wrote the rows. Each savepoint is one of those.
  Result<std::string> EndMark(bool has_savepoints) override {
    ARROW_ASSIGN_OR_RAISE(const std::string identity, OidOf(table_.name));
    ARROW_ASSIGN_OR_RAISE(
        const std::string writers,
        Ask(has_savepoints
                ? Formatted("SELECT string_agg(DISTINCT xmin::text, ',') FROM {} WHERE age(xmin) <= 0",
                            table_.Sql())
                : "SELECT txid_current() % 4294967296"));
    return identity + " " + writers;
  }

  Result<int64_t> DeleteMarked(const std::string& mark) override {
    ARROW_ASSIGN_OR_RAISE(const std::string identity, OidOf(table_.name));
    if (!mark.starts_with(identity + " ")) return 0;
    const std::string writers = mark.substr(identity.size() + 1);
    if (writers.find_first_not_of("0123456789,") != std::string::npos) return 0;
    return Change(Formatted("DELETE FROM {} WHERE xmin = ANY ('{{{}}}'::xid[])", table_.Sql(), writers));
  }

 private:
  // The one value of a query; empty for a null.
  Result<std::string> Ask(const std::string& query, const std::vector<SqlValue>& values = {}) {
    return Query(query, values).Map([](const SqlRows& rows) { return rows[0][0].value_or(""); });
  }

  // Of a table in the target's schema.
  Result<std::string> OidOf(const std::string& name) {
    return Ask("SELECT to_regclass($1)::oid", {TableName{.schema = table_.schema, .name = name}.Sql()});
  }

  Status Alter(const std::vector<std::string>& changes) {
    return Query(Formatted("ALTER TABLE {} {}", table_.Sql(), SqlList(changes, std::identity()))).status();
  }

  std::shared_ptr<PostgresqlSession> session_;
  TableName table_;
  RowJudge judge_{.session = *session_};
};

Result<std::unique_ptr<Dialect>> DialectOf(std::shared_ptr<PostgresqlSession> session,
                                           const TableName& table) {
  ARROW_RETURN_NOT_OK(CheckName(table.schema) & CheckName(table.name));
  TableName found = table;
  if (found.schema.empty()) {
    ARROW_ASSIGN_OR_RAISE(
        const SqlRows schema,
        session->Run(
            "SELECT coalesce((SELECT nspname FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = "
            "relnamespace "
            "WHERE c.oid = to_regclass($1) AND nspname <> 'pg_catalog'), current_schema(), 'public')",
            {table.Sql()}));
    found.schema = schema[0][0].value_or("");
  }
  return std::make_unique<PostgresqlDialect>(std::move(session), std::move(found));
}

}  // namespace

Result<std::unique_ptr<Dialect>> OpenDialect(const Connection& connection, const TableName& table) {
  ARROW_ASSIGN_OR_RAISE(auto session, PostgresqlSession::Open(connection));
  ARROW_RETURN_NOT_OK(session->Run(kSettings));
  return DialectOf(std::move(session), table);
}

}  // namespace flatbed::postgresql
