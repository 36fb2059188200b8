#include <algorithm>

#include "base/text.h"
#include "formats/delimited/delimited.h"
#include "formats/delimited/record_parser.h"
#include "formats/delimited/spreadsheet.h"
#include "formats/records/records_sink.h"
#include "formats/text/text_sink.h"

namespace flatbed {
namespace {

class DelimitedStyle final : public Style {
 public:
  DelimitedStyle(DelimitedDialect dialect, const Definition& definition, const Encoding& encoding)
      : dialect_(std::move(dialect)),
        null_values_(definition.null_values),
        is_next_line_unsafe_(encoding.is_ebcdic() && !definition.row_delimiter) {
    is_special_[static_cast<uint8_t>(kNextLine[0])] = is_next_line_unsafe_;
    // A reader that is not told the row delimiter takes CR and LF for one.
    for (const char c : "\r\n" + dialect_.delimiter + dialect_.line_ends.token()) {
      if (!IsContinuationByte(c)) is_special_[static_cast<uint8_t>(c)] = true;
    }
    for (size_t c = 0; c < is_special_.size(); ++c) is_special_[c] |= dialect_.starts_token[c];
    for (const Field& field : definition.fields) {
      slots.emplace_back(slots.size(), slots.empty() ? "" : dialect_.delimiter);
      is_text_.push_back(field.type().IsText());
    }
    row_suffix = dialect_.line_ends.token();
    if (definition.spreadsheet) spreadsheet_fields_ = definition.fields;
    is_mostly_plain_ = !definition.spreadsheet && null_values_ == std::vector<std::string>{""};
    for (size_t c = 0; c < is_special_.size(); ++c) {
      if (is_special_[c]) specials_ += static_cast<char>(c);
    }

    // A reader skips bare delimiters, and blank lines at the end. Outside a string, "" is null as well.
    const auto typed = std::ranges::find(is_text_, false);
    if (typed != is_text_.end() && dialect_.quote &&
        (slots.size() == 1 || definition.empty_rows == EmptyRows::kSkip)) {
      for (const Slot& slot : slots) {
        row_of_nulls += slot.prefix;
        if (std::cmp_equal(slot.column, typed - is_text_.begin())) row_of_nulls.append(2, *dialect_.quote);
      }
      row_of_nulls += row_suffix;
    }
  }

  Status Check(const Definition& definition) {
    // With "|" between fields and "||" after rows, an empty field would end the row.
    if (!ReadsBackAs("", "") ||
        (!null_values_.empty() && !null_values_[0].empty() && !IsOneField(null_values_[0]))) {
      return Mistake("the target's delimiter, row_delimiter and first null value cannot be told apart");
    }
    if (!definition.HasHeader()) return Status::OK();
    Pile<char> line;
    for (const Slot& slot : slots) {
      const std::string& name = definition.fields[slot.column].name;
      line.Append(slot.prefix);
      if (const auto fault =
              SpellValue(definition.spreadsheet ? NeverAFormula(name) : name, /*must_quote=*/false, line)) {
        return Mistake("the column name {} cannot be written: {}", Quoted(name), fault->message);
      }
    }
    header = std::string(line.bytes()) + row_suffix;
    return Status::OK();
  }

  void FindUnplain(size_t column, const Cells& cells, std::string_view all,
                   std::vector<uint32_t>& rows) const override {
    if (!is_mostly_plain_) return Style::FindUnplain(column, cells, all, rows);
    FindRowsWith(specials_, /*or_controls=*/false, cells, all, rows);
    int empty = 0;
    for (const int32_t length : std::span(cells.length, cells.count)) empty += length == 0 ? 1 : 0;
    if (empty == 0) return;
    const auto found = std::ssize(rows);
    for (uint32_t row = 0; row < cells.count; ++row) {
      if (cells.length[row] == 0) rows.push_back(row);
    }
    std::ranges::inplace_merge(rows, rows.begin() + found);
  }

  std::optional<Fault> Spell(size_t column, std::optional<std::string_view> value, Converter& /*converter*/,
                             Pile<char>& out) const override {
    const bool is_text = is_text_[column];
    if (!value) {
      if (!null_values_.empty() && !null_values_[0].empty()) {
        out.Append(null_values_[0]);
      } else if (is_text && null_values_.empty()) {
        return Unwritable("null has no spelling, since null_values is empty");
      }
      return std::nullopt;
    }
    const std::optional<std::string> respelled = Respelled(column, *value);
    if (respelled) value = *respelled;
    const bool reads_as_null = std::ranges::contains(null_values_, *value);
    if (reads_as_null && (!is_text || !dialect_.quote)) {
      return Unwritable(value->empty() ? "without quotes, an empty string would read back as null"
                                       : "the value is among null_values, so it would read back as null");
    }
    return SpellValue(*value, reads_as_null || (value->empty() && dialect_.quote), out);
  }

 private:
  static constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

  std::optional<std::string> Respelled(size_t column, std::string_view value) const {
    if (spreadsheet_fields_.empty()) return std::nullopt;
    return RespelledForSpreadsheet(spreadsheet_fields_[column], value);
  }

  bool HasSpecial(std::string_view text) const {
    bool found = false;
#pragma GCC unroll 8
    for (const char c : text) found |= is_special_[static_cast<uint8_t>(c)];
    return found;
  }

