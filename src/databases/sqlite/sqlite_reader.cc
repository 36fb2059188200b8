#include "databases/sqlite/sqlite_reader.h"

#include <mutex>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/reading/selection.h"
#include "databases/sqlite/sqlite_session.h"
#include "databases/sqlite/stored_values.h"
#include "formats/typed/arrow_file.h"
#include "values/numbers.h"

namespace flatbed::sqlite {
namespace {

// One transaction is one snapshot, so all threads share it.
struct Shared {
  std::unique_ptr<SqliteSession> session;
  std::mutex mutex;
};

struct Scan {
  std::string sql;
  std::string bound;  // its $1, if it has one
  bool is_replayed = false;
};

class StatementStream final : public RowStream {
 public:
  StatementStream(Shared& shared, Statement statement) : shared_(shared), statement_(std::move(statement)) {}
  ~StatementStream() override {
    const std::scoped_lock lock(shared_.mutex);
    statement_.reset();
  }

  Status Fill(Pile<char>& piece) override {
    const std::scoped_lock lock(shared_.mutex);
    while (statement_ && piece.size() < kPieceBytes) {
      const int step = sqlite3_step(statement_.get());
      if (step != SQLITE_ROW && step != SQLITE_DONE) return shared_.session->Failure();
      step == SQLITE_ROW ? PackRow(statement_.get(), piece) : statement_.reset();
    }
    return Status::OK();
  }

 private:
  Shared& shared_;
  Statement statement_;
};

Result<std::unique_ptr<RowStream>> OpenRows(Shared& shared, const Scan& scan, Memo& memo) {
  const auto open = [&]() -> Result<std::unique_ptr<RowStream>> {
    const std::scoped_lock lock(shared.mutex);
    ARROW_ASSIGN_OR_RAISE(Statement statement, shared.session->Prepare(scan.sql));
    if (!scan.bound.empty() &&
        sqlite3_bind_text(statement.get(), 1, scan.bound.c_str(), -1, SQLITE_TRANSIENT) != SQLITE_OK)
      return shared.session->Failure();
    return std::make_unique<StatementStream>(shared, std::move(statement));
  };
  return scan.is_replayed ? memo.Replayed(scan.sql + scan.bound, open) : open();
}

class ScannedRows final : public TypedFile {
 public:
  ScannedRows(OpenStream open, arrow::FieldVector fields)
      : open_(std::move(open)), schema_(arrow::schema(std::move(fields))) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }
  Result<Split> SplitAt(int64_t /*begin*/, int64_t /*bytes*/) override { return kWholeResult; }

  Result<std::unique_ptr<RowReader>> MakeReader(std::span<const int> columns) const override {
    arrow::DataTypeVector types(schema_->num_fields());
    for (const int column : columns) types[column] = schema_->field(column)->type();
    return MakeStreamReader(open_, Positions::kOfStream, MakeValueDecoder(types));
  }

 private:
  OpenStream open_;
  std::shared_ptr<arrow::Schema> schema_;
};

struct Columns {
  std::vector<std::string> names;
  arrow::DataTypeVector promised;
};

// Leaves out only what is surely below the bound. A column that takes its type from its values must show
// them all, to have the same type on each run.
void Bound(const Columns& columns, const std::optional<LowerBound>& bound, Scan& scan) {
  const std::optional<size_t> index = ColumnOf(bound, columns.names);
  if (!index || std::ranges::contains(columns.promised, nullptr)) return;
  const Result<Type> type = TypeOf(*columns.promised[*index]);
  if (!type.ok() || type->kind != bound->kind) return;
  std::string condition;
  if (type->kind == Kind::kInteger && ParseInteger(bound->value)) {
    condition = Formatted("c{} >= CAST($1 AS INTEGER)", *index);
  } else if (type->IsTemporal() && type->kind != Kind::kTime) {
    // Spellings and offsets differ, so only the day is compared, with room for any offset.
    condition = Formatted(
        "c{0} >= coalesce(date($1, '-2 days'), '') OR c{0} NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-*'",
        *index);
  } else {
    return;
  }
  std::string aliases = "c0";
  for (size_t column = 1; column < columns.names.size(); ++column) aliases += Formatted(", c{}", column);
  scan.sql = Formatted("WITH flatbed_rows ({}) AS ({}\n) SELECT * FROM flatbed_rows WHERE {} OR c{} IS NULL",
                       aliases, scan.sql, condition, *index);
  scan.bound = bound->value;
}

class Reader final : public DatabaseReader {
 public:
  Reader(std::unique_ptr<SqliteSession> session, SourceClock clock)
      : shared_{.session = std::move(session)}, clock_(clock) {}

