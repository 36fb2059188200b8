// The Layout and Scanner of delimited text. The vector index takes runs of well-formed records, and the
// RecordParser takes each record that it stops at.
#pragma once

#include <string>
#include <vector>

#include "formats/delimited/dialect.h"
#include "formats/text/scanner.h"

namespace flatbed {

class DelimitedLayout final : public Layout {
 public:
  std::unique_ptr<Scanner> MakeScanner() const override;
  std::optional<size_t> GuessRecordStart(std::string_view text, int64_t distance) const override;

  DelimitedDialect dialect;
  std::vector<std::string> null_values;
  bool skips_empty_rows = true;
};

}  // namespace flatbed