  bool HasOnlyPartsOfTokens(std::string_view value) const {
    return dialect_.delimiter.size() + row_suffix.size() > 2 &&
           std::ranges::none_of(value,
                                [&](char c) {
                                  return c == '\r' || c == '\n' || c == dialect_.quote ||
                                         c == dialect_.escape;
                                }) &&
           ReadsBackAs(value, value);
  }

  std::optional<Fault> SpellValue(std::string_view value, bool must_quote, Pile<char>& out) const {
    must_quote |= dialect_.quote && value.starts_with(kByteOrderMark);
    if (is_next_line_unsafe_ && value.contains(kNextLine)) {
      return Unwritable(
          "the value has an NL, which a reader could take for the line end; state a row_delimiter");
    }
    if (!must_quote && (!HasSpecial(value) || HasOnlyPartsOfTokens(value))) {
      out.Append(value);
      return std::nullopt;
    }
    const size_t start = out.size();
    const char protector =
        dialect_.escape && !dialect_.keep_escape ? *dialect_.escape : dialect_.quote.value_or(0);
    char* to = out.Room(2 * value.size() + 2);
    if (dialect_.quote) *to++ = *dialect_.quote;
    for (size_t at = 0; at < value.size(); ++at) {
      const char c = value[at];
      if (is_special_[static_cast<uint8_t>(c)]) {
        if (dialect_.keep_escape && dialect_.EscapedSize(value.substr(at)) > 0) {
          *to++ = value[at++];
        } else if (c == dialect_.quote ||
                   (protector == dialect_.escape &&
                    (c == protector ||
                     (!dialect_.quote && value.substr(at).starts_with(dialect_.delimiter))))) {
          *to++ = protector;
        }
      }
      *to++ = value[at];
    }
    if (dialect_.quote) *to++ = *dialect_.quote;
    out.AdvanceTo(to);

    // Quotes with doubling can carry anything. For the rest, the reader is the judge.
    const std::string_view spelled = out.bytes().substr(start);
    if ((!dialect_.quote || !dialect_.multiline) && value.find_first_of("\r\n") != std::string_view::npos) {
      return Unwritable(dialect_.quote ? "the value has a line break, and multiline is false"
                                       : "the value has a line break, and the target has no quote");
    }
    if (dialect_.quote && dialect_.multiline && !dialect_.escape) return std::nullopt;
    if (ReadsBackAs(spelled, value) && !std::ranges::contains(null_values_, spelled)) return std::nullopt;
    return Unwritable("the target's quote and escape cannot protect this value");
  }

  // Parses a row of three such fields, in which one stands first, between delimiters, and last.
  bool ParsesThrice(std::string_view spelled, auto check) const {
    thread_local Pile<char> row;
    row.Clear();
    for (const std::string& after : {dialect_.delimiter, dialect_.delimiter, row_suffix}) {
      row.Append(spelled);
      row.Append(after);
    }
    RecordParser parser(dialect_, 3, row.size());
    const ParsedRecord record = parser.Parse(row.bytes(), /*is_last=*/true);
    return record.outcome == ParsedRecord::Outcome::kWellFormed && record.next == row.size() && check(parser);
  }

  bool IsOneField(std::string_view spelled) const {
    return ParsesThrice(spelled,
                        [&](const RecordParser& parser) { return parser.ends()[0] == spelled.size(); });
  }

  bool ReadsBackAs(std::string_view spelled, std::string_view value) const {
    return ParsesThrice(spelled, [&](const RecordParser& parser) {
      return parser.ValueOf(0) == value && parser.ValueOf(1) == value && parser.ValueOf(2) == value;
    });
  }

  DelimitedDialect dialect_;
  std::vector<std::string> null_values_;
  bool is_next_line_unsafe_;
  std::vector<bool> is_text_;
  std::vector<Field> spreadsheet_fields_;  // none unless the target is for a spreadsheet
  std::array<bool, 256> is_special_{};
  std::string specials_{kByteOrderMark[0]};  // a value without any of these is plain
  bool is_mostly_plain_ = false;
};

}  // namespace

Result<std::unique_ptr<Style>> MakeDelimitedStyle(const Definition& definition) {
  ARROW_ASSIGN_OR_RAISE(const Encoding encoding, Encoding::Of(definition));
  const LineEnds line_ends =
      definition.row_delimiter ? LineEnds(LineEndToWrite(definition, encoding)) : LineEnds();
  ARROW_ASSIGN_OR_RAISE(DelimitedDialect dialect, DelimitedDialect::Make(definition, encoding, line_ends));
  auto style = std::make_unique<DelimitedStyle>(std::move(dialect), definition, encoding);
  ARROW_RETURN_NOT_OK(style->Check(definition));
  return style;
}

Result<std::unique_ptr<Sink>> OpenDelimitedSink(const SinkRequest& request) {
  SinkRequest settled = request;
  if (request.definition.spreadsheet) settled.definition = WithSpreadsheetDefaults(request.definition);
  return (request.definition.records.empty() ? OpenTextSink : OpenRecordsSink)(settled, MakeDelimitedStyle);
}

}  // namespace flatbed
