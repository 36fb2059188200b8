// Works out what a definition leaves out of a delimited file's shape: its delimiter, whether and where it has
// a header, and its trailing delimiters (docs/inference.md). Only the first lines are looked at.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delimited/sample.h"
#include "formats/text/text_input.h"

namespace flatbed {

// The stated delimiter, or else the usual ones, of which `implied` comes first.
Result<std::vector<DelimitedDialect>> PossibleDialects(const Definition& definition, const TextInput& input,
                                                       std::string_view implied);

struct Sniffed {
  DelimitedDialect dialect;
  std::vector<SampledRecord> records;
  std::optional<size_t> header;  // among the records
  bool is_header_guessed = false;
  bool has_data_above_header = false;

  Records data(int64_t header_lines) const {
    return Records(records).subspan(header ? std::min<size_t>(*header + header_lines, records.size()) : 0);
  }
};

// `text` starts at the stated header_line, or for a file with no header at its data. A header is sought in
// the first `reach` bytes.
Sniffed Sniff(std::string_view text, size_t reach, std::span<const DelimitedDialect> dialects,
              const Definition& definition);

// How many cells each row has: `names`, unless most rows differ from that only in blank cells at their end.
// `named` is the number of names without the blank ones at their end.
struct RowShape {
  size_t cells = 0;
  size_t idle = 0;
};
RowShape ShapeOfRows(Records data, size_t names, size_t named, bool keeps_unnamed);

}  // namespace flatbed
