#include "formats/records/records_sink.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "batch/batch_evaluator.h"
#include "definition/complete.h"
#include "formats/records/frame.h"
#include "formats/text/text_sink.h"
#include "stores/local/temporary_file.h"

namespace flatbed {
namespace {

struct SummedPart final : Part {
  size_t bytes() const override { return text->bytes(); }

  std::unique_ptr<Part> text;
  std::vector<Sum> sums;
};

// Sums the terms of the rows that are written.
class SummingEncoder final : public Encoder {
 public:
  SummingEncoder(std::unique_ptr<Encoder> text, std::span<const Total> totals)
      : text_(std::move(text)), sums_(totals.size()) {
    for (const Total& total : totals) {
      std::optional<BatchEvaluator>& term = terms_.emplace_back();
      if (total.term) term.emplace(*total.term, "", "for a total of the target: ");
    }
  }

  Status Add(Batch& batch) override {
    EvaluateTerms(batch);
    if (batch.errors_dropped < batch.errors.size()) {
      batch.DropRejected();
      EvaluateTerms(batch);
    }
    ARROW_RETURN_NOT_OK(text_->Add(batch));
    for (const auto& [values, sum] : std::views::zip(values_, sums_)) {
      for (int64_t row = 0; values && row < values->length; ++row) {
        if (IsValid(*values, row) && !batch.IsRejected(row)) sum.Add(NumberAt(*values, row));
      }
    }
    return Status::OK();
  }

  size_t held_bytes() const override { return text_->held_bytes(); }

  Result<std::unique_ptr<Part>> Seal() override {
    auto part = std::make_unique<SummedPart>();
    ARROW_ASSIGN_OR_RAISE(part->text, text_->Seal());
    part->rows = part->text->rows;
    part->sums = std::exchange(sums_, std::vector<Sum>(terms_.size()));
    return part;
  }

 private:
  void EvaluateTerms(Batch& batch) {
    values_.clear();
    for (std::optional<BatchEvaluator>& term : terms_)
      values_.push_back(term ? term->Evaluate(batch) : nullptr);
  }

  std::unique_ptr<Encoder> text_;
  std::vector<std::optional<BatchEvaluator>> terms_;
  arrow::ArrayDataVector values_;
  std::vector<Sum> sums_;
};

class RecordsSink final : public Sink {
 public:
  Status Open(const SinkRequest& request, const MakeStyle& make_style) {
    ARROW_RETURN_NOT_OK(MakeFrames(request, make_style));
    ARROW_ASSIGN_OR_RAISE(text_, OpenTextSink(request, make_style));
    return holds_rows_ ? Status::OK() : WriteFrames(/*are_leading=*/true);
  }

  int64_t split_bytes() const override { return text_->split_bytes(); }
  size_t least_row_bytes() const override { return text_->least_row_bytes(); }

  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    ARROW_ASSIGN_OR_RAISE(auto encoder, text_->MakeEncoder());
    return std::make_unique<SummingEncoder>(std::move(encoder), totals_);
  }

  Status Append(Part& part) override {
    const auto& summed = static_cast<SummedPart&>(part);
    rows_ += part.rows;
    for (const auto& [sum, more] : std::views::zip(sums_, summed.sums)) {
      sum.Add(more.value);
      sum.has_overflowed |= more.has_overflowed;
    }
    if (!holds_rows_) return text_->Append(*summed.text);
    held_sizes_.push_back(summed.bytes());
    return held_.Append(static_cast<TextPart&>(*summed.text).text.bytes());
  }

  Result<std::string> Prepare() override {
    for (const auto& [total, sum] : std::views::zip(totals_, sums_)) {
      if (!total.term) sum.value = CountOf(total.record);
    }
    if (holds_rows_) {
      ARROW_RETURN_NOT_OK(WriteFrames(/*are_leading=*/true));
      ARROW_RETURN_NOT_OK(WriteHeldRows());
    }
    ARROW_RETURN_NOT_OK(WriteFrames(/*are_leading=*/false));
    return text_->Prepare();
  }

