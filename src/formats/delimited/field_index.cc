#include "formats/delimited/field_index.h"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/delimited/field_index.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "formats/text/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace flatbed::HWY_NAMESPACE {
namespace {

// For each byte value, the positions of its set bits.
alignas(64) constexpr auto kBitPositions = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    for (uint32_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// What a stretch of text holds, 64 bytes to a word. Finding marks and listing them are separate loops, since
// together they need more registers than there are.
struct Marks {
  static constexpr size_t kWords = 64;

  uint64_t ends[kWords];
  uint64_t breaks[kWords];   // line ends; after ListLastFields, only those inside quotes
  uint64_t doubled[kWords];  // the second of two quotes
  uint32_t first_fields[kWords];
  size_t words = 0;
  bool has_quotes = false;
};

// The same work for any bits, so there is no branch to mispredict.
HWY_NOINLINE void ListEnds(const Marks& marks, uint32_t base, Pile<uint32_t>& ends) {
  const hn::CappedTag<uint32_t, 8> d;
  const hn::Rebind<uint8_t, decltype(d)> d8;
  uint32_t* const out = ends.Room(64 * marks.words);
  const auto* const bytes = reinterpret_cast<const uint8_t*>(marks.ends);
  auto offset = hn::Set(d, base);
  size_t count = 0;
  for (size_t word = 0, words = marks.words; word < words; ++word) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < 8; ++i) {
      const uint64_t byte = bytes[8 * word + i];
      for (size_t lane = 0; lane < 8; lane += hn::Lanes(d)) {
        hn::StoreU(hn::Add(hn::PromoteTo(d, hn::Load(d8, &kBitPositions[byte][lane])), offset), d,
                   out + count + lane);
      }
      count += std::popcount(byte);
      offset = hn::Add(offset, hn::Set(d, 8));
    }
  }
  ends.Advance(count);
}

// The index of the field in which the lowest of `bits` stands, or which it ends.
HWY_INLINE uint32_t FieldOf(const Marks& marks, size_t word, uint64_t bits) {
  return marks.first_fields[word] + std::popcount(marks.ends[word] & (bits - 1) & ~bits);
}

// A word has one line end or none, at random, and seldom more.
HWY_INLINE void ListLastFields(Marks& marks, uint32_t field, Pile<uint32_t>& fields) {
  uint32_t* out = fields.Room(64 * marks.words);
  for (size_t word = 0, words = marks.words; word < words; ++word) {
    marks.first_fields[word] = field;
    field += std::popcount(marks.ends[word]);
    uint64_t bits = marks.breaks[word] & marks.ends[word];
    marks.breaks[word] ^= bits;
    do {
      *out = FieldOf(marks, word, bits);
      out += bits != 0 ? 1 : 0;
      bits &= bits - 1;
    } while (HWY_UNLIKELY(bits != 0));
  }
  fields.AdvanceTo(out);
}

// For marks that most words lack.
HWY_INLINE void ListFields(const Marks& marks, const uint64_t* rare, Pile<uint32_t>& fields) {
  const hn::ScalableTag<uint64_t> d;
  uint64_t words = 0;
  for (size_t word = 0; word < marks.words; word += hn::Lanes(d)) {
    words |= hn::BitsFromMask(d, hn::Ne(hn::LoadU(d, rare + word), hn::Zero(d))) << word;
  }
  for (words &= FirstBytes(marks.words); words != 0; words &= words - 1) {
    const size_t word = std::countr_zero(words);
    for (uint64_t bits = rare[word]; bits != 0; bits &= bits - 1) fields.Push(FieldOf(marks, word, bits));
  }
}

