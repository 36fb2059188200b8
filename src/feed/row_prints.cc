#include "feed/row_prints.h"

#include <algorithm>

#include "batch/passing_sink.h"
#include "feed/loader.h"
#include "values/column_printer.h"
#include "values/names.h"

namespace flatbed {
namespace {

uint64_t Mixed(uint64_t print, uint64_t more) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  const uint64_t product = (print ^ more) * kOdd;
  return product ^ (product >> 29);
}

struct PrintsPart final : Part {
  size_t bytes() const override { return prints.size() * sizeof(RowPrint); }

  std::vector<RowPrint> prints;
};

class PrintEncoder final : public Encoder {
 public:
  explicit PrintEncoder(uint64_t one_in) : one_in_(one_in) {}

  Status AddColumn(int index, const Field& field, bool is_of_key) {
    ARROW_ASSIGN_OR_RAISE(auto printer,
                          ColumnPrinter::Make({.declared_type = field.type(), .native = field.native}, {}));
    columns_.emplace_back(index, is_of_key, std::move(printer));
    has_key_ |= is_of_key;
    return Status::OK();
  }

  Status Add(Batch& batch) override {
    std::vector<RowPrint> prints(batch.row_count());
    std::vector<CellFault> faults;
    for (Column& column : columns_) {
      const Cells cells = column.printer.Print(*batch.rows->column_data(column.index), faults);
      for (size_t row = 0; row < prints.size(); ++row) {
        const uint64_t value = cells.IsNull(row) ? 1 : std::hash<std::string_view>()(cells[row]);
        prints[row].row = Mixed(prints[row].row, value);
        if (column.is_of_key || !has_key_) prints[row].key = Mixed(prints[row].key, value);
      }
    }
    part_->rows += std::ssize(prints);
    std::ranges::copy_if(prints, std::back_inserter(part_->prints),
                         [&](const RowPrint& print) { return print.key % one_in_ == 0; });
    return Status::OK();
  }

  size_t held_bytes() const override { return part_->bytes(); }
  Result<std::unique_ptr<Part>> Seal() override {
    return std::exchange(part_, std::make_unique<PrintsPart>());
  }

 private:
  struct Column {
    int index;
    bool is_of_key;
    ColumnPrinter printer;
  };

  uint64_t one_in_;
  std::vector<Column> columns_;
  bool has_key_ = false;
  std::unique_ptr<PrintsPart> part_ = std::make_unique<PrintsPart>();
};

class PrintSink final : public PassingSink {
 public:
  PrintSink(const PrintRules& rules, PrintedRows& rows) : rules_(rules), rows_(rows) {}

  int64_t split_bytes() const override { return 4 * kMiB; }

  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    auto encoder = std::make_unique<PrintEncoder>(rules_.one_in);
    for (int index = 0; index < std::ssize(rows_.fields); ++index) {
      const Field& field = rows_.fields[index];
      const Kind kind = field.type().kind;
      const auto is_named = [&](const std::string& name) {
        return FoldedName(name) == FoldedName(field.name);
      };
      if (kind == Kind::kJson || (kind == Kind::kDateTime && rules_.ignores_datetimes) ||
          std::ranges::any_of(rules_.ignored, is_named))
        continue;
      ARROW_RETURN_NOT_OK(encoder->AddColumn(index, field, std::ranges::any_of(rules_.key, is_named)));
    }
    return encoder;
  }

  Status Append(Part& part) override {
    rows_.count += part.rows;
    rows_.prints.append_range(static_cast<PrintsPart&>(part).prints);
    return Status::OK();
  }

 private:
  const PrintRules& rules_;
  PrintedRows& rows_;
};

}  // namespace

Result<PrintedRows> PrintRows(Job job, const PrintRules& rules) {
  PrintedRows rows;
  job.target.reset();
  job.target_database.reset();
  job.open_sink = [&](const SinkRequest& request) -> Result<std::unique_ptr<Sink>> {
    rows = {.fields = request.definition.fields};
    return std::make_unique<PrintSink>(rules, rows);
  };
  const FileReport report = RunJob(job);
  if (!IsDone(report)) return Status::IOError(report.file, ": ", report.reason);
  return rows;
}

}  // namespace flatbed
