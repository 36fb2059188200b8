#include "databases/postgresql/postgresql_reader.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/postgresql/copy_decoder.h"
#include "databases/postgresql/copy_stream.h"
#include "databases/postgresql/source_columns.h"
#include "values/numbers.h"

namespace flatbed::postgresql {
namespace {

int64_t NumberOf(const SqlValue& value) { return ParseInteger(value.value_or("")).value_or(0); }

// The rows that are wanted.
struct Scan {
  std::string from;
  std::string where;  // it finds the bound in a setting, since COPY takes no parameters
  std::string bound;
  // Of a table that can be read by ranges of pages.
  int64_t page_bytes = 0;
  int64_t pages = 0;

  std::string Select(const std::string& list) const {
    return Formatted("SELECT {} FROM {}{}", list, from, where);
  }

  Result<Snapshot::Lease> Open(Snapshot& snapshot) const {
    ARROW_ASSIGN_OR_RAISE(Snapshot::Lease session, snapshot.Lend());
    if (!where.empty())
      ARROW_RETURN_NOT_OK(session->Run("SELECT set_config('flatbed.bound', $1, true)", {bound}));
    ARROW_RETURN_NOT_OK(HoldTables(*session, Select("")));
    return session;
  }
};

class ScannedRows final : public TypedFile {
 public:
  // With a memo, a result that is not read by pages is fetched only once.
  ScannedRows(Snapshot& snapshot, Scan scan, std::vector<ColumnPlan> plans, std::shared_ptr<Memo> memo)
      : snapshot_(snapshot), scan_(std::move(scan)), plans_(std::move(plans)), memo_(std::move(memo)) {
    arrow::FieldVector fields;
    for (const ColumnPlan& plan : plans_) {
      fields.push_back(plan.field);
      if (!plan.note.empty()) notes.push_back(plan.note);
    }
    schema_ = arrow::schema(std::move(fields));
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  Result<Split> SplitAt(int64_t begin, int64_t bytes) override {
    if (scan_.pages == 0) return kWholeResult;
    const int64_t end = std::min(PageAt(begin + std::max<int64_t>(bytes, 1)), scan_.pages);
    return Split{.end = end * scan_.page_bytes, .is_last = end == scan_.pages};
  }

  Result<std::unique_ptr<RowReader>> MakeReader(std::span<const int> columns) const override {
    arrow::FieldVector fields;
    std::string list;
    for (const int column : columns) {
      fields.push_back(plans_[column].field);
      list += (list.empty() ? "" : ", ") + plans_[column].sql;
    }
    const std::string query = scan_.Select(list);
    if (scan_.pages == 0) {
      return MakeStreamReader([this, query](const Split&) { return OpenWhole(query); }, Positions::kOfStream,
                              MakeCopyDecoder(fields));
    }
    ARROW_ASSIGN_OR_RAISE(const Snapshot::Lease session, scan_.Open(snapshot_));
    const auto open_pages = [this, query, session](const Split& split) {
      return OpenCopyStream(session, Formatted("{} WHERE ctid >= '({},0)' AND ctid < '({},0)'", query,
                                               PageAt(split.begin), PageAt(split.end)));
    };
    return MakeStreamReader(open_pages, Positions::kOfTable, MakeCopyDecoder(fields));
  }

 private:
  // The first that starts there or later.
  int64_t PageAt(int64_t position) const { return (position + scan_.page_bytes - 1) / scan_.page_bytes; }

  Result<std::unique_ptr<RowStream>> OpenWhole(const std::string& query) const {
    const auto open = [&]() -> Result<std::unique_ptr<RowStream>> {
      ARROW_ASSIGN_OR_RAISE(Snapshot::Lease session, scan_.Open(snapshot_));
      return OpenCopyStream(std::move(session), query);
    };
    return memo_ ? memo_->Replayed(query + scan_.bound, open) : open();
  }

  Snapshot& snapshot_;
  Scan scan_;
  std::vector<ColumnPlan> plans_;
  std::shared_ptr<Memo> memo_;
  std::shared_ptr<arrow::Schema> schema_;
};

// Leaves `pages` at 0 unless the table has all its rows in its own heap, and the planner will go by ctid.
Status CountPages(PostgresqlSession& session, const TableName& table, Scan& scan) {
  constexpr int kFirstWithTidRangeScans = 14'00'00;
  if (PQserverVersion(session.handle()) < kFirstWithTidRangeScans) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session.Run(R"(
    SELECT current_setting('block_size'), pg_relation_size(c.oid)
    FROM pg_class c JOIN pg_am a ON a.oid = relam
    WHERE c.oid = $1::regclass AND relkind IN ('r', 'm') AND amname = 'heap' AND NOT relhassubclass
      AND NOT row_security_active(c.oid) AND has_table_privilege(c.oid, 'SELECT'))",
                                                        {table.Sql()}));
  if (rows.empty()) return Status::OK();
  scan.page_bytes = NumberOf(rows[0][0]);
  scan.pages = NumberOf(rows[0][1]) / scan.page_bytes;
  return Status::OK();
}

class Reader final : public DatabaseReader {
 public:
  explicit Reader(std::unique_ptr<Snapshot> snapshot) : snapshot_(std::move(snapshot)) {}