// Sets the bits from each odd set bit up to the next: the opening quote and what it encloses.
HWY_INLINE uint64_t PrefixXor(uint64_t bits) {
#if HWY_TARGET <= HWY_AVX2
  const hn::Full128<uint64_t> d;
  return hn::GetLane(hn::CLMulLower(hn::Set(d, bits), hn::Set(d, ~uint64_t{0})));
#else
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

// What the 64 bytes before held. Only the top bits matter.
struct Before {
  uint64_t returns = 0;
  uint64_t delimiters = 0;
  uint64_t breaks = 0;
  uint64_t token_ends = ~uint64_t{0};
  uint64_t closers = 0;
  uint64_t inside = 0;  // all ones or all zeros
};

// Fills marks.words words, or stops after the first with something irregular, and returns where that is.
// kSimple: a delimiter of one byte, any line ends, and no escape. Without kQuoted, it gives up at a quote
// and only sets marks.has_quotes.
template <bool kSimple, bool kQuoted>
HWY_NOINLINE uint64_t FindMarks(const char* text, const DelimitedDialect& dialect, Before& carried,
                                Marks& marks) {
  const std::string_view delimiter = dialect.delimiter;
  const std::string_view line_end = dialect.line_ends.token();
  const bool any_line_end = kSimple || dialect.line_ends.is_any();
  const char delimiter_byte = delimiter[0];
  const char quote = dialect.quote.value_or(0);
  const uint64_t allowed_quotes = dialect.quote ? ~uint64_t{0} : 0;
  const uint64_t forbidden_breaks = dialect.multiline ? 0 : ~uint64_t{0};
  Before before = carried;

  for (size_t word = 0, words = marks.words; word < words; ++word, text += 64) {
    uint64_t delimiters = kSimple ? BytesEqual(text, delimiter_byte) : TokenStarts(text, delimiter);
    uint64_t breaks = 0;      // where a line end starts
    uint64_t token_ends = 0;  // the last byte of a delimiter or line end
    uint64_t irregular = 0;
    if (any_line_end) {
      const uint64_t returns = BytesEqual(text, '\r');
      const uint64_t feeds = BytesEqual(text, '\n');
      breaks = returns | (feeds & ~MovedOn(returns, before.returns));
      token_ends = returns | feeds;
      before.returns = returns;
    } else {
      breaks = TokenStarts(text, line_end);
      delimiters &= ~breaks;
    }
    if constexpr (kSimple) {
      token_ends |= delimiters;
    } else {
      // A token that starts inside another needs reading from left to right.
      uint64_t covered = 0;
      const auto cover = [&](uint64_t starts, uint64_t earlier, size_t size) HWY_ATTR {
        for (size_t i = 1; i < size; ++i) covered |= MovedOn(starts, earlier, i);
        token_ends |= size > 1 ? MovedOn(starts, earlier, size - 1) : starts;
      };
      cover(delimiters, std::exchange(before.delimiters, delimiters), delimiter.size());
      if (!any_line_end) cover(breaks, std::exchange(before.breaks, breaks), line_end.size());
      irregular =
          (covered & (delimiters | breaks)) | (dialect.escape ? BytesEqual(text, *dialect.escape) : 0);
    }

    uint64_t ends = delimiters | breaks;
    uint64_t quotes = BytesEqual(text, quote);
    if constexpr (kQuoted) {
      const uint64_t field_starts = MovedOn(token_ends, before.token_ends);
      uint64_t inside = 0;
      uint64_t after_closers = 0;
      for (;;) {
        inside = PrefixXor(quotes) ^ before.inside;
        after_closers = MovedOn(quotes & ~inside, before.closers);
        // A quote opens only at a field's start. Any other is text, and changes the sense of those after it.
        const uint64_t stray = quotes & inside & ~(after_closers | field_starts);
        if (HWY_LIKELY(stray == 0)) break;
        quotes ^= stray & -stray;
      }
      irregular |= (after_closers & ~(ends | quotes)) | (breaks & inside & forbidden_breaks);
      marks.doubled[word] = after_closers & quotes;
      ends &= ~inside;
      before.closers = quotes & ~inside;
      before.inside = static_cast<uint64_t>(static_cast<int64_t>(inside) >> 63);
    } else if (HWY_UNLIKELY((quotes & allowed_quotes) != 0)) {
      marks.has_quotes = true;
      return 0;
    }
    before.token_ends = token_ends;
    marks.ends[word] = ends;
    marks.breaks[word] = breaks;
    if (HWY_UNLIKELY(irregular != 0)) {
      marks.words = word + 1;
      return irregular;
    }
  }
  carried = before;
  return 0;
}

}  // namespace

bool Index(const char* text, size_t from, size_t to, const DelimitedDialect& dialect, FieldIndex& index) {
  const bool is_simple = dialect.delimiter.size() == 1 && dialect.line_ends.is_any() && !dialect.escape;
  Before before;
  Marks marks;
  marks.has_quotes = index.has_quotes;
  for (size_t at = from; at < to; at += 64 * Marks::kWords) {
    marks.words = std::min(Marks::kWords, (to - at + 63) / 64);
    uint64_t irregular = 0;
    if (!marks.has_quotes)
      irregular =
          (is_simple ? FindMarks<true, false> : FindMarks<false, false>)(text + at, dialect, before, marks);
    if (marks.has_quotes)
      irregular =
          (is_simple ? FindMarks<true, true> : FindMarks<false, true>)(text + at, dialect, before, marks);
    const size_t bytes_in_last = to - at - 64 * (marks.words - 1);
    irregular &= FirstBytes(bytes_in_last);
    marks.ends[marks.words - 1] &= FirstBytes(std::min<size_t>(bytes_in_last, std::countr_zero(irregular)));

    ListLastFields(marks, index.ends.size(), index.last_fields);
    if (marks.has_quotes) {
      index.has_quotes = true;
      ListFields(marks, marks.doubled, index.escaped);
      ListFields(marks, marks.breaks, index.broken);
    }
    ListEnds(marks, at, index.ends);
    if (irregular != 0) return false;
  }
  return true;
}

