#include "formats/delimited/delimited_scanner.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "formats/delimited/field_index.h"
#include "formats/delimited/record_parser.h"

namespace flatbed {
namespace {

using Outcome = ParsedRecord::Outcome;

class DelimitedScanner final : public Scanner {
 public:
  explicit DelimitedScanner(const DelimitedLayout& layout)
      : layout_(layout),
        dialect_(layout.dialect),
        columns_(layout.column_count),
        empty_is_null_(std::ranges::contains(layout.null_values, "")),
        parser_(dialect_, columns_, layout.record_limit),
        escaped_rows_(columns_) {}

  void Scan(const TextBlock& block, ScannedRecords& records) override {
    block_ = block;
    records_ = &records;
    index_.ends.Clear();
    index_.has_quotes = false;
    row_begins_.Clear();
    first_fields_.Clear();
    for (auto& rows : escaped_rows_) rows.clear();

    const size_t indexable = block.text.size() - std::min(block.text.size(), dialect_.look_ahead());
    // What is indexed past a record that the parser ends elsewhere is wasted, so after one the reach starts
    // small.
    size_t reach = indexable;
    for (size_t& at = records.consumed; at < block.stop;) {
      const size_t to = std::min({indexable, at + reach, block.stop + kKiB});
      const Stop stop = at < to ? TakeIndexed(to) : Stop::kAtHardRecord;
      reach = stop == Stop::kOutOfStep ? kKiB : std::min(4 * reach, indexable);
      if (stop == Stop::kAtHardRecord && at < block.stop && !TakeParsed()) break;
    }

    const size_t rows = row_begins_.size();
    std::fill_n(first_fields_.Room(4), 4, 0);
    stride_ =
        (rows + 15) / 16 * 16 | 16;  // an odd number of cache lines, so that columns do not evict each other
    index_.ends.Room(columns_);
    TransposeEnds(index_.ends.data(), first_fields_.data(), rows, columns_, stride_,
                  column_ends_.Reserve((columns_ + 3) * stride_));
  }

  Cells Cut(size_t column, bool is_text) override {
    const Cells cells = store_.Make(block_.text.data(), row_begins_.size());
    const uint32_t* ends = &column_ends_[column * stride_];
    CellsBetween(column == 0 ? row_begins_.data() : ends - stride_,
                 column == 0 ? 0 : dialect_.delimiter.size(), ends, empty_is_null_ ? kNullCell : 0, cells);
    MarkNulls(cells, layout_.null_values);

    rewritten_.clear();
    char* spare = block_.spare;
    for (const uint32_t row : escaped_rows_[column]) {
      if (cells.IsNull(row)) continue;
      char* const end = dialect_.Unescape(cells[row], spare);
      rewritten_.emplace_back(row, spare - cells.text, end - spare);
      spare = end;
    }
    if (index_.has_quotes && dialect_.quote) StripQuotes(cells, *dialect_.quote);
    for (const auto& [row, begin, length] : rewritten_) {
      cells.begin[row] = begin;
      cells.length[row] = length;
    }
    // Only in a string do quotes make a difference.
    if (!is_text && (index_.has_quotes || !rewritten_.empty())) MarkNulls(cells, layout_.null_values);
    return cells;
  }

  void FindColumns(std::string_view record, std::vector<Origins::Span>& spans) override {
    parser_.Parse(record, /*is_last=*/true);
    for (const uint32_t end : parser_.ends()) {
      const size_t begin = parser_.BeginOf(spans.size());
      spans.emplace_back(begin, end - begin);
    }
  }

  std::optional<Reach> Extend(std::string_view text, LineEnds::Line line, bool is_last) override {
    if (!dialect_.quote || !text.substr(0, line.end).contains(*dialect_.quote)) return Reach{line};
    ParsedRecord record = parser_.Parse(text, is_last);
    if (record.outcome == Outcome::kWellFormed) return Reach{{.end = record.end, .next = record.next}};
    if (record.outcome != Outcome::kMalformed) return std::nullopt;
    return Reach{line, RowError{.fault = std::move(record.fault), .span = {{.offset = record.fault_at}}}};
  }

