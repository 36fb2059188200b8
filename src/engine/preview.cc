#include "engine/preview.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/input.h"
#include "engine/lookup.h"
#include "values/encoding.h"
#include "values/names.h"

namespace flatbed {
namespace {

using Cell = Preview::Cell;
using Row = Preview::Row;

// A copy would read on, to settle an ambiguous field or to find rows. A source may have no end.
constexpr int64_t kMostBytesSurveyed = 8 * kMiB;
constexpr int64_t kMostBytesRead = 64 * kMiB;
constexpr size_t kMostCellBytes = 256;
// Keeps a batch to fewer rows than the steps list remarks on.
constexpr size_t kBytesAddedToRow = 16 * kKiB;

void Worsen(std::optional<Severity>& worst, Severity severity) {
  worst = std::max(worst.value_or(severity), severity);
}

// The rows of a batch, kept from before a step changes them.
struct Rows {
  explicit Rows(const Batch& batch) : table(batch.table), values(batch.rows) {
    for (uint32_t row = 0; row < batch.row_count(); ++row) records.push_back(batch.RecordOf(row));
    for (const RowError& error : batch.errors) faulty.insert(error.record);
  }

  std::optional<uint32_t> RowOf(uint32_t record) const {
    const auto found = std::ranges::lower_bound(records, record);
    if (found == records.end() || *found != record) return std::nullopt;
    return found - records.begin();
  }

  size_t table;
  std::shared_ptr<arrow::RecordBatch> values;
  std::vector<uint32_t> records;
  std::set<uint32_t> faulty;  // records, malformed or not
};

// One reading of the source's start, on one thread.
class Reading {
 public:
  Reading(const StepPlan& plan, size_t row_count, Preview& preview)
      : plan_(plan), row_count_(row_count), preview_(preview) {
    if (plan.target != nullptr || !plan.source->definition.record.empty()) only_table_ = plan.source->copied;
  }

  // Unique keys go to the ledger while `repeats` is null.
  Result<Summary> Run(Source& source, const std::vector<Repeats>* repeats, KeyLedger& ledger) {
    ARROW_RETURN_NOT_OK(DescribeTables());
    ARROW_ASSIGN_OR_RAISE(const auto steps, Steps::Make(plan_, repeats));
    ARROW_ASSIGN_OR_RAISE(const auto decoder,
                          source.MakeDecoder({.bytes_added = plan_.bytes_added() + kBytesAddedToRow}));
    Summary read = source.opening();
    for (Split split; !split.is_last && !preview_.has_more;) {
      ARROW_ASSIGN_OR_RAISE(split, source.NextSplit(kMiB));
      split.begin = read.end;
      split.first_line = read.lines + 1;
      if (!read.file_starts.empty()) split.lines_before_file = read.file_starts.back().lines;
      decoder->Start(split, [] { return true; });
      ARROW_RETURN_NOT_OK(ReadSplit(*decoder, *steps, ledger));
      read.Merge(decoder->summary(), split.first_line);
      read.needs_survey |= decoder->summary().needs_survey;
    }
    std::ranges::stable_sort(preview_.problems, {}, &ReportedError::line);
    return read;
  }

 private:
  Status DescribeTables() {
    for (const auto& [index, table] : std::views::enumerate(plan_.source->tables)) {
      const bool is_transformed = plan_.target != nullptr && only_table_ == index;
      const auto schema = is_transformed ? plan_.schema : table.MakeSchema();
      std::vector<Preview::Column>& columns = preview_.tables.emplace_back(table.name).columns;
      for (const auto& field : schema->fields()) {
        ARROW_ASSIGN_OR_RAISE(const Type type, TypeOf(*field->type()));
        columns.emplace_back(field->name(), type);
      }
    }
    return Status::OK();
  }

