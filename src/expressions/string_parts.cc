// Functions that measure or search a string, or return a part of it. Positions count characters from 1.
#include <array>

#include "expressions/functions.h"
#include "expressions/loops.h"
#include "expressions/texts.h"

namespace flatbed::expressions {
namespace {

// Farther than any text reaches, and near enough for sums not to overflow.
constexpr int64_t kFar = int64_t{1} << 40;

int64_t Near(int64_t count) { return std::clamp(count, -kFar, kFar); }

// The characters from `bounds(length).first` to before its second, both cut to the text.
Text Slice(Text text, auto bounds) {
  const bool is_ascii = IsAscii(text);
  const auto length = static_cast<int64_t>(is_ascii ? text.size() : CountCharacters(text));
  auto [first, last] = bounds(length);
  first = std::clamp<int64_t>(first, 0, length);
  last = std::clamp<int64_t>(last, first, length);
  if (is_ascii) return {text.data() + first, static_cast<size_t>(last - first)};
  const Text rest = From(text, BytesOfFirst(text, first));
  return Head(rest, BytesOfFirst(rest, last - first));
}

// A negative start counts from the end, and a negative count takes what stands before the start.
Result<Term> Substring(Call& call) {
  const Term counts = call.size() > 2 ? call[2] : call.plan.Integer(kFar);
  return Slice(call.plan, {call[0], call[1], counts}, [](Text text, int64_t start, int64_t count) {
    if (start > 0 && count >= 0) {
      const Text head = Head(text, std::min<size_t>(text.size(), Near(start) - 1 + Near(count)));
      if (IsAscii(head)) return From(head, std::min<size_t>(head.size(), start - 1));
    }
    return Slice(text, [&](int64_t length) {
      const int64_t first = start < 0 ? std::max<int64_t>(length + Near(start), 0) : Near(start) - 1;
      const int64_t last = first + Near(count);
      return std::pair(std::min(first, last), std::max(first, last));
    });
  });
}

// A negative count takes all but so many, in this and the next.
Result<Term> LeftPart(Call& call) {
  return Slice(call.plan, {call[0], call[1]}, [](Text text, int64_t count) {
    return Left(text, count >= 0 ? count : std::max<int64_t>(LengthOf(text) + Near(count), 0));
  });
}

Result<Term> RightPart(Call& call) {
  return Slice(call.plan, {call[0], call[1]}, [](Text text, int64_t count) {
    return Slice(text,
                 [&](int64_t length) { return std::pair((count < 0 ? 0 : length) - Near(count), length); });
  });
}

// Unicode's space separators.
constexpr std::string_view kSpaces =
    " \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000";

Text Trimmed(Text text, bool at_start, bool at_end, auto is_dropped) {
  while (at_start && !text.empty() && is_dropped(FirstCharacter(text))) {
    text.remove_prefix(FirstCharacter(text).size());
  }
  while (at_end && !text.empty() && is_dropped(LastCharacter(text)))
    text.remove_suffix(LastCharacter(text).size());
  return text;
}

Result<Term> TrimEnds(Call& call) {
  const bool at_start = call.name != "rtrim";
  const bool at_end = call.name != "ltrim";
  if (call.size() > 1) {
    return Slice(call.plan, {call[0], call[1]}, [=](Text text, Text characters) {
      return Trimmed(text, at_start, at_end,
                     [=](Text character) { return Find(characters, character) != kNowhere; });
    });
  }
  return Slice(call.plan, {call[0]}, [=](Text text) {
    // As signed bytes, all spaces start and end at or below the ASCII one.
    const auto is_solid = [](char byte) { return static_cast<int8_t>(byte) > ' '; };
    if (text.empty() || (is_solid(text.front()) && is_solid(text.back()))) return text;
    return Trimmed(text, at_start, at_end, [](Text character) {
      return character.size() == 1 ? character[0] == ' ' : kSpaces.contains(character);
    });
  });
}

// An empty delimiter stands between all characters. A negative index counts from the end.
Text SplitPartOf(Text text, Text delimiter, int64_t index) {
  const Text none = Head(text, 0);
  index = Near(index);
  if (delimiter.empty()) {
    return Slice(text, [&](int64_t length) {
      const int64_t last = index < 0 ? length + index + 1 : index;
      return std::pair(last - 1, last);
    });
  }
  if (index < 0) {
    index += 2;
    for (Text rest = text; true; ++index) {
      const size_t at = Find(rest, delimiter);
      if (at == kNowhere) break;
      rest.remove_prefix(at + delimiter.size());
    }
  }
  if (index <= 0) return none;
  for (; true; --index) {
    const size_t at = Find(text, delimiter);
    if (index == 1) return Head(text, std::min(at, text.size()));
    if (at == kNowhere) return none;
    text.remove_prefix(at + delimiter.size());
  }
}

Result<Term> SplitPart(Call& call) {
  return Slice(call.plan, {call[0], call[1], call[2]},
               [](Text text, Text delimiter, int64_t index) { return SplitPartOf(text, delimiter, index); });
}

Result<Term> Position(Call& call) {
  if (call.name == "position") std::swap(call.arguments[0], call.arguments[1]);
  return Map(call.plan, kInteger, {call[0], call[1]}, [](Text text, Text part) {
    const size_t at = Find(text, part);
    return at == kNowhere ? 0 : LengthOf(Head(text, at)) + 1;
  });
}

Result<Term> Length(Call& call) {
  return Map(call.plan, kInteger, {call[0]}, [](Text text) { return LengthOf(text); });
}

constexpr auto kStringPartsFunctions = std::to_array<Function>({
    {"length,char_length,len", "s", Length},
    {"substring,substr", "si?i", Substring},
    {"left", "si", LeftPart},
    {"right", "si", RightPart},
    {"trim,ltrim,rtrim", "s?s", TrimEnds},
    {"split_part", "ssi", SplitPart},
    {"strpos,instr,position", "ss", Position},
});

}  // namespace

std::span<const Function> StringPartFunctions() { return kStringPartsFunctions; }

}  // namespace flatbed::expressions
