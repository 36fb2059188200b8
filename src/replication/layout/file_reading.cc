#include "replication/layout/file_reading.h"

#include "base/formatted.h"
#include "base/text.h"
#include "batch/passing_sink.h"
#include "replication/layout/row_reader.h"

namespace flatbed::replication::layout {
namespace {

struct RowsPart final : Part {
  size_t bytes() const override { return size; }

  std::vector<ChangeRows> batches;
  size_t size = 0;
};

class RowsEncoder final : public Encoder {
 public:
  explicit RowsEncoder(RowReader reader) : reader_(std::move(reader)) {}

  Status Add(Batch& batch) override {
    ARROW_ASSIGN_OR_RAISE(ChangeRows rows, reader_.Read(batch));
    if (!batch.errors.empty() || rows.size() == 0) return Status::OK();
    part_->rows += static_cast<int64_t>(rows.size());
    part_->size += rows.bytes();
    part_->batches.push_back(std::move(rows));
    return Status::OK();
  }
  size_t held_bytes() const override { return part_->size; }
  Result<std::unique_ptr<Part>> Seal() override { return std::exchange(part_, std::make_unique<RowsPart>()); }

 private:
  RowReader reader_;
  std::unique_ptr<RowsPart> part_ = std::make_unique<RowsPart>();
};

class RowsSink final : public PassingSink {
 public:
  RowsSink(const FilePlan& plan, std::vector<Field> fields, const Reading& reading)
      : plan_(plan), fields_(std::move(fields)), reading_(reading) {}

  int64_t split_bytes() const override { return kMiB; }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    ARROW_ASSIGN_OR_RAISE(RowReader reader, RowReader::Make(plan_, fields_));
    return std::make_unique<RowsEncoder>(std::move(reader));
  }

  Status Append(Part& part) override {
    for (ChangeRows& rows : static_cast<RowsPart&>(part).batches) {
      const int64_t before = std::exchange(count_, count_ + static_cast<int64_t>(rows.size()));
      ARROW_RETURN_NOT_OK(reading_.take(std::move(rows), before));
    }
    return Status::OK();
  }

 private:
  const FilePlan& plan_;
  std::vector<Field> fields_;
  const Reading& reading_;
  int64_t count_ = 0;
};

// The engine skips the blank lines at the end of a file. In a table of one column they are null rows.
int64_t CountLastNullRows(const FilePlan& plan, const Counts& counts) {
  const Definition& definition = plan.definition;
  if (plan.is_empty || definition.format != "delimited" || definition.fields.size() != 1 ||
      definition.empty_rows != EmptyRows::kKeep || !std::ranges::contains(definition.null_values, "") ||
      plan.table->has_key() || plan.places[0].is_mandatory)
    return 0;
  const int64_t blank = counts.lines_skipped - (*definition.first_data_row - 1) - definition.footer_lines;
  return std::max<int64_t>(std::min(blank, plan.record_count.value_or(INT64_MAX) - counts.rows_read), 0);
}

Status Finish(const FilePlan& plan, const Reading& reading, Counts& counts) {
  constexpr int64_t kRowsAtOnce = 65'536;
  int64_t left = CountLastNullRows(plan, counts);
  counts.lines_skipped -= left;
  for (bool is_needed = left > 0 || counts.rows_read == 0; is_needed; is_needed = left > 0) {
    const int64_t count = std::min(left, kRowsAtOnce);
    ARROW_ASSIGN_OR_RAISE(ChangeRows nulls, ChangeRows::OfNulls(plan.table, count));
    ARROW_RETURN_NOT_OK(reading.take(std::move(nulls), counts.rows_read));
    counts.rows_written = counts.rows_read += count;
    left -= count;
  }
  if (plan.record_count.value_or(counts.rows_read) == counts.rows_read) return Status::OK();
  return Refuse(
      {ErrorCode::kControl, Formatted("the file has {}, and the recordCount of its .dfm is {}",
                                      Counted(counts.rows_read, "row"), WithCommas(*plan.record_count))});
}

}  // namespace

FileReport ReadFile(const Task& task, const FilePlan& plan, const Reading& reading) {
  Job job{.source = plan.path,
          .source_definition = plan.definition,
          .threads = task.job.threads,
          .tuning = task.job.tuning};
  constexpr int64_t kAllBytes = int64_t{1} << 50;
  if (!reading.start_again) job.tuning.sample_bytes = kAllBytes;
  bool is_open = false;
  job.open_sink = [&](const SinkRequest& request) -> Result<std::unique_ptr<Sink>> {
    if (std::exchange(is_open, true)) {
      if (!reading.start_again) return Status::IOError("the file has changed while it was read");
      reading.start_again();
    }
    return std::make_unique<RowsSink>(plan, request.definition.fields, reading);
  };
  FileReport report = plan.is_empty ? FileReport{.file = plan.path} : RunJob(job);
  if (report.verdict == Verdict::kOk) report.Conclude(Finish(plan, reading, report.counts));
  return report;
}

}  // namespace flatbed::replication::layout
