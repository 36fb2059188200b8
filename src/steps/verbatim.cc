#include "steps/verbatim.h"

#include <arrow/type.h>

#include <ranges>

#include "values/gather.h"
#include "values/numbers.h"

namespace flatbed {
namespace {

void SetColumn(size_t index, std::shared_ptr<arrow::ArrayData> column, Batch& batch) {
  arrow::FieldVector fields = batch.rows->schema()->fields();
  arrow::ArrayDataVector columns = batch.rows->column_data();
  fields[index] = fields[index]->WithType(column->type);
  columns[index] = std::move(column);
  batch.rows =
      arrow::RecordBatch::Make(arrow::schema(std::move(fields)), batch.rows->num_rows(), std::move(columns));
}

}  // namespace

Result<Verbatim> Verbatim::Make(const VerbatimPlan& plan, const Description& source) {
  Verbatim verbatim(plan);
  for (const size_t column : plan.columns) {
    Field field = source.tables[0].fields[column].field;
    field.mandatory = false;  // the source has seen to that, and to a default
    field.default_value.reset();
    ARROW_ASSIGN_OR_RAISE(auto printer, ColumnPrinter::Make({}, source.definition));
    ARROW_ASSIGN_OR_RAISE(auto filler, FieldFiller::Make(field, source.definition));
    const bool is_exact = field.type().IsNumber() && field.type().kind != Kind::kFloat;
    verbatim.readers_.emplace_back(std::move(printer), std::move(filler),
                                   is_exact && plan.without_exponent != nullptr);
  }
  return verbatim;
}

void Verbatim::SetAside(Batch& batch) {
  if (!batch.rows) return;
  rows_.resize(batch.origins->record_count());
  for (uint32_t row = 0; row < batch.row_count(); ++row) rows_[batch.RecordOf(row)] = row;
  texts_.clear();
  for (const auto& [column, reader] : std::views::zip(plan_->columns, readers_)) {
    texts_.push_back(batch.ColumnAt(column));
    std::vector<CellFault> faults;  // text has none
    const Cells cells = reader.printer.Print(*texts_.back(), faults);
    SetColumn(column,
              reader.filler.FromCells(reader.drops_exponents ? WithoutExponents(cells) : cells, batch),
              batch);
  }
}

Cells Verbatim::WithoutExponents(const Cells& cells) {
  Cells plain = store_.Make(nullptr, cells.count);
  plain_.Clear();
  for (size_t row = 0; row < cells.count; ++row) {
    const std::string_view text = cells[row];
    plain.begin[row] = plain_.size();
    if (text.find_first_of("eE") != std::string_view::npos && ParseFloat(text)) {
      plain_.Append(plan_->without_exponent(text));
    } else {
      plain_.Append(text);
    }
    plain.length[row] =
        cells.IsNull(row) ? kNullCell : static_cast<int32_t>(plain_.size() - plain.begin[row]);
  }
  plain.text = plain_.data();
  return plain;
}

void Verbatim::PutBack(Batch& batch) const {
  std::vector<uint32_t> left(batch.row_count());
  for (size_t row = 0; row < left.size(); ++row) left[row] = rows_[batch.RecordOf(row)];
  for (const auto& [text, target_field] : plan_->uses)
    SetColumn(target_field, Gather(*texts_[text], left), batch);
}

}  // namespace flatbed