  Status ReadSplit(Decoder& decoder, Steps& steps, KeyLedger& ledger) {
    while (!preview_.has_more) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, decoder.Next());
      if (!batch) break;
      std::vector<Rows> as_read = {Rows(*batch)};
      for (const Batch& other : batch->others) as_read.emplace_back(other);
      StepTally tally;
      steps.Apply(*batch, tally);
      steps.Seal(tally);
      for (const KeyRun& run : tally.keys) ARROW_RETURN_NOT_OK(ledger.Add(run, /*line_shift=*/0));

      const std::optional<int64_t> next_line = TakeRows(as_read, *batch);
      TakeProblems(*batch, next_line.value_or(INT64_MAX));
      preview_.has_more = next_line || decoder.summary().end > kMostBytesRead;
      if (preview_.has_more && preview_.rows.size() < row_count_)
        preview_.report.notes.push_back(
            Formatted("a preview reads only the first {} MiB", kMostBytesRead / kMiB));
    }
    return Status::OK();
  }

  // Returns the line of the first row that there is no room for.
  std::optional<int64_t> TakeRows(const std::vector<Rows>& as_read, const Batch& batch) {
    const Rows result(batch);
    std::map<uint32_t, const Rows*> shown;  // by record
    for (const Rows& rows : as_read) {
      if (only_table_ && only_table_ != rows.table) continue;
      for (const uint32_t record : rows.faulty) shown.emplace(record, &rows);
      for (const uint32_t record : rows.records) {
        const bool is_filtered = only_table_ && !result.RowOf(record) && !result.faulty.contains(record);
        if (!is_filtered) shown.emplace(record, &rows);
      }
    }
    for (const auto& [record, rows] : shown) {
      const int64_t line = batch.origins->Lines()[record];
      if (preview_.rows.size() == row_count_) return line;
      Row& row = preview_.rows.emplace_back(rows->table, line);
      if (const auto index = only_table_ ? result.RowOf(record) : std::nullopt) {
        Fill(row, *result.values, *index, /*is_computed=*/true);
      } else if (const auto read_index = rows->RowOf(record)) {
        Fill(row, *rows->values, *read_index, /*is_computed=*/false);
      } else if (plan_.secrets.empty()) {
        const std::string_view text = batch.origins->TextOf(record);
        row.record = {
            Cell::State::kValue,
            WithoutMarkers(Abridged(text.substr(0, text.find_last_not_of("\r\n") + 1), kMostCellBytes))};
      } else {
        row.record = {Cell::State::kHidden};
      }
    }
    return std::nullopt;
  }

  void Fill(Row& row, const arrow::RecordBatch& values, uint32_t index, bool is_computed) const {
    for (const Preview::Column& column : preview_.tables[row.table].columns) {
      const size_t position = row.cells.size();
      Cell& cell = row.cells.emplace_back();
      if (!plan_.secrets.empty() && plan_.secrets.contains(FoldedName(column.name))) {
        cell.state = Cell::State::kHidden;
      } else if (is_computed ||
                 !std::ranges::contains(plan_.computed, position, &StepPlan::Computed::position)) {
        const auto texts = TextsOf(*values.column_data(static_cast<int>(position)), {&index, 1});
        cell = {texts[0] ? Cell::State::kValue : Cell::State::kNull,
                Abridged(texts[0].value_or(""), kMostCellBytes)};
      }
    }
  }

  void TakeProblems(Batch& batch, int64_t end_line) {
    std::vector<Rejection> rejections;
    TakeRejections(batch, {}, plan_.secrets, rejections);
    for (const Rejection& rejection : rejections) {
      const auto row = std::ranges::lower_bound(preview_.rows, rejection.line, {}, &Row::line);
      const bool is_shown = row != preview_.rows.end() && row->line == rejection.line;
      if (rejection.line >= end_line || (!is_shown && rejection.kind == Rejection::Kind::kRemark)) continue;
      for (const RowError& error : rejection.errors) {
        if (is_shown && !rejection.text.empty()) Mark(*row, error);
        if (!is_shown && preview_.problems.size() >= kMaxReportedErrors) break;
        preview_.problems.emplace_back(rejection.Report(error)).value =
            error.value;  // never the whole record
      }
    }
  }

