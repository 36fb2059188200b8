#include "formats/text/text_sink.h"

#include "base/text.h"
#include "formats/file_sink.h"
#include "formats/text/text_encoder.h"

namespace flatbed {
namespace {

class TextSink final : public FileSink {
 public:
  explicit TextSink(TextTarget target) : target_(std::move(target)), converter_(target_.encoding) {}

  // The header stands where the same definition would look for it.
  Status WriteOpening() {
    const Definition& definition = target_.definition;
    const std::string line_end = LineEndToWrite(definition, target_.encoding);
    std::string opening(target_.encoding.signature());
    int64_t line = 1;
    const auto skip_to = [&](int64_t wanted) {
      for (; line < wanted; ++line) opening += line_end;
    };
    if (!target_.style->header.empty()) {
      skip_to(definition.header_line.value_or(1));
      opening += target_.style->header;
      ++line;
    }
    skip_to(definition.first_data_row.value_or(1));

    std::string fixed_text = opening + target_.style->row_suffix;
    for (const Style::Slot& slot : target_.style->slots) fixed_text += slot.prefix;
    if (!definition.null_values.empty()) fixed_text += definition.null_values[0];
    if (!Converter(target_.encoding).CanEncode(fixed_text)) {
      return Mistake("{} lacks a character of the column names, delimiters or null_values",
                     Printable(target_.encoding.name()));
    }
    return WriteInOrder(opening, !target_.encoding.is_stateful());
  }

  int64_t split_bytes() const override { return 2 * kMiB; }
  size_t least_row_bytes() const override {
    return target_.style->BareRowSize() + target_.style->padded_bytes;
  }

  Result<std::unique_ptr<Encoder>> MakeEncoder() const override { return MakeTextEncoder(target_); }

  Status Append(Part& part) override {
    const auto& rows = static_cast<TextPart&>(part);
    ends_blank_ = rows.ends_blank.value_or(ends_blank_);
    return target_.encoding.is_stateful() ? WriteInOrder(rows.text.bytes(), false) : Write(rows.text.bytes());
  }

 private:
  Status WriteInOrder(std::string_view utf8, bool ends_text) {
    Pile<char> text;
    text.Append(utf8);
    ARROW_RETURN_NOT_OK(Finalize(target_, converter_, ends_text, text));
    return Write(text.bytes());
  }

  Status Finish() override {
    if (ends_blank_ && !target_.style->may_end_blank) {
      return Refuse(
          {ErrorCode::kUnwritable,
           "the last row of the one column is null, and a blank line at the end of a file is not a row; "
           "give null a spelling, as in --out null_values=NULL"});
    }
    return target_.encoding.is_stateful() ? WriteInOrder("", true) : Status::OK();
  }

  TextTarget target_;
  Converter converter_;
  bool ends_blank_ = false;
};

}  // namespace

Result<std::unique_ptr<Sink>> OpenTextSink(const SinkRequest& request, const MakeStyle& make_style) {
  if (request.definition.format != "json" &&
      (request.definition.header_lines > 1 || request.definition.footer_lines > 0)) {
    return Mistake("header_lines and footer_lines are only read; `records` writes a header and a trailer");
  }
  ARROW_ASSIGN_OR_RAISE(TextTarget target, TextTarget::Make(request, make_style));
  auto sink = std::make_unique<TextSink>(std::move(target));
  ARROW_RETURN_NOT_OK(sink->Stage(request));
  ARROW_RETURN_NOT_OK(sink->WriteOpening());
  return sink;
}

}  // namespace flatbed
