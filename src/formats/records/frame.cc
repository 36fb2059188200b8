#include "formats/records/frame.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

#include <algorithm>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "batch/field_filler.h"
#include "definition/complete.h"

namespace flatbed {
namespace {

Result<Expression> CompileInto(const Control& control, const Scope& scope, Field& field) {
  ARROW_ASSIGN_OR_RAISE(const Expression plain, Expression::Compile(control.expression, scope));
  if (!field.declared_type || field.declared_type->open_scale) field.declared_type = plain.type();
  return Expression::Compile(Formatted("cast(({}\n) as {})", control.expression, NameOf(field.type())),
                             scope);
}

}  // namespace

Result<std::unique_ptr<Frame>> Frame::Make(const SinkRequest& request, size_t type, const Scope& scope,
                                           const MakeStyle& make_style) {
  auto frame = std::make_unique<Frame>();
  const RecordType& record = request.definition.records[type];
  SinkRequest own = request;
  own.definition.record = record.name;
  own.definition.fields = FieldsToWrite(own.definition, record);
  for (Field& field : own.definition.fields) {
    std::optional<Expression>& expression = frame->controls_.emplace_back();
    const auto control = std::ranges::find(record.controls, field.name, &Control::field);
    if (control != record.controls.end()) {
      const auto compiled = CompileInto(*control, scope, field);
      ARROW_RETURN_NOT_OK(
          At(Formatted("{}: controls: {}", control->place, Printable(field.name)), compiled.status()));
      if (compiled->uses_line()) return Mistake("{}: a record that is written has no line()", control->place);
      expression = *compiled;
    } else if (field.mandatory && !field.default_value) {
      return AtField(
          field, Mistake("to be written, a mandatory field of {} needs a default or a control", record.name));
    }
    ARROW_RETURN_NOT_OK(FieldFiller::Make(field, own.definition));
  }
  ARROW_ASSIGN_OR_RAISE(frame->target_, TextTarget::Make(own, make_style));
  return frame;
}

std::vector<Total> Frame::totals() const {
  std::vector<Total> totals;
  for (const std::optional<Expression>& control : controls_) {
    if (control) totals.append_range(control->totals());
  }
  return totals;
}

Result<std::unique_ptr<Part>> Frame::Render(std::span<const Sum> sums) const {
  const Definition& definition = target_.definition;
  Batch batch;
  arrow::FieldVector fields;
  arrow::ArrayDataVector columns;
  for (const auto& [field, control] : std::views::zip(definition.fields, controls_)) {
    fields.push_back(ArrowFieldOf(field));
    if (control) {
      Inputs inputs{.rows = 1};
      std::vector<CellFault> faults;
      for (const Total& total : control->totals()) {
        if (!sums[0].Fits())
          faults.emplace_back(0, Fault{ErrorCode::kOutOfRange, "a sum has more than 38 digits"});
        inputs.totals.push_back(ColumnOfSums(total, sums.first(1)));
        sums = sums.subspan(1);
      }
      columns.push_back(Evaluator(*control).Evaluate(inputs, faults));
      if (!faults.empty()) batch.Reject(0, faults[0].fault, field.name, std::nullopt);
    } else if (field.default_value) {
      ARROW_ASSIGN_OR_RAISE(FieldFiller filler, FieldFiller::Make(field, definition));
      columns.push_back(filler.FromDefault(1));
    } else {
      ARROW_ASSIGN_OR_RAISE(const auto null, arrow::MakeArrayOfNull(fields.back()->type(), 1));
      columns.push_back(null->data());
    }
  }
  batch.rows = arrow::RecordBatch::Make(arrow::schema(std::move(fields)), 1, std::move(columns));
  ARROW_ASSIGN_OR_RAISE(const auto encoder, MakeTextEncoder(target_));
  ARROW_RETURN_NOT_OK(encoder->Add(batch));
  if (batch.errors.empty()) return encoder->Seal();
  const RowError& error = batch.errors[0];
  return Refuse({.code = ErrorCode::kUnwritable,
                 .message = Formatted("the target's {}{}{} cannot be written: {}", definition.record,
                                      error.field.empty() ? "" : ".", error.field, error.fault.message),
                 .field = error.field});
}

}  // namespace flatbed