  bool IsBlank(std::string_view line) const override {
    const auto is_spaces = [](std::string_view text) { return text.find_first_not_of(' ') == text.npos; };
    if (line.empty() || (is_spaces(line) && !is_spaces(dialect_.delimiter))) return true;
    while (line.starts_with(dialect_.delimiter)) line.remove_prefix(dialect_.delimiter.size());
    return line.empty() && layout_.skips_empty_rows;
  }

 private:
  enum class Stop : uint8_t { kMoreToIndex, kAtHardRecord, kOutOfStep };
  struct Cursor {
    size_t record = 0;  // in index_.last_fields
    uint32_t first_field = 0;
  };
  struct Rewritten {
    uint32_t row;
    uint32_t begin;
    int32_t length;
  };

  // Takes the records that end before `to`.
  Stop TakeIndexed(size_t to) {
    Cursor cursor{.first_field = static_cast<uint32_t>(index_.ends.size())};
    index_.last_fields.Clear();
    index_.escaped.Clear();
    index_.broken.Clear();
    const bool is_regular = IndexFields(block_.text.data(), records_->consumed, to, dialect_, index_);
    while (TakePlainRows(cursor),
           cursor.record < index_.last_fields.size() && records_->consumed < block_.stop) {
      const uint32_t last = index_.last_fields[cursor.record++];
      const size_t indexed = index_.ends.size();
      if (!TakeParsed()) return Stop::kAtHardRecord;
      if (records_->consumed != AfterLineEnd(index_.ends[last])) return Stop::kOutOfStep;
      // If that was a row, the index has its fields too, and the parser's copy behind the index will not
      // last.
      if (index_.ends.size() != indexed) first_fields_[first_fields_.size() - 1] = cursor.first_field;
      cursor.first_field = last + 1;
    }
    index_.ends.Truncate(cursor.first_field);
    return is_regular && !index_.last_fields.empty() ? Stop::kMoreToIndex : Stop::kAtHardRecord;
  }

  size_t AfterLineEnd(size_t end) const {
    return end + token_size_ +
           (any_line_end_ && LoadAs<uint16_t>(&block_.text[end]) == LoadAs<uint16_t>("\r\n") ? 1 : 0);
  }

  // Takes indexed records for as long as they are rows beyond doubt.
  void TakePlainRows(Cursor& cursor) {
    const size_t most = index_.last_fields.size() - cursor.record;
    const uint32_t* const last_fields = index_.last_fields.data() + cursor.record;
    const uint32_t* const ends = index_.ends.data();
    auto* const __restrict extents = records_->extents.Room(most);
    uint32_t* const __restrict begins = row_begins_.Room(most);
    uint32_t* const __restrict firsts = first_fields_.Room(most);
    const size_t bare_size = (columns_ - 1) * dialect_.delimiter.size();
    size_t begin = records_->consumed;
    uint32_t first = cursor.first_field;
    size_t rows = 0;
    for (; rows < most && begin < block_.stop && last_fields[rows] + 1 - first == columns_; ++rows) {
      const size_t end = ends[last_fields[rows]];
      if (end - begin <= bare_size || end - begin > layout_.record_limit) break;
      const size_t next = AfterLineEnd(end);
      extents[rows] = {static_cast<uint32_t>(begin), static_cast<uint32_t>(next)};
      begins[rows] = std::exchange(begin, next);
      firsts[rows] = std::exchange(first, last_fields[rows] + 1);
    }

    const auto among_those_rows = [&](const Pile<uint32_t>& fields) {
      const std::span all(fields.data(), fields.size());
      return std::span(std::ranges::lower_bound(all, cursor.first_field),
                       std::ranges::lower_bound(all, first));
    };
    for (const uint32_t field : among_those_rows(index_.escaped)) {
      NoteEscaped(row_begins_.size() + (field - cursor.first_field) / columns_,
                  (field - cursor.first_field) % columns_);
    }
    records_->inner_line_ends += std::ssize(among_those_rows(index_.broken));
    records_->extents.Advance(rows);
    row_begins_.Advance(rows);
    first_fields_.Advance(rows);
    records_->consumed = begin;
    cursor = {.record = cursor.record + rows, .first_field = first};
  }

