// The first records of a delimited file as one dialect reads them, for working out what a definition leaves
// out.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delimited/dialect.h"
#include "values/survey/surveyor.h"

namespace flatbed {

struct SampledRecord {
  size_t offset = 0;
  std::vector<std::string> cells;  // none if it is malformed

  size_t FilledCells() const;
  // Without the blank cells at its end.
  size_t Width() const;
};

using Records = std::span<const SampledRecord>;

// Blank lines and lines of bare delimiters are left out. `text` has a Scratch's margins.
std::vector<SampledRecord> SampleRecords(std::string_view text, const DelimitedDialect& dialect);

struct Majority {
  size_t cells = 0;
  size_t records = 0;
};

// The number of cells that most records have. A tie goes to `favourite`, or else to the first.
Majority MostCommonCount(Records records, size_t favourite = 0);

// What nearly all the values of each column look like, in the records that have `cells` cells.
std::vector<Look> LooksOfColumns(Records records, size_t cells);

// Adds a line of a header to the names so far.
void JoinHeaderLine(std::span<const std::string> cells, std::vector<std::string>& names);

}  // namespace flatbed