  SourceClock clock() const override { return clock_; }

  Result<std::vector<ListedTable>> ListTables() override {
    ARROW_ASSIGN_OR_RAISE(const SqlRows rows, Run(R"(
      SELECT name, type FROM pragma_table_list
      WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*' ORDER BY name)"));
    std::vector<ListedTable> tables;
    for (const auto& row : rows)
      tables.push_back({.name = {.name = row[0].value_or("")}, .repeats_rows = row[1] == "view"});
    return tables;
  }

  Result<std::vector<std::string>> PrimaryKeyOf(const TableName& table) override {
    ARROW_ASSIGN_OR_RAISE(
        const SqlRows rows,
        Run("SELECT name FROM pragma_table_info($1) WHERE pk > 0 ORDER BY pk", {table.name}));
    std::vector<std::string> key;
    for (const auto& row : rows) key.push_back(row[0].value_or(""));
    return key;
  }

  Result<std::unique_ptr<Source>> OpenSource(const SourceRequest& request, const SourceUse& use,
                                             const std::optional<LowerBound>& bound) override {
    ARROW_ASSIGN_OR_RAISE(const SqlSelection selection, SqlSelection::Of(request.definition));
    ARROW_ASSIGN_OR_RAISE(const bool is_stored, IsStored(selection));
    ARROW_ASSIGN_OR_RAISE(const Columns columns, Describe(selection));
    Scan scan{.sql = selection.Sql(), .is_replayed = !is_stored};
    Bound(columns, bound, scan);
    const auto open = [this, scan, memo = use.memo](const Split&) { return OpenRows(shared_, scan, *memo); };
    const auto survey = [&]() -> Result<Memo::Surveys> {
      ARROW_ASSIGN_OR_RAISE(const auto stream, open(kWholeResult));
      return SurveyValues(*stream, columns.promised);
    };
    ARROW_ASSIGN_OR_RAISE(const Memo::Surveys surveys, use.memo->Surveyed(scan.sql + scan.bound, survey));

    arrow::FieldVector fields;
    std::vector<std::string> notes;
    for (const auto& [name, promised, values] : std::views::zip(columns.names, columns.promised, surveys)) {
      const ColumnUse wanted = ColumnUse::Of(name, request.definition, use);
      const bool keeps_promise = promised && (!values.has_misfit || wanted.needs_type ||
                                              (use.needs_steady_types && !wanted.declared));
      auto type = keeps_promise ? promised : TypeToHold(values);
      if (wanted.declared && (wanted.declared->IsText() || wanted.declared->kind == Kind::kBinary))
        type = ArrowTypeOf(*wanted.declared);
      if (promised && !keeps_promise && wanted.is_read && !wanted.declared) {
        notes.push_back(Formatted("{} is read as {}: not all its values are of its declared type",
                                  Quoted(name), NameOf(TypeOf(*type).ValueOr(Type{}))));
      }
      fields.push_back(arrow::field(name, std::move(type)));
    }
    auto rows = std::make_unique<ScannedRows>(open, std::move(fields));
    rows->notes = std::move(notes);
    return OpenTypedSource(request, std::move(rows));
  }

 private:
  Result<SqlRows> Run(const std::string& sql, const std::vector<SqlValue>& values = {}) {
    const std::scoped_lock lock(shared_.mutex);
    return shared_.session->Run(sql, values);
  }

  // Whether it is a plain table, which gives the same rows each time.
  Result<bool> IsStored(const SqlSelection& selection) {
    if (!selection.table) return false;
    ARROW_ASSIGN_OR_RAISE(const SqlRows rows,
                          Run("SELECT type FROM pragma_table_list($1)", {selection.table->name}));
    if (!rows.empty()) return rows[0][0] == "table";
    ARROW_ASSIGN_OR_RAISE(const std::vector<ListedTable> tables, ListTables());
    return NoSuchTable(*selection.table, tables);
  }

  Result<Columns> Describe(const SqlSelection& selection) {
    const std::scoped_lock lock(shared_.mutex);
    const std::string sql = selection.Sql();
    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    const int outcome = sqlite3_prepare_v2(shared_.session->handle(), sql.c_str(), -1, &prepared, &rest);
    const Statement statement(prepared);
    if (outcome == SQLITE_ERROR) return MistakeWithMessage(shared_.session->Failure().message());
    if (outcome != SQLITE_OK) return shared_.session->Failure();
    if (*rest != '\0' || sqlite3_column_count(prepared) == 0 || sqlite3_stmt_readonly(prepared) == 0 ||
        sqlite3_bind_parameter_count(prepared) > 0)
      return Mistake("a query is one SELECT that only reads, and has no parameters");
    Columns columns;
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const char* const declared = sqlite3_column_decltype(prepared, column);
      columns.names.emplace_back(sqlite3_column_name(prepared, column));
      columns.promised.push_back(PromisedType(declared != nullptr ? declared : ""));
    }
    return columns;
  }

  Shared shared_;
  SourceClock clock_;
};

Result<std::unique_ptr<SqliteSession>> PrivateCopyOf(const SqliteSession& session, const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(auto copy,
                        SqliteSession::Open("a copy of " + path, SqliteSession::Intent::kTemporary));
  sqlite3_backup* const backup = sqlite3_backup_init(copy->handle(), "main", session.handle(), "main");
  const int step = backup != nullptr ? sqlite3_backup_step(backup, /*nPage=*/-1) : SQLITE_ERROR;
  if (sqlite3_backup_finish(backup) != SQLITE_OK || step != SQLITE_DONE) return copy->Failure();
  ARROW_RETURN_NOT_OK(copy->Run("PRAGMA query_only = ON"));
  return copy;
}

}  // namespace

Result<std::shared_ptr<DatabaseReader>> OpenReader(const std::string& path, DatabaseReader::Sharing sharing) {
  ARROW_ASSIGN_OR_RAISE(auto session, SqliteSession::Open(path, SqliteSession::Intent::kRead));
  ARROW_RETURN_NOT_OK(session->Run("BEGIN"));
  // The first read takes the snapshot.
  const Result<SqlRows> rows = session->Run(R"(
    SELECT CAST(round(unixepoch('now', 'subsec') * 1000) AS INTEGER) * 1000,
           unixepoch('now', 'localtime') - unixepoch('now'),
           (SELECT journal_mode FROM pragma_journal_mode), (SELECT count(*) FROM sqlite_schema))");
  if (const int code = sqlite3_errcode(session->handle());
      !rows.ok() && (code == SQLITE_NOTADB || code == SQLITE_CORRUPT))
    return Damaged("SQLite", sqlite3_errstr(code));
  ARROW_RETURN_NOT_OK(rows.status());
  const std::vector<SqlValue>& row = rows->front();
  const int64_t utc = ParseInteger(row[0].value_or("")).value_or(0);
  const SourceClock clock{utc, utc + ParseInteger(row[1].value_or("")).value_or(0) * 1'000'000};
  // Without a write-ahead log, nobody can write to a file while it is read.
  if (sharing == DatabaseReader::Sharing::kWithTarget && row[2] != "wal") {
    ARROW_ASSIGN_OR_RAISE(session, PrivateCopyOf(*session, path));
  }
  return std::make_shared<Reader>(std::move(session), clock);
}

}  // namespace flatbed::sqlite
