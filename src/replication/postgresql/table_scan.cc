#include "replication/postgresql/table_scan.h"

#include <atomic>
#include <future>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/postgresql/copy_stream.h"
#include "databases/target/table_shape.h"
#include "replication/postgresql/catalogue.h"
#include "replication/postgresql/text_rows.h"

namespace flatbed::replication {
namespace {

using postgresql::PostgresqlSession;
using postgresql::Snapshot;

// As positions count them, whatever the server's are.
constexpr int64_t kPageBytes = 8 * kKiB;
constexpr int64_t kPagesWorthAConnection = 256;

// Gives a job the rows that are prepared for it.
class OneSource final : public DatabaseReader {
 public:
  explicit OneSource(std::function<std::unique_ptr<TypedFile>()> make) : make_(std::move(make)) {}

  SourceClock clock() const override { return {}; }
  Result<std::vector<ListedTable>> ListTables() override { return std::vector<ListedTable>(); }
  Result<std::vector<std::string>> PrimaryKeyOf(const TableName& /*table*/) override {
    return std::vector<std::string>();
  }
  Result<std::unique_ptr<Source>> OpenSource(const SourceRequest& request, const SourceUse& /*use*/,
                                             const std::optional<LowerBound>& /*bound*/) override {
    return OpenTypedSource(request, make_());
  }

 private:
  std::function<std::unique_ptr<TypedFile>()> make_;
};

class StoppableStream final : public RowStream {
 public:
  StoppableStream(std::unique_ptr<RowStream> rows, std::stop_token stop)
      : rows_(std::move(rows)), stop_(std::move(stop)) {}

  Status Fill(Pile<char>& piece) override {
    return stop_.stop_requested() ? Status::Cancelled("stopped") : rows_->Fill(piece);
  }

 private:
  std::unique_ptr<RowStream> rows_;
  std::stop_token stop_;
};

Status OutcomeOf(const FileReport& report) {
  if (report.verdict == Verdict::kOk) return Status::OK();
  if (report.verdict == Verdict::kMistaken) return MistakeWithMessage(report.reason);
  if (report.errors.empty()) return Status::IOError(report.reason);
  const ReportedError& first = report.errors[0];
  return Refuse({first.fault.code, first.field.empty()
                                       ? first.fault.message
                                       : Formatted("in {}, {}", Quoted(first.field), first.fault.message)});
}

}  // namespace

const SegmentRanges* RangesOf(const Replication& settings, const TableName& table) {
  for (const auto& [written, ranges] : settings.segment_ranges) {
    const Result<TableName> name = TableName::Parse(written);
    if (name.ok() && name->name == table.name && (name->schema.empty() || name->schema == table.schema))
      return &ranges;
  }
  return nullptr;
}

// One of `count` parts of the table: a run of pages, or the rows between two boundaries.
class TableScan::Segment final : public TypedFile {
 public:
  Segment(TableScan& scan, const Table& table, int64_t index, int64_t count)
      : scan_(scan),
        table_(table),
        index_(index),
        is_by_value_(scan.ranges_ != nullptr && count > 1),
        first_page_(scan.first_pages_.back() * index / count),
        pages_(scan.first_pages_.back() * (index + 1) / count - first_page_),
        select_("SELECT " +
                SqlList(table.columns, [](const Column& each) { return QuotedName(each.name); })) {}

  // The sinks go by position, and a job would take "a" and "A" for one column.
  std::shared_ptr<arrow::Schema> schema() const override {
    arrow::FieldVector fields;
    for (size_t index = 0; index < table_.columns.size(); ++index)
      fields.push_back(arrow::field(Formatted("column {}", index + 1), arrow::utf8()));
    return arrow::schema(std::move(fields));
  }

  Result<Split> SplitAt(int64_t begin, int64_t bytes) override {
    if (is_by_value_) return kWholeResult;
    const int64_t end = std::min(PageAt(begin + std::max<int64_t>(bytes, 1)), pages_);
    return Split{.end = end * kPageBytes, .is_last = end == pages_};
  }