  SourceClock clock() const override { return snapshot_->clock(); }

  Result<std::vector<ListedTable>> ListTables() override {
    ARROW_ASSIGN_OR_RAISE(const Snapshot::Lease session, snapshot_->Lend());
    return postgresql::ListTables(*session);
  }

  Result<std::vector<std::string>> PrimaryKeyOf(const TableName& table) override {
    ARROW_ASSIGN_OR_RAISE(const SqlRows rows, Run(R"(
      SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
      WHERE conrelid = $1::regclass AND contype = 'p' ORDER BY array_position(conkey, attnum))",
                                                  {table.Sql()}));
    std::vector<std::string> key;
    for (const auto& row : rows) key.push_back(row[0].value_or(""));
    return key;
  }

  Result<std::unique_ptr<Source>> OpenSource(const SourceRequest& request, const SourceUse& use,
                                             const std::optional<LowerBound>& bound) override {
    ARROW_ASSIGN_OR_RAISE(const SqlSelection selection, SqlSelection::Of(request.definition));
    Scan scan;
    ARROW_ASSIGN_OR_RAISE(const std::vector<SourceColumn> columns, Describe(selection, scan));
    Bound(columns, bound, scan);
    ARROW_ASSIGN_OR_RAISE(std::vector<ColumnPlan> plans, Plan(columns, request.definition, use, scan));
    return OpenTypedSource(request,
                           std::make_unique<ScannedRows>(*snapshot_, std::move(scan), std::move(plans),
                                                         request.needs_distinct_lines ? use.memo : nullptr));
  }

 private:
  Result<SqlRows> Run(const std::string& sql, const std::vector<SqlValue>& values = {}) {
    ARROW_ASSIGN_OR_RAISE(const Snapshot::Lease session, snapshot_->Lend());
    return session->Run(sql, values);
  }

  // What the server finds wrong with the statement itself is the user's mistake.
  Status Blame(const PostgresqlSession& session, const PGresult* reply, const SqlSelection& selection) {
    const char* const code = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
    const std::string_view state = code != nullptr ? code : "";
    if (selection.table && state == "42P01") {
      ARROW_ASSIGN_OR_RAISE(const std::vector<ListedTable> tables, ListTables());
      return NoSuchTable(*selection.table, tables);
    }
    const Status failure = session.Failure(reply);
    const bool is_mistake = (state.starts_with("42") && state != "42501") || state.starts_with("22");
    return is_mistake ? MistakeWithMessage(failure.message()) : failure;
  }

  Result<std::vector<SourceColumn>> Describe(const SqlSelection& selection, Scan& scan) {
    ARROW_ASSIGN_OR_RAISE(const Snapshot::Lease session, snapshot_->Lend());
    // On its own, so that it is known to be one whole statement before it stands inside others.
    Reply reply(PQprepare(session->handle(), "", selection.Sql().c_str(), 0, nullptr));
    if (PQresultStatus(reply.get()) == PGRES_COMMAND_OK)
      reply.reset(PQdescribePrepared(session->handle(), ""));
    if (PQresultStatus(reply.get()) != PGRES_COMMAND_OK) return Blame(*session, reply.get(), selection);

    std::vector<SourceColumn> columns;
    std::string aliases;
    std::string types;
    std::string modifiers;
    for (int index = 0; index < PQnfields(reply.get()); ++index) {
      const std::string name = PQfname(reply.get(), index);
      // A query's names need not be distinct.
      const SourceColumn& column =
          columns.emplace_back(name, selection.table ? QuotedName(name) : Formatted("c{}", index),
                               PQftype(reply.get(), index), PQfmod(reply.get(), index));
      const std::string_view comma = index > 0 ? "," : "";
      aliases += Formatted("{}{}", comma, column.sql);
      types += Formatted("{}{}", comma, column.type);
      modifiers += Formatted("{}{}", comma, column.modifier);
    }
    if (selection.table) {
      scan.from = selection.table->Sql();
      ARROW_RETURN_NOT_OK(CountPages(*session, *selection.table, scan));
    } else {
      scan.from = Formatted("({}\n) AS query ({})", selection.query, aliases);
      const Reply nested(PQprepare(session->handle(), "", scan.Select("").c_str(), 0, nullptr));
      if (PQresultStatus(nested.get()) != PGRES_COMMAND_OK || PQnparams(reply.get()) > 0)
        return Mistake("a query is one SELECT that only reads, and has no parameters");
    }
    ARROW_ASSIGN_OR_RAISE(const SqlRows names,
                          session->Run("SELECT format_type(unnest($1::oid[]), unnest($2::int[]))",
                                       {"{" + types + "}", "{" + modifiers + "}"}));
    for (const auto& [column, name] : std::views::zip(columns, names))
      column.type_name = name[0].value_or("");
    return columns;
  }

