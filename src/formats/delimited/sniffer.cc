#include "formats/delimited/sniffer.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_set>

#include "base/text.h"
#include "formats/delimited/header_guess.h"
#include "values/names.h"

namespace flatbed {
namespace {

// On a tie, the one that is least likely to stand inside a value.
constexpr auto kUsualDelimiters = std::to_array<std::string_view>({"\t", "\x1F", "\x01", "|", ";", ","});

struct Candidate {
  Sniffed sniffed;
  size_t names_found = 0;
  Majority majority;
};

// The record that holds the most declared names.
void FindNames(const Definition& definition, size_t sought, Candidate& candidate) {
  const Records records = candidate.sniffed.records;
  std::unordered_set<std::string> declared;
  for (const Field& field : definition.fields) declared.insert(FoldedName(field.name));
  for (size_t first = 0; first < sought && candidate.names_found < declared.size(); ++first) {
    std::vector<std::string> names;
    for (size_t at = first; at < std::min<size_t>(first + definition.header_lines, records.size()); ++at) {
      JoinHeaderLine(records[at].cells, names);
    }
    std::unordered_set<std::string> found;
    for (const std::string& name : names) {
      if (std::string folded = FoldedName(name); declared.contains(folded)) found.insert(std::move(folded));
    }
    if (found.size() <= candidate.names_found) continue;
    candidate.names_found = found.size();
    candidate.sniffed.header = first;
  }
}

// Records that agree on their number of cells, where that is more than one.
size_t Regularity(const Candidate& candidate) {
  return candidate.majority.cells > 1 ? candidate.majority.records : 0;
}

bool HasDeclaredWidth(const Candidate& candidate, const Definition& definition) {
  const auto is_as_wide = [&](const RecordType& type) {
    return type.fields.size() == candidate.majority.cells;
  };
  return candidate.majority.cells == definition.fields.size() ||
         std::ranges::any_of(definition.records, is_as_wide);
}

void SettleDeclaredHeader(const Definition& definition, size_t names_found, Sniffed& sniffed) {
  const Records records = sniffed.records;
  const bool may_lack_header = !definition.header && !definition.header_line && definition.header_lines == 1;
  const bool is_whole_header = names_found == definition.fields.size();
  // A value of a later row may happen to be a name.
  if (may_lack_header && !is_whole_header && sniffed.header != 0 && IsData(records[0], definition)) {
    sniffed.header.reset();
    sniffed.is_header_guessed = true;
    return;
  }
  sniffed.header = sniffed.header.value_or(0);
  sniffed.has_data_above_header =
      std::ranges::any_of(records.first(*sniffed.header),
                          [&](const SampledRecord& record) { return IsData(record, definition); });
}

void GuessHeader(const Definition& definition, size_t sought, Sniffed& sniffed) {
  const Records records = sniffed.records;
  sniffed.header = std::min(CountTitles(records, definition.header_lines), sought - 1);
  sniffed.is_header_guessed = !definition.header && !definition.header_line && definition.header_lines == 1;
  if (sniffed.is_header_guessed && sniffed.header == 0 && LooksLikeData(records)) sniffed.header.reset();
}

// Under a header of one name, commas in most rows are part of the values.
bool IsOneColumn(const Sniffed& sniffed, const Definition& definition) {
  if (!sniffed.header || sniffed.records[*sniffed.header].cells.size() != 1) return false;
  const Records data = sniffed.data(definition.header_lines);
  return 2 * std::ranges::count_if(data, [](const SampledRecord& record) { return record.Width() > 1; }) >
         std::ssize(data);
}

}  // namespace

Result<std::vector<DelimitedDialect>> PossibleDialects(const Definition& definition, const TextInput& input,
                                                       std::string_view implied) {
  Definition keys{.delimiter = definition.delimiter.value_or(Token{std::string(implied)}),
                  .quote = definition.quote,
                  .escape = definition.escape,
                  .keep_escape = definition.keep_escape,
                  .multiline = definition.multiline,
                  .places = definition.places};
  std::vector<DelimitedDialect> dialects(1);
  ARROW_ASSIGN_OR_RAISE(dialects[0], DelimitedDialect::Make(keys, input.encoding, input.line_ends));
  for (const std::string_view delimiter : kUsualDelimiters) {
    if (definition.delimiter || delimiter == implied) continue;
    keys.delimiter = Token{std::string(delimiter)};
    if (auto dialect = DelimitedDialect::Make(keys, input.encoding, input.line_ends); dialect.ok())
      dialects.push_back(*std::move(dialect));
  }
  return dialects;
}

Sniffed Sniff(std::string_view text, size_t reach, std::span<const DelimitedDialect> dialects,
              const Definition& definition) {
  const auto count_sought = [&](Records records) {
    return std::max<size_t>(
        std::ranges::lower_bound(records, reach, {}, &SampledRecord::offset) - records.begin(), 1);
  };
  std::vector<Candidate> candidates;
  for (const DelimitedDialect& dialect : dialects) {
    if (!candidates.empty() && !text.contains(dialect.delimiter)) continue;
    Candidate& candidate =
        candidates.emplace_back(Sniffed{.dialect = dialect, .records = SampleRecords(text, dialect)});
    const Records records = candidate.sniffed.records;
    candidate.majority = MostCommonCount(records);
    if (definition.HasHeader() && !records.empty()) FindNames(definition, count_sought(records), candidate);
  }
  const auto merit = [&](const Candidate& each) {
    const size_t regularity = Regularity(each);
    const auto rarity =
        kUsualDelimiters.end() - std::ranges::find(kUsualDelimiters, each.sniffed.dialect.delimiter);
    // One name alone is found under any delimiter that its line lacks.
    const bool is_cut = each.sniffed.header && each.sniffed.records[*each.sniffed.header].cells.size() > 1;
    const bool is_by_names = each.names_found > 0 && !is_cut;
    return std::tuple(each.names_found, is_cut,
                      !is_by_names && regularity > 0 && HasDeclaredWidth(each, definition),
                      is_by_names ? 0 : regularity, is_by_names || regularity == 0 ? 0 : rarity);
  };
  Candidate& best = *std::ranges::max_element(candidates, {}, merit);
  Sniffed& sniffed = best.sniffed;
  if (!definition.HasHeader()) return std::move(sniffed);
  if (sniffed.records.empty()) return std::move(sniffed);

  if (!definition.fields.empty()) {
    SettleDeclaredHeader(definition, best.names_found, sniffed);
  } else if (definition.records.empty()) {
    GuessHeader(definition, count_sought(sniffed.records), sniffed);
  } else {
    sniffed.header = 0;
  }
  const auto absent = std::ranges::find_if(
      dialects, [&](const DelimitedDialect& each) { return !text.contains(each.delimiter); });
  if (absent != dialects.end() && sniffed.dialect.delimiter == "," && IsOneColumn(sniffed, definition)) {
    sniffed.dialect = *absent;
    for (SampledRecord& record : sniffed.records) record.cells.resize(1);
  }
  return std::move(sniffed);
}

RowShape ShapeOfRows(Records data, size_t names, size_t named, bool keeps_unnamed) {
  const Majority most = MostCommonCount(data, names);
  const auto ends_blank = [&](const SampledRecord& record) {
    return record.cells.size() == most.cells && record.Width() <= named;
  };
  const auto blank = static_cast<size_t>(std::ranges::count_if(data, ends_blank));
  // A single row that ends in a delimiter may as well have one too many in its middle, so the rows must
  // agree.
  const bool is_agreed = blank == most.records || (2 * blank > most.records && !keeps_unnamed);
  if (most.cells < named || named == 0 || !is_agreed) return {.cells = names};
  return {.cells = most.cells, .idle = most.cells - named};
}

}  // namespace flatbed