  Result<std::unique_ptr<RowReader>> MakeReader(std::span<const int> /*columns*/) const override {
    const auto open = [this](const Split& split) -> Result<std::unique_ptr<RowStream>> {
      Snapshot::Lease session = scan_.Borrow();
      ARROW_ASSIGN_OR_RAISE(const std::string query,
                            is_by_value_ ? QueryOfRange(*session) : QueryOfPages(split));
      ARROW_ASSIGN_OR_RAISE(auto rows,
                            OpenCopyStream(std::move(session), query, postgresql::CopyFormat::kText));
      return std::make_unique<StoppableStream>(std::move(rows), scan_.task_.stop);
    };
    return MakeStreamReader(open, is_by_value_ ? Positions::kOfStream : Positions::kOfTable,
                            MakeCopyTextDecoder(table_));
  }

 private:
  static int64_t PageAt(int64_t position) { return (position + kPageBytes - 1) / kPageBytes; }

  std::string QueryOfPages(const Split& split) const {
    std::vector<std::string> queries;
    for (const auto& [heap, start, end] : std::views::zip(scan_.anatomy_.heaps, scan_.first_pages_,
                                                          scan_.first_pages_ | std::views::drop(1))) {
      const int64_t from = std::max(first_page_ + PageAt(split.begin), start);
      const int64_t to = std::min(first_page_ + std::min(PageAt(split.end), pages_), end);
      if (from >= to) continue;
      queries.push_back(Formatted("{} FROM ONLY {} WHERE ctid >= '({},0)' AND ctid < '({},0)'", select_,
                                  heap.sql_name, from - start, to - start));
    }
    if (queries.empty()) return Formatted("{} FROM {} LIMIT 0", select_, scan_.from_);
    return SqlList(queries, std::identity(), " UNION ALL ");
  }

  // COPY takes no parameters, so it finds the boundaries in settings. Nulls are in the last segment.
  Result<std::string> QueryOfRange(Session& session) const {
    const std::vector<std::string>& boundaries = scan_.ranges_->boundaries;
    const bool has_upper = scan_.task_.settings.range_includes == RangeBound::kUpper;
    const bool is_last = index_ == std::ssize(boundaries);
    ARROW_RETURN_NOT_OK(
        session.Run("SELECT set_config('flatbed.low', $1, true), set_config('flatbed.high', $2, true)",
                    {index_ > 0 ? boundaries[index_ - 1] : "", is_last ? "" : boundaries[index_]}));
    const std::string column = QuotedName(scan_.ranges_->column);
    const auto compared = [&](std::string_view how, std::string_view bound) {
      return Formatted("{} {} current_setting('flatbed.{}')::{}", column, how, bound, scan_.range_type_);
    };
    const std::string above = index_ > 0 ? compared(has_upper ? ">" : ">=", "low") : "true";
    return Formatted(
        "{} FROM {} WHERE {} {}", select_, scan_.from_, above,
        is_last ? Formatted("OR {} IS NULL", column) : "AND " + compared(has_upper ? "<=" : "<", "high"));
  }

  TableScan& scan_;
  const Table& table_;
  int64_t index_;
  bool is_by_value_;
  int64_t first_page_;
  int64_t pages_;
  std::string select_;
};

Result<std::unique_ptr<TableScan>> TableScan::Open(const Task& task, Snapshot& snapshot,
                                                   PostgresqlSession& present, const TableName& name,
                                                   const std::string& publication) {
  std::unique_ptr<TableScan> scan(new TableScan(task, name));
  ARROW_ASSIGN_OR_RAISE(const Snapshot::Lease first, snapshot.Lend());
  ARROW_ASSIGN_OR_RAISE(const auto then, Inspect(*first, {&name, 1}, publication));
  if (!then[0] || then[0]->anatomy.membership == 0) return nullptr;
  scan->anatomy_ = then[0]->anatomy;
  scan->from_ = (scan->anatomy_.is_partitioned ? "" : "ONLY ") + name.Sql();
  const std::string lock = Formatted("LOCK TABLE {} IN ACCESS SHARE MODE", scan->from_);
  const Status locked = first->Run(lock).status();
  ARROW_ASSIGN_OR_RAISE(const auto now, Inspect(present, {&name, 1}, publication));
  if (!now[0] || now[0]->anatomy != scan->anatomy_) return nullptr;
  ARROW_RETURN_NOT_OK(locked);
  ARROW_RETURN_NOT_OK(scan->CountPages(*first));
  ARROW_RETURN_NOT_OK(scan->FindRanges(*first));

  scan->sessions_ = {first};
  const int64_t wanted = std::min<int64_t>(
      {task.job.threads, DatabaseReader::kMostThreads, scan->first_pages_.back() / kPagesWorthAConnection});
  while (std::ssize(scan->sessions_) < wanted) {
    ARROW_ASSIGN_OR_RAISE(Snapshot::Lease session, snapshot.Lend());
    // To queue behind DDL that waits for the first session would never end.
    if (!session->Run(lock + " NOWAIT").ok()) return nullptr;
    scan->sessions_.push_back(std::move(session));
  }
  for (const Snapshot::Lease& session : scan->sessions_) scan->idle_.push_back(session.get());
  return scan;
}

Status TableScan::CountPages(Session& session) {
  const std::string oids =
      SqlList(anatomy_.heaps, [](const Anatomy::Heap& heap) { return std::to_string(heap.oid); });
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session.Run(R"(
    SELECT pg_relation_size(heap) / current_setting('block_size')::int
    FROM unnest($1::oid[]) WITH ORDINALITY AS heaps(heap, place) ORDER BY place)",
                                                        {"{" + oids + "}"}));
  first_pages_ = {0};
  for (const auto& row : rows) first_pages_.push_back(first_pages_.back() + IntegerOf(row[0]));
  return Status::OK();
}

