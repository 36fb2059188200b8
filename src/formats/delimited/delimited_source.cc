#include <algorithm>
#include <set>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/delimited/delimited.h"
#include "formats/delimited/delimited_scanner.h"
#include "formats/delimited/record_parser.h"
#include "formats/delimited/sniffer.h"
#include "formats/records/records_source.h"
#include "formats/text/text_source.h"
#include "values/names.h"

namespace flatbed {
namespace {

using Size = Result<std::optional<size_t>>;

Status CheckColumnLimit(size_t columns, int64_t line) {
  if (columns <= kMaxColumns) return Status::OK();
  return Refuse(
      {.code = ErrorCode::kLimitExceeded,
       .message = Formatted("{} pass the limit of {}", Counted(static_cast<int64_t>(columns), "column"),
                            WithCommas(kMaxColumns)),
       .line = line});
}

// Excel's way to name the delimiter: a first line of sep=; with any padding that saving it again has added.
std::optional<char> DelimiterNamedBy(std::string_view line) {
  if (line.starts_with('"') && line.size() >= 7 && line[6] == '"') line = line.substr(1, 5);
  if (line.size() < 5 || AsciiLower(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line.find_first_not_of(line[4], 4) == line.npos && line[4] > 0 ? std::optional(line[4])
                                                                        : std::nullopt;
}

// A header with none of the declared names was most likely cut at the wrong character, or is no header.
std::string HeaderHint(const std::vector<std::string>& names, const Definition& definition) {
  const size_t other = names.size() == 1 ? names[0].find_first_of(",;\t|") : std::string::npos;
  if (other != std::string::npos) {
    const char delimiter = names[0][other];
    return Formatted("; if the delimiter is {}, state it, as in --in delimiter={}", Quoted({&delimiter, 1}),
                     delimiter == '\t' ? "tab" : Formatted("'{}'", delimiter));
  }
  std::set<std::string> found;
  for (const std::string& name : names) found.insert(FoldedName(name));
  const auto is_found = [&](const Field& field) { return found.contains(FoldedName(field.name)); };
  if (std::ranges::any_of(definition.fields, is_found)) return "";
  return "; if this line is not the header, state header_line, or header: false";
}

class Opener {
 public:
  Opener(const SourceRequest& request, const TextInput& input)
      : request_(request),
        input_(input),
        definition_(request.definition),
        preamble_(input, request.tuning.record_bytes) {}

  Result<std::unique_ptr<Source>> Open() {
    ARROW_RETURN_NOT_OK(SkipSeparatorLine());
    ARROW_RETURN_NOT_OK(WorkOutShape());
    ARROW_RETURN_NOT_OK(preamble_.Walk(definition_, std::bind_front(&Opener::ReadHeaderLine, this)));
    TextFile file{.input = input_};
    if (definition_.records.empty()) {
      ARROW_RETURN_NOT_OK(DescribeColumns(file));
    } else {
      DescribeRecords(file);
    }
    file.description.notes = std::move(notes_);
    return OpenTextSource(request_, preamble_, std::move(file));
  }

 private:
  Status SkipSeparatorLine() {
    ARROW_ASSIGN_OR_RAISE(const std::string_view text, preamble_.Sample());
    const std::optional<char> named = DelimiterNamedBy(text.substr(0, input_.line_ends.Find(text)));
    if (!named || definition_.header_line == 1 || definition_.first_data_row == 1) return Status::OK();
    if (!definition_.delimiter) definition_.delimiter = Token{{*named}};
    return preamble_.SkipTo(2);
  }

  // Leaves the preamble at the header, and the definition with its delimiter and header_line stated.
  Status WorkOutShape() {
    ARROW_ASSIGN_OR_RAISE(const auto dialects,
                          PossibleDialects(definition_, input_, DelimiterImplied(request_.path)));
    ARROW_RETURN_NOT_OK(preamble_.SkipTo(definition_.HasHeader() ? definition_.header_line.value_or(1)
                                                                 : definition_.first_data_row.value_or(1)));
    ARROW_ASSIGN_OR_RAISE(const std::string_view text, preamble_.Sample());
    const bool is_placed = definition_.header_line.has_value();
    sniffed_ = Sniff(text, is_placed ? 0 : ReachOfHeader(text), dialects, definition_);
    if (!definition_.delimiter) definition_.delimiter = Token{sniffed_.dialect.delimiter};
    if (!definition_.HasHeader() || is_placed || sniffed_.records.empty()) return Status::OK();
    if (!sniffed_.header) {
      definition_.header_line = 0;
      notes_.emplace_back(
          "the first line looks like data, so the file is read as having no header; header: true says "
          "otherwise");
      return Status::OK();
    }

    ARROW_RETURN_NOT_OK(preamble_.SkipBytes(sniffed_.records[*sniffed_.header].offset));
    const int64_t line = preamble_.line();
    definition_.header_line = line;
    if (sniffed_.has_data_above_header) {
      return Refuse(
          {ErrorCode::kNoHeader,
           Formatted("a line above this header looks like a row; to skip it, state header_line: {}", line),
           line});
    }
    if (*sniffed_.header > 0) {
      notes_.push_back(Formatted(
          "line {} is taken for the header, and what stands above it for a title; header_line says otherwise",
          line));
    } else if (sniffed_.is_header_guessed) {
      notes_.push_back(Formatted("line {} is taken for the header; header: false says otherwise", line));
    }
    return Status::OK();
  }

  // The header stands on or above first_data_row.
  size_t ReachOfHeader(std::string_view text) const {
    if (!definition_.first_data_row) return text.size();
    size_t at = 0;
    for (int64_t line = preamble_.line(); line < *definition_.first_data_row && at < text.size(); ++line) {
      at += input_.line_ends.FirstLine(text.substr(at), /*is_last=*/true).value_or(LineEnds::Line{}).next;
    }
    return at;
  }

  Size ReadHeaderLine(std::string_view text, bool is_last) {
    const DelimitedDialect& dialect = sniffed_.dialect;
    const int64_t line = preamble_.line();
    if (header_line_ == 0) header_line_ = line;
    RecordParser parser(dialect, RecordParser::kAnyFieldCount, request_.tuning.record_bytes);
    const ParsedRecord header = parser.Parse(text, is_last);
    if (header.outcome == ParsedRecord::Outcome::kNeedsMore) return std::nullopt;
    if (header.outcome == ParsedRecord::Outcome::kOversizedLine)
      return RecordTooLarge(line, request_.tuning.record_bytes);
    if (text.substr(0, header.end).contains('\0') && !dialect.starts_token[0]) {
      return Refuse(
          {ErrorCode::kInvalidEncoding,
           "the header holds NUL bytes; if the file is UTF-16, state it, as in --in encoding=utf-16le",
           line});
    }
    if (header.outcome == ParsedRecord::Outcome::kMalformed)
      return Refuse({header.fault.code, "in the header, " + header.fault.message, line});
    std::vector<std::string> cells;
    for (size_t field = 0; field < parser.ends().size(); ++field) {
      const std::string_view spelled = text.substr(0, parser.ends()[field]).substr(parser.BeginOf(field));
      if (!spelled.empty() && spelled[0] != dialect.quote)
        ARROW_RETURN_NOT_OK(CheckHeaderIsOneLine(spelled, line));
      if (const std::string& name = cells.emplace_back(parser.ValueOf(field)); !IsUtf8(name)) {
        const Fault fault = EncodingFault(input_.encoding);
        const std::string shown =
            definition_.HasSensitiveField() ? "other bytes" : Quoted(WithoutMarkers(name));
        return Refuse({fault.code, Formatted("the header has {}: {}", shown, fault.message), line});
      }
    }
    ARROW_RETURN_NOT_OK(CheckColumnLimit(header.field_count, line));
    JoinHeaderLine(cells, names_);
    return header.next;
  }

  // Without a header, columns go by position, and those that no field names are blank.
  Status NameByPosition() {
    size_t required = 1;
    for (const Field& field : definition_.fields) {
      names_.push_back(field.name);
      if (!field.default_value) required = names_.size();
    }
    const bool allows_more = names_.empty() || definition_.extra_columns != ExtraColumns::kReject;
    if (allows_more || required < names_.size()) {
      ARROW_ASSIGN_OR_RAISE(const size_t found, CountColumns());
      if (found >= required && (allows_more || found < names_.size())) names_.resize(found);
    }
    if (names_.empty()) names_.resize(1);
    return Status::OK();
  }

  Result<size_t> CountColumns() {
    ARROW_ASSIGN_OR_RAISE(const std::string_view text, preamble_.Sample());
    const std::vector<SampledRecord> records = SampleRecords(text, sniffed_.dialect);
    const size_t cells = MostCommonCount(records).cells;
    if (cells < kMaxColumns) return cells;
    // A sampled record keeps no more cells than that.
    RecordParser parser(sniffed_.dialect, RecordParser::kAnyFieldCount, text.size());
    const auto first =
        std::ranges::find_if(records, [&](const auto& each) { return each.cells.size() == cells; });
    ARROW_RETURN_NOT_OK(
        CheckColumnLimit(parser.Parse(text.substr(first->offset), true).field_count, preamble_.line()));
    return cells;
  }

  Status DescribeColumns(TextFile& file) {
    if (!definition_.HasHeader()) ARROW_RETURN_NOT_OK(NameByPosition());
    const Records data = sniffed_.data(definition_.header_lines);
    const size_t named = SampledRecord{.cells = names_}.Width();
    const bool keeps_unnamed = definition_.fields.empty() || definition_.extra_columns == ExtraColumns::kKeep;
    RowShape shape = ShapeOfRows(data, names_.size(), named, keeps_unnamed);
    if (shape.cells != names_.size() || shape.idle > 0) names_.resize(named);
    if (definition_.extra_columns == ExtraColumns::kIgnore && !keeps_unnamed) shape.idle = 0;

    auto matched = MatchColumns(names_, definition_);
    if (const Refusal* refusal = RefusalOf(matched.status())) {
      return Refuse(
          {refusal->code, refusal->message + HeaderHint(names_, definition_), header_line_, refusal->field});
    }
    file.description = DescriptionOf(definition_, *std::move(matched));
    file.layouts.push_back(MakeLayout(shape));
    return Status::OK();
  }

  void DescribeRecords(TextFile& file) const {
    // A spreadsheet pads every record to the widest, and some programs end each with a delimiter.
    const Records data = sniffed_.data(definition_.header_lines);
    const Majority most = MostCommonCount(data);
    const bool is_padded = most.records == data.size();
    const bool is_terminated = !data.empty() && std::ranges::all_of(data, [&](const SampledRecord& record) {
      const auto is_one_short = [&](const RecordType& type) {
        return type.fields.size() + 1 == record.cells.size();
      };
      return record.Width() < record.cells.size() && std::ranges::any_of(definition_.records, is_one_short);
    });
    for (const RecordType& type : definition_.records) {
      const size_t named = std::max<size_t>(type.fields.size(), 1);
      const size_t cells = is_padded ? std::max(most.cells, named) : named + (is_terminated ? 1 : 0);
      file.layouts.push_back(MakeLayout({.cells = cells, .idle = cells - named}));
    }
    DescribeRecordTypes(definition_, file);
  }

  std::unique_ptr<Layout> MakeLayout(RowShape shape) const {
    auto layout = std::make_unique<DelimitedLayout>();
    layout->dialect = sniffed_.dialect;
    layout->null_values = definition_.null_values;
    layout->skips_empty_rows = definition_.empty_rows == EmptyRows::kSkip;
    layout->record_limit = request_.tuning.record_bytes;
    layout->may_cut_characters = !IsUtf8(layout->dialect.delimiter) || !IsUtf8(input_.line_ends.token());
    layout->column_count = shape.cells;
    layout->idle_columns = shape.idle;
    return layout;
  }

  const SourceRequest& request_;
  const TextInput& input_;
  Definition definition_;
  Preamble preamble_;
  Sniffed sniffed_;
  std::vector<std::string> names_;
  int64_t header_line_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace

Result<std::unique_ptr<Source>> OpenDelimitedSource(const SourceRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const TextInput input, TextInput::Open(request));
  return Opener(request, input).Open();
}

}  // namespace flatbed
