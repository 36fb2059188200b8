#include "replication/layout/heading.h"

#include "formats/delimited/record_parser.h"
#include "formats/delimited/sniffer.h"
#include "formats/format.h"
#include "formats/schemas/document.h"
#include "formats/text/preamble.h"

namespace flatbed::replication::layout {
namespace {

using Size = Result<std::optional<size_t>>;

Status ReadCells(const std::string& path, const TextInput& input, Preamble& preamble, Definition& definition,
                 Heading& heading) {
  ARROW_ASSIGN_OR_RAISE(const auto dialects, PossibleDialects(definition, input, DelimiterImplied(path)));
  ARROW_RETURN_NOT_OK(preamble.SkipTo(definition.header_line.value_or(1)));
  DelimitedDialect dialect = dialects[0];
  if (!definition.delimiter) {
    ARROW_ASSIGN_OR_RAISE(const std::string_view sample, preamble.Sample());
    dialect = Sniff(sample, 0, dialects, definition).dialect;
    definition.delimiter = Token{dialect.delimiter};
  }
  heading.first_line = preamble.line();
  RecordParser parser(dialect, RecordParser::kAnyFieldCount, kMaxRecordBytes);
  const auto read = [&](std::string_view text, bool is_last) -> Size {
    const ParsedRecord record = parser.Parse(text, is_last);
    if (record.outcome == ParsedRecord::Outcome::kNeedsMore) return std::nullopt;
    const bool is_sound = record.outcome == ParsedRecord::Outcome::kWellFormed;
    for (size_t cell = 0; is_sound && cell < parser.ends().size(); ++cell)
      heading.cells.push_back(parser.ValueOf(cell));
    heading.next_line = heading.first_line + input.line_ends.Count(text.substr(0, record.end)) + 1;
    return 0;
  };
  return preamble.Peek(read).status();
}

Status ReadKeys(Preamble& preamble, Heading& heading) {
  const auto read = [&](std::string_view text, bool is_last) -> Size {
    ARROW_ASSIGN_OR_RAISE(const auto size, preamble.MeasureLine(text, is_last));
    if (!size) return size;
    for (const auto& [key, value] : Document::OfJson(text.substr(0, *size)).entries())
      heading.cells.push_back(key);
    return size;
  };
  return preamble.Peek(read).status();
}

}  // namespace

Result<Heading> ReadHeading(const std::string& path, Definition& definition) {
  ARROW_ASSIGN_OR_RAISE(const Location location, Locate(path));
  SourceRequest request{.path = location.path, .store = location.store, .definition = definition};
  request.definition.records.clear();
  request.definition.record.clear();
  ARROW_ASSIGN_OR_RAISE(request.object, location.store->Open(location.path));
  ARROW_ASSIGN_OR_RAISE(const Format* format, PrepareSource(request));
  definition.format = format->name;
  Heading heading;
  if (format->access == Access::kAnywhere) {
    request.definition = {.format = definition.format};
    ARROW_ASSIGN_OR_RAISE(const auto source, format->open_source(request));
    heading.fields = source->description().AllFields();
    for (const Field& field : heading.fields) heading.cells.push_back(field.name);
    return heading;
  }
  if (format->name != "delimited" && format->name != "json") return heading;

  ARROW_ASSIGN_OR_RAISE(const TextInput input, TextInput::Open(request));
  Preamble preamble(input, kMaxRecordBytes);
  ARROW_ASSIGN_OR_RAISE(const size_t size, preamble.Peek([](std::string_view text, bool /*is_last*/) -> Size {
    return std::min<size_t>(text.size(), 1);
  }));
  heading.is_empty = size == 0;
  if (heading.is_empty) return heading;
  ARROW_RETURN_NOT_OK(format->name == "json" ? ReadKeys(preamble, heading)
                                             : ReadCells(path, input, preamble, definition, heading));
  return heading;
}

}  // namespace flatbed::replication::layout