  // A scan with a bound is one query, which can use an index.
  void Bound(const std::vector<SourceColumn>& columns, const std::optional<LowerBound>& bound, Scan& scan) {
    const auto index = ColumnOf(
        bound, columns | std::views::transform(&SourceColumn::name) | std::ranges::to<std::vector>());
    const auto type = index ? TypeToCompare(columns[*index], bound->kind) : std::nullopt;
    // Looking back can lead past the least value of a type.
    if (!type || !Run(Formatted("SELECT $1::{}", *type), {bound->value}).ok()) return;
    scan.where = Formatted(" WHERE {0} >= current_setting('flatbed.bound')::{1} OR {0} IS NULL",
                           columns[*index].sql, *type);
    scan.bound = bound->value;
    scan.pages = 0;
  }

  Result<Memo::Surveys> Survey(const std::vector<std::string>& aggregates, const Scan& scan) {
    // A query has at most 1,664 columns.
    constexpr size_t kAtOnce = 500;
    ARROW_ASSIGN_OR_RAISE(const Snapshot::Lease session, scan.Open(*snapshot_));
    Memo::Surveys surveys;
    for (size_t first = 0; first < aggregates.size(); first += kAtOnce) {
      std::string list = aggregates[first];
      for (size_t at = first + 1; at < std::min(first + kAtOnce, aggregates.size()); ++at)
        list += ", " + aggregates[at];
      ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session->Run(scan.Select(list)));
      for (size_t at = 0; at < rows[0].size(); at += 3)
        surveys.emplace_back(NumberOf(rows[0][at]) != 0, NumberOf(rows[0][at + 1]),
                             NumberOf(rows[0][at + 2]));
    }
    return surveys;
  }

  Result<std::vector<ColumnPlan>> Plan(const std::vector<SourceColumn>& columns, const Definition& definition,
                                       const SourceUse& use, const Scan& scan) {
    std::vector<ColumnUse> uses;
    std::vector<std::string> aggregates;
    std::vector<bool> is_surveyed;
    std::string key = scan.bound;
    for (const SourceColumn& column : columns) {
      const auto sql = SurveySql(column, uses.emplace_back(ColumnUse::Of(column.name, definition, use)), use);
      is_surveyed.push_back(sql.has_value());
      if (sql) key += aggregates.emplace_back(*sql);
    }
    Memo::Surveys surveys;
    if (!aggregates.empty()) {
      ARROW_ASSIGN_OR_RAISE(surveys, use.memo->Surveyed(key, [&] { return Survey(aggregates, scan); }));
    }
    std::vector<ColumnPlan> plans;
    for (size_t index = 0, next = 0; index < columns.size(); ++index) {
      plans.push_back(PlanColumn(columns[index], uses[index], use,
                                 is_surveyed[index] ? std::optional(surveys[next++]) : std::nullopt));
    }
    return plans;
  }

  std::unique_ptr<Snapshot> snapshot_;
};

}  // namespace

Result<std::vector<ListedTable>> ListTables(Session& session) {
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session.Run(R"(
    SELECT nspname, relname, pg_table_is_visible(c.oid), relispartition OR relkind NOT IN ('r', 'p')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
    ORDER BY 1, 2)"));
  std::vector<ListedTable> tables;
  for (const auto& row : rows)
    tables.push_back({{row[0].value_or(""), row[1].value_or("")}, row[2] == "t", row[3] == "t"});
  return tables;
}

Result<std::shared_ptr<DatabaseReader>> OpenReader(const Connection& connection) {
  ARROW_ASSIGN_OR_RAISE(auto snapshot, Snapshot::Take(connection));
  return std::make_shared<Reader>(std::move(snapshot));
}

}  // namespace flatbed::postgresql