  Status Commit(std::span<const std::string> handles, std::string_view receipt) override {
    return text_->Commit(handles, receipt);
  }
  Result<bool> Recover(std::span<const std::string> handles) override { return text_->Recover(handles); }

 private:
  struct Placed {
    size_t type;
    bool is_leading;
    size_t first_total;
    std::unique_ptr<Frame> frame;
  };

  Status MakeFrames(const SinkRequest& request, const MakeStyle& make_style) {
    const Definition& definition = request.definition;
    ARROW_ASSIGN_OR_RAISE(copied_, CopiedRecordType(definition));
    if (!definition.records[copied_].controls.empty()) {
      return Mistake("{}: the rows' own fields are computed with --column, not by controls",
                     definition.records[copied_].place);
    }
    Scope scope = request.surroundings;
    for (const RecordType& type : definition.records) scope.counted.push_back({.record = type.name});
    for (const Field& field : definition.fields) {
      scope.counted[copied_].variables.push_back(
          {.record = definition.record, .name = field.name, .type = field.type()});
    }
    for (size_t index = 0; index < definition.records.size(); ++index) {
      const RecordType& type = definition.records[index];
      const bool is_parent = std::ranges::contains(definition.records, type.name, &RecordType::parent);
      const bool stands_once =
          type.occurs ? type.occurs == Occurs::kOnce : type.position || !type.controls.empty() || is_parent;
      if (index == copied_ || type.skip || !stands_once) continue;
      ARROW_ASSIGN_OR_RAISE(auto frame, Frame::Make(request, index, scope, make_style));
      const bool is_leading = type.position ? type.position == Position::kFirst
                                            : is_parent || (index < copied_ && type.controls.empty());
      const size_t first_total = totals_.size();
      totals_.append_range(frame->totals());
      holds_rows_ |= is_leading && totals_.size() > first_total;
      frames_.emplace_back(index, is_leading, first_total, std::move(frame));
    }
    sums_.resize(totals_.size());
    return Status::OK();
  }

  int64_t CountOf(std::optional<size_t> type) const {
    if (!type) return rows_ + std::ssize(frames_);
    return type == copied_ ? rows_ : std::ranges::count(frames_, *type, &Placed::type);
  }

  Status WriteFrames(bool are_leading) {
    for (const auto& [type, is_leading, first_total, frame] : frames_) {
      if (is_leading != are_leading) continue;
      ARROW_ASSIGN_OR_RAISE(const auto part, frame->Render(std::span(sums_).subspan(first_total)));
      ARROW_RETURN_NOT_OK(text_->Append(*part));
    }
    return Status::OK();
  }

  Status WriteHeldRows() {
    TextPart part;
    for (int64_t offset = 0; const size_t size : held_sizes_) {
      part.text.Clear();
      ARROW_RETURN_NOT_OK(held_.ReadAt(offset, {part.text.Room(size), size}));
      part.text.Advance(size);
      offset += static_cast<int64_t>(size);
      ARROW_RETURN_NOT_OK(text_->Append(part));
    }
    return Status::OK();
  }

  std::unique_ptr<Sink> text_;
  size_t copied_ = 0;
  std::vector<Placed> frames_;
  std::vector<Total> totals_;
  std::vector<Sum> sums_;
  int64_t rows_ = 0;

  // A header with totals is known last, so the rows wait for it.
  bool holds_rows_ = false;
  TemporaryFile held_{8 * kMiB};
  std::vector<size_t> held_sizes_;
};

}  // namespace

Result<std::unique_ptr<Sink>> OpenRecordsSink(const SinkRequest& request, const MakeStyle& make_style) {
  auto sink = std::make_unique<RecordsSink>();
  ARROW_RETURN_NOT_OK(sink->Open(request, make_style));
  return sink;
}

}  // namespace flatbed
