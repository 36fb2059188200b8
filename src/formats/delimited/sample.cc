#include "formats/delimited/sample.h"

#include <algorithm>
#include <map>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/delimited/record_parser.h"

namespace flatbed {
namespace {

constexpr size_t kMostRecords = 200;
constexpr size_t kRecordsLookedAt = 20;

bool IsFilled(const std::string& cell) { return !Trim(cell).empty(); }

}  // namespace

size_t SampledRecord::FilledCells() const { return std::ranges::count_if(cells, IsFilled); }

size_t SampledRecord::Width() const {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), IsFilled);
}

std::vector<SampledRecord> SampleRecords(std::string_view text, const DelimitedDialect& dialect) {
  RecordParser parser(dialect, RecordParser::kAnyFieldCount, text.size());
  std::vector<SampledRecord> records;
  for (size_t at = 0; at < text.size() && records.size() < kMostRecords;) {
    const ParsedRecord parsed = parser.Parse(text.substr(at), /*is_last=*/true);
    SampledRecord record{.offset = at};
    at += parsed.next;
    if (parsed.outcome == ParsedRecord::Outcome::kWellFormed) {
      for (size_t field = 0; field < parser.ends().size(); ++field) {
        record.cells.push_back(parser.ValueOf(field));
      }
      if (record.FilledCells() == 0) continue;
    }
    records.push_back(std::move(record));
  }
  return records;
}

Majority MostCommonCount(Records records, size_t favourite) {
  std::map<size_t, size_t> votes;
  for (const SampledRecord& record : records) ++votes[record.cells.size()];
  votes[0] = 0;
  Majority most{.cells = favourite, .records = votes[favourite]};
  for (const SampledRecord& record : records) {
    const size_t count = votes[record.cells.size()];
    if (count > most.records) most = {.cells = record.cells.size(), .records = count};
  }
  return most;
}

std::vector<Look> LooksOfColumns(Records records, size_t cells) {
  records = records.first(std::min(records.size(), kRecordsLookedAt));
  std::vector<Look> looks(cells, Look::kBlank);
  for (size_t column = 0; column < cells; ++column) {
    std::map<Look, int> votes;
    int values = 0;
    for (const SampledRecord& record : records) {
      const Look look = record.cells.size() == cells ? LookOf(record.cells[column]) : Look::kBlank;
      if (look == Look::kBlank) continue;
      ++votes[look];
      ++values;
    }
    if (values > 0) looks[column] = Look::kText;
    for (const auto& [look, count] : votes) {
      if (3 * count >= 2 * values) looks[column] = look;
    }
  }
  return looks;
}

void JoinHeaderLine(std::span<const std::string> cells, std::vector<std::string>& names) {
  names.resize(std::max(names.size(), cells.size()));
  for (size_t column = 0; column < cells.size(); ++column) {
    std::string& name = names[column];
    if (!IsFilled(name)) {
      name = cells[column];
    } else if (IsFilled(cells[column])) {
      name = Formatted("{} {}", Trim(name), Trim(cells[column]));
    }
  }
}

}  // namespace flatbed
