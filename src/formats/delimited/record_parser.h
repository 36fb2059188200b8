// Reads one record byte by byte. This is where the rules of delimited text are written down; the vector
// index (field_index.h) handles only what is plainly well-formed, and leaves the rest to this.
// One thread uses a parser at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error_code.h"
#include "formats/delimited/dialect.h"

namespace flatbed {

struct ParsedRecord {
  enum class Outcome : uint8_t {
    kWellFormed,
    kMalformed,     // and costs its first physical line
    kNeedsMore,     // text
    kOversizedLine  // its first line alone passes the limit
  };

  Outcome outcome = Outcome::kNeedsMore;
  size_t end = 0;   // of its text
  size_t next = 0;  // past its line end
  size_t field_count = 0;
  Fault fault{};
  size_t fault_at = 0;
};

class RecordParser {
 public:
  static constexpr size_t kAnyFieldCount = 0;

  RecordParser(const DelimitedDialect& dialect, size_t field_count, size_t size_limit)
      : dialect_(dialect), expected_(field_count), limit_(size_limit) {}

  // `text` starts with the record, and has a Scratch's margins.
  ParsedRecord Parse(std::string_view text, bool is_last);

  // Of the last well-formed record: where its fields end, and which of them have escapes or doubled quotes.
  const std::vector<uint32_t>& ends() const { return ends_; }
  const std::vector<uint32_t>& escaped() const { return escaped_; }
  size_t BeginOf(size_t field) const { return field == 0 ? 0 : ends_[field - 1] + dialect_.delimiter.size(); }
  std::string ValueOf(size_t field) const;

 private:
  // Each moves at_ to the byte that ends what it reads, or to reach_.
  void SkipToToken();
  void ReadBare();
  bool ReadQuoted();  // false if a line break is not allowed where one stands

  bool IsAtDelimiter() const;
  size_t LineEndSize() const;
  void NoteEscape();
  void EndField();
  ParsedRecord Whole(size_t line_end_size) const;
  ParsedRecord OutOfReach(bool is_in_quotes) const;
  ParsedRecord WrongFieldCount() const;
  ParsedRecord Malformed(Fault fault, size_t at) const;

  const DelimitedDialect& dialect_;
  size_t expected_;
  size_t limit_;
  std::vector<uint32_t> ends_;
  std::vector<uint32_t> escaped_;

  std::string_view text_;
  bool is_last_ = false;
  size_t reach_ = 0;
  size_t at_ = 0;
  size_t fields_ = 0;
  size_t quote_at_ = 0;  // the last opening quote on the first line
  bool spans_lines_ = false;
};

}  // namespace flatbed