Status TableScan::FindRanges(Session& session) {
  ranges_ = RangesOf(task_.settings, name_);
  if (ranges_ == nullptr) return Status::OK();
  const auto attribute = std::ranges::find(anatomy_.attributes, ranges_->column, &Anatomy::Attribute::name);
  if (attribute == anatomy_.attributes.end())
    return Mistake("segment_ranges: the table has no column {}", Quoted(ranges_->column));
  ARROW_ASSIGN_OR_RAISE(const Column column,
                        TypeNames(session).ColumnOf(attribute->type, attribute->modifier));
  range_type_ = column.sql_type;
  const std::vector<std::string>& boundaries = ranges_->boundaries;
  for (size_t index = 0; index < boundaries.size(); ++index) {
    // The column lends its collation.
    const Result<SqlRows> rises =
        session.Run(Formatted("SELECT coalesce((SELECT {0} FROM {1} LIMIT 0), $1::text::{2}) < $2::text::{2}",
                              QuotedName(ranges_->column), from_, range_type_),
                    {boundaries[index > 0 ? index - 1 : 0], boundaries[index]});
    if (!rises.ok()) return Mistake("segment_ranges: {}", rises.status().message());
    if (index > 0 && (*rises)[0][0] != "t")
      return Mistake("segment_ranges: the boundaries must rise, and {} does not", Quoted(boundaries[index]));
  }
  return Status::OK();
}

// There are as many sessions as threads that read.
Snapshot::Lease TableScan::Borrow() {
  const std::scoped_lock lock(mutex_);
  PostgresqlSession* const session = idle_.back();
  idle_.pop_back();
  return {session, [this](PostgresqlSession* lent) {
            const std::scoped_lock returning(mutex_);
            idle_.push_back(lent);
          }};
}

Result<int64_t> TableScan::ReadInto(const Table& table, std::vector<std::unique_ptr<Sink>> sinks) {
  const int64_t count = std::ssize(sinks);
  const int64_t at_once = std::min(count, std::ssize(sessions_));
  std::atomic<int64_t> next = 0;
  std::atomic<int64_t> rows = 0;
  std::atomic<bool> has_failed = false;
  const auto work = [&] {
    for (int64_t index = next++; index < count && !has_failed; index = next++) {
      Job job{.source = name_.Text(),
              .source_definition = {.format = "database"},
              .source_database = task_.job.source_database,
              .reader = std::make_shared<OneSource>(
                  [&] { return std::make_unique<Segment>(*this, table, index, count); }),
              .threads = static_cast<int>(std::ssize(sessions_) / at_once)};
      job.open_sink = [&](const SinkRequest&) -> Result<std::unique_ptr<Sink>> {
        if (sinks[index]) return std::move(sinks[index]);
        return Refuse({ErrorCode::kDatabase, "the target refuses a row"});
      };
      const FileReport report = RunJob(job);
      rows += report.counts.rows_written;
      // What fails after the first failure may do so because of it.
      if (report.verdict != Verdict::kOk && !has_failed.exchange(true)) return OutcomeOf(report);
    }
    return Status::OK();
  };
  std::vector<std::future<Status>> others;
  while (std::ssize(others) + 1 < at_once) others.push_back(std::async(std::launch::async, work));
  Status status = work();
  for (std::future<Status>& other : others) status &= other.get();
  ARROW_RETURN_NOT_OK(status);
  return rows.load();
}

}  // namespace flatbed::replication