void Transpose(const uint32_t* ends, const uint32_t* first_fields, size_t rows, size_t column_count,
               size_t stride, uint32_t* columns) {
  const hn::Full128<uint32_t> d;
  const hn::Full128<uint64_t> d64;
  // A few columns and rows at a time, so that whole cache lines are read and written while they are near.
  constexpr size_t kBand = 16;
  for (size_t band = 0; band < rows; band += kBand) {
    for (size_t column = 0; column < column_count; column += 4) {
      for (size_t row = band; row < std::min(rows, band + kBand); row += 4) {
        const auto a = hn::LoadU(d, ends + first_fields[row] + column);
        const auto b = hn::LoadU(d, ends + first_fields[row + 1] + column);
        const auto c = hn::LoadU(d, ends + first_fields[row + 2] + column);
        const auto e = hn::LoadU(d, ends + first_fields[row + 3] + column);
        const auto ab_low = hn::BitCast(d64, hn::InterleaveLower(d, a, b));
        const auto ab_high = hn::BitCast(d64, hn::InterleaveUpper(d, a, b));
        const auto ce_low = hn::BitCast(d64, hn::InterleaveLower(d, c, e));
        const auto ce_high = hn::BitCast(d64, hn::InterleaveUpper(d, c, e));
        uint32_t* out = columns + column * stride + row;
        hn::StoreU(hn::BitCast(d, hn::InterleaveLower(d64, ab_low, ce_low)), d, out);
        hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(d64, ab_low, ce_low)), d, out + stride);
        hn::StoreU(hn::BitCast(d, hn::InterleaveLower(d64, ab_high, ce_high)), d, out + 2 * stride);
        hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(d64, ab_high, ce_high)), d, out + 3 * stride);
      }
    }
  }
}

void Between(const uint32_t* starts, uint32_t gap, const uint32_t* ends, int32_t empty_length,
             const Cells& column) {
  const Cells cells = column;
  const hn::ScalableTag<uint32_t> d;
  const hn::ScalableTag<int32_t> di;
  for (size_t row = 0; row < cells.count; row += hn::Lanes(d)) {
    const auto begin = hn::Add(hn::LoadU(d, starts + row), hn::Set(d, gap));
    const auto length = hn::BitCast(di, hn::Sub(hn::LoadU(d, ends + row), begin));
    hn::StoreU(begin, d, cells.begin + row);
    hn::StoreU(hn::IfThenElse(hn::Eq(length, hn::Zero(di)), hn::Set(di, empty_length), length), di,
               cells.length + row);
  }
  cells.Pad();
}

void Strip(const Cells& column, char quote) {
  const Cells cells = column;
  const hn::ScalableTag<int32_t> d;
  constexpr size_t kTile = 128;
  HWY_ALIGN int32_t firsts[kTile];
  for (size_t first = 0; first < cells.count; first += kTile) {
    const size_t rows = std::min(kTile, hwy::RoundUpTo(cells.count - first, kCellPadding));
    FLATBED_FETCH_LOOP
    for (size_t i = 0; i < rows; ++i) firsts[i] = static_cast<uint8_t>(cells.text[cells.begin[first + i]]);
    for (size_t i = 0; i < rows; i += hn::Lanes(d)) {
      auto* const begin = reinterpret_cast<int32_t*>(cells.begin) + first + i;
      const auto length = hn::LoadU(d, cells.length + first + i);
      const auto minus_one = hn::VecFromMask(
          d, hn::And(hn::Eq(hn::Load(d, firsts + i), hn::Set(d, quote)), hn::Gt(length, hn::Zero(d))));
      hn::StoreU(hn::Sub(hn::LoadU(d, begin), minus_one), d, begin);
      hn::StoreU(hn::Add(length, hn::Add(minus_one, minus_one)), d, cells.length + first + i);
    }
  }
}

}  // namespace flatbed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flatbed {

HWY_EXPORT(Index);
HWY_EXPORT(Transpose);
HWY_EXPORT(Between);
HWY_EXPORT(Strip);

bool IndexFields(const char* text, size_t from, size_t to, const DelimitedDialect& dialect,
                 FieldIndex& index) {
  return HWY_DYNAMIC_DISPATCH(Index)(text, from, to, dialect, index);
}

void TransposeEnds(const uint32_t* ends, const uint32_t* first_fields, size_t rows, size_t column_count,
                   size_t stride, uint32_t* columns) {
  HWY_DYNAMIC_DISPATCH(Transpose)(ends, first_fields, rows, column_count, stride, columns);
}

void CellsBetween(const uint32_t* starts, uint32_t gap, const uint32_t* ends, int32_t empty_length,
                  const Cells& cells) {
  HWY_DYNAMIC_DISPATCH(Between)(starts, gap, ends, empty_length, cells);
}

void StripQuotes(const Cells& cells, char quote) { HWY_DYNAMIC_DISPATCH(Strip)(cells, quote); }

}  // namespace flatbed
#endif