  void Mark(Row& row, const RowError& error) const {
    Worsen(row.severity, error.severity);
    const std::vector<Preview::Column>& columns = preview_.tables[row.table].columns;
    const size_t position = std::ranges::find(columns, error.field, &Preview::Column::name) - columns.begin();
    if (position >= row.cells.size()) return;
    Cell& cell = row.cells[position];
    Worsen(cell.severity, error.severity);
    // The value of a unique key may be that of several fields.
    if (error.value.value_or("").empty() || error.fault.code == ErrorCode::kUnique) return;
    cell.state = Cell::State::kValue;
    cell.text = Abridged(*error.value, kMostCellBytes);
  }

  const StepPlan& plan_;
  size_t row_count_;
  Preview& preview_;
  std::optional<size_t> only_table_;
};

void CountLinesByFile(const Summary& read, std::span<const MemberReport> files, Preview& preview) {
  const auto lines_before = [&](int64_t line) {
    return line == 0 ? 0
                     : (std::ranges::lower_bound(read.file_starts, line, {}, &Summary::FileStart::lines) - 1)
                           ->lines;
  };
  for (Row& row : preview.rows) row.line -= lines_before(row.line);
  for (ReportedError& problem : preview.problems) {
    problem.file = files[problem.file_number].file;
    problem.line -= lines_before(problem.line);
  }
}

// Like a copy, it reads again if a value speaks against a guess, and if a unique key repeats.
Status FillPreview(const Job& job, size_t row_count, Preview& preview) {
  const Surroundings surroundings = SurroundingsOf(job);
  ARROW_ASSIGN_OR_RAISE(Input input, Input::Open(job, surroundings(job.source_definition.folder),
                                                 /*needs_distinct_lines=*/true));
  ARROW_RETURN_NOT_OK(input.SurveyStart({.most_bytes = kMostBytesSurveyed}));
  const bool is_transformed = !job.transformations.filters.empty() || !job.transformations.columns.empty();
  const Definition any_target;
  int64_t surveyed = job.tuning.sample_bytes;
  std::optional<std::vector<Repeats>> repeats;
  for (;;) {
    ARROW_ASSIGN_OR_RAISE(const auto source, input.OpenSource());
    preview = {.report = {.file = job.source, .notes = input.Notes(source->description())}};
    ARROW_ASSIGN_OR_RAISE(const StepPlan plan,
                          StepPlan::Make(source->description(), job.transformations,
                                         is_transformed ? &any_target : nullptr, surroundings));
    KeyLedger ledger(plan.key_count(), job.tuning.held_bytes);
    ARROW_ASSIGN_OR_RAISE(
        const Summary read,
        Reading(plan, row_count, preview).Run(*source, repeats ? &*repeats : nullptr, ledger));
    if (read.needs_survey && surveyed < kMostBytesRead && (read.end >= surveyed || input.many() != nullptr)) {
      surveyed = std::clamp(read.end, 2 * surveyed, kMostBytesRead);
      ARROW_RETURN_NOT_OK(input.SurveyStart({.least_bytes = surveyed, .most_bytes = kMostBytesSurveyed}));
      repeats.reset();
    } else if (plan.key_count() > 0 && !repeats) {
      ARROW_ASSIGN_OR_RAISE(repeats, ledger.FindRepeats(job.threads));
    } else {
      if (input.many() != nullptr) CountLinesByFile(read, input.BlankMembers(), preview);
      return Status::OK();
    }
  }
}

}  // namespace

Preview PreviewSource(const Job& job, size_t row_count) {
  Preview preview{.report = {.file = job.source}};
  if (const Status status = FillPreview(job, row_count, preview); !status.ok()) {
    preview = {.report = std::move(preview.report)};
    preview.report.Conclude(status);
  }
  return preview;
}

}  // namespace flatbed