  // Takes one record of any kind. False if the block does not hold all of it.
  bool TakeParsed() {
    const size_t begin = records_->consumed;
    const std::string_view text = block_.text.substr(begin);
    ParsedRecord record = parser_.Parse(text, block_.is_last);
    records_->met_oversized_line = record.outcome == Outcome::kOversizedLine;
    if (record.outcome == Outcome::kNeedsMore || records_->met_oversized_line) return false;

    records_->consumed += record.next;
    if (IsSkipped(text.substr(0, record.end), begin)) {
      records_->skipped.push_back(begin);
    } else if (record.outcome == Outcome::kMalformed) {
      records_->AddMalformed(begin, begin + record.next, std::move(record.fault),
                             {{.offset = record.fault_at}});
    } else {
      for (const uint32_t column : parser_.escaped()) NoteEscaped(row_begins_.size(), column);
      records_->extents.Push({static_cast<uint32_t>(begin), static_cast<uint32_t>(records_->consumed)});
      records_->inner_line_ends += dialect_.line_ends.Count(text.substr(0, record.end));
      row_begins_.Push(begin);
      first_fields_.Push(index_.ends.size());
      for (const uint32_t end : parser_.ends()) index_.ends.Push(begin + end);
      index_.has_quotes |= dialect_.quote && text.substr(0, record.end).contains(*dialect_.quote);
    }
    return true;
  }

  bool IsSkipped(std::string_view line, size_t begin) const {
    return line.empty() ? begin >= block_.blank_rows_until : columns_ > 1 && IsBlank(line);
  }

  void NoteEscaped(size_t row, size_t column) {
    auto& rows = escaped_rows_[column];
    if (rows.empty() || rows.back() != row) rows.push_back(row);
  }

  const DelimitedLayout& layout_;
  const DelimitedDialect& dialect_;
  size_t columns_;
  bool empty_is_null_;
  bool any_line_end_ = dialect_.line_ends.is_any();
  size_t token_size_ = dialect_.line_ends.token().size();
  RecordParser parser_;

  TextBlock block_;
  ScannedRecords* records_ = nullptr;
  FieldIndex index_;
  Pile<uint32_t> row_begins_;
  Pile<uint32_t> first_fields_;                      // of each row: an index into index_.ends
  std::vector<std::vector<uint32_t>> escaped_rows_;  // of each column
  Scratch<uint32_t> column_ends_;
  size_t stride_ = 0;

  CellStore store_;
  std::vector<Rewritten> rewritten_;
};

}  // namespace

std::unique_ptr<Scanner> DelimitedLayout::MakeScanner() const {
  return std::make_unique<DelimitedScanner>(*this);
}

// A line that is the tail of a quoted value has the wrong number of fields, or an odd number of quotes.
std::optional<size_t> DelimitedLayout::GuessRecordStart(std::string_view text, int64_t /*distance*/) const {
  constexpr int kMostLinesTried = 1000;
  RecordParser parser(dialect, column_count, record_limit);
  std::optional<size_t> first_line;
  size_t at = 0;
  for (int tried = 0; tried < kMostLinesTried; ++tried) {
    const auto line = dialect.line_ends.FirstLine(text.substr(at), /*is_last=*/false);
    if (!line) break;
    at += line->next;
    const ParsedRecord record = parser.Parse(text.substr(at), /*is_last=*/false);
    if (record.outcome == Outcome::kNeedsMore) break;
    if (record.outcome != Outcome::kWellFormed) continue;
    if (!dialect.quote || std::ranges::count(text.substr(at, record.end), *dialect.quote) % 2 == 0) return at;
    if (!first_line) first_line = at;
  }
  return first_line;
}

}  // namespace flatbed
