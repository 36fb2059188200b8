// Functions that make new strings.
#include <array>
#include <ranges>

#include "expressions/cast.h"
#include "expressions/functions.h"
#include "expressions/letter_case.h"
#include "expressions/text_writer.h"
#include "expressions/texts.h"

namespace flatbed::expressions {
namespace {

// More pieces are joined in groups, so that few columns are alive at once.
constexpr size_t kMostPieces = 16;

Column JoinAll(Strip& strip) {
  std::array<Texts, kMostPieces> pieces;
  const size_t count = strip.operands.size();
  for (size_t i = 0; i < count; ++i) pieces[i] = strip[i].Read<Text>();
  TextWriter out(strip);
  return out.WritePresent([&](size_t row) {
    for (size_t i = 0; i < count; ++i) out.Append(pieces[i][row]);
  });
}

// The first operand stands between those of the others that are not null. If all are, the row is `if_none`.
Column JoinPresent(Strip& strip, State if_none) {
  std::array<Texts, kMostPieces + 1> pieces;
  std::array<const State*, kMostPieces + 1> states;
  const size_t count = strip.operands.size();
  for (size_t i = 0; i < count; ++i) {
    pieces[i] = strip[i].Read<Text>();
    states[i] = Strip::StatesOf(strip[i]);
  }
  TextWriter out(strip);
  return out.WriteAll([&](size_t row) {
    if (states[0][row] != State::kPresent) return out.Fail(states[0][row]);
    const Text separator = pieces[0][row];
    bool has_any = false;
    for (size_t i = 1; i < count; ++i) {
      if (states[i][row] == State::kNull) continue;
      if (states[i][row] != State::kPresent) return out.Fail(states[i][row]);
      if (has_any && !separator.empty()) out.Append(separator);
      out.Append(pieces[i][row]);
      has_any = true;
    }
    if (!has_any) out.Fail(if_none);
  });
}

// With a separator, nulls are left out. Without, one makes the whole null.
Term Join(Plan& plan, const std::optional<Term>& separator, std::span<const Term> values,
          State if_none = State::kPresent) {
  std::vector<Term> operands;
  if (separator) operands.push_back(*separator);
  for (const auto group : std::views::chunk(values, (values.size() + kMostPieces - 1) / kMostPieces)) {
    operands.push_back(group.size() == 1 ? ToString(plan, group[0])
                                         : Join(plan, separator, group, State::kNull));
  }
  if (!separator) return plan.AddKernel(kString, operands, &JoinAll);
  return plan.AddKernel(kString, operands, [if_none](Strip& strip) { return JoinPresent(strip, if_none); });
}

// To exactly that many characters, so a longer text is cut.
Result<Term> Pad(Call& call) {
  const Term fillers = call.size() > 2 ? call[2] : call.plan.String(" ");
  const bool at_start = call.name == "lpad";
  return Write(call.plan, {call[0], call[1], fillers},
               [=](TextWriter& out, Text text, int64_t length, Text filler) {
                 length = std::max<int64_t>(length, 0);
                 const int64_t missing = length - LengthOf(text);
                 if (missing < 0) return out.Append(Left(text, length));
                 if (!at_start) out.Append(text);
                 if (filler.size() == 1) {
                   out.AppendTimes(filler, missing);
                 } else if (!filler.empty()) {
                   const int64_t each = LengthOf(filler);
                   out.AppendTimes(filler, missing / each);
                   out.Append(Left(filler, missing % each));
                 } else if (missing > 0) {
                   out.Fail({ErrorCode::kInvalidValue, "an empty string cannot pad"});
                 }
                 if (at_start) out.Append(text);
               });
}

Result<Term> Replace(Call& call) {
  return Write(call.plan, {call[0], call[1], call[2]}, [](TextWriter& out, Text text, Text from, Text to) {
    while (!from.empty() && !out.has_failed()) {
      const size_t at = Find(text, from);
      if (at == kNowhere) break;
      out.Append(Head(text, at));
      out.Append(to);
      text.remove_prefix(at + from.size());
    }
    out.Append(text);
  });
}

Result<Term> RepeatText(Call& call) {
  return Write(call.plan, {call[0], call[1]}, [](TextWriter& out, Text text, int64_t times) {
    out.AppendTimes(text, std::max<int64_t>(times, 0));
  });
}

Result<Term> Reverse(Call& call) {
  return Write(call.plan, {call[0]}, [](TextWriter& out, Text text) {
    char* room = out.Room(text.size());
    if (room == nullptr) return;
    out.Advance(text.size());
    if (IsAscii(text)) {
      std::ranges::reverse_copy(text, room);
      return;
    }
    for (; !text.empty(); text.remove_suffix(LastCharacter(text).size())) {
      room = std::ranges::copy(LastCharacter(text), room).out;
    }
  });
}

// The start of each delimited part. The last count also serves the parts after it.
Result<Term> LeftParts(Call& call) {
  std::vector<size_t> counts;
  const std::string list = call.TextAt(2) + ",";
  for (const auto item : std::views::split(std::string_view(list), ',')) {
    if (item.begin() == list.data() + list.size()) break;
    const std::string_view word = Trim(std::string_view(item));
    const int64_t count = word == "*" ? INT64_MAX : ParseInteger(word).value_or(-1);
    if (count < 0) {
      return call.source().MistakeAt(call[2].span, "expected a count or * for each part, as in '3,*,1'");
    }
    counts.push_back(count);
  }
  return Write(call.plan, {call[0], call[1]}, [counts](TextWriter& out, Text text, Text delimiter) {
    for (size_t part = 0; true; ++part) {
      const size_t at = delimiter.empty() ? kNowhere : Find(text, delimiter);
      out.Append(Left(Head(text, std::min(at, text.size())), counts[std::min(part, counts.size() - 1)]));
      if (at == kNowhere) return;
      out.Append(delimiter);
      text.remove_prefix(at + delimiter.size());
    }
  });
}

Term NameOfEachFile(Plan& plan, const std::string& of_source) {
  return plan.AddKernel(kString, {}, [of_source](Strip& strip) {
    const std::string_view name = strip.inputs->file_name.empty() ? of_source : strip.inputs->file_name;
    const auto bounds = strip.Allocate<uint32_t>(2 * strip.rows);
    std::fill_n(std::fill_n(bounds.get(), strip.rows, 0), strip.rows, name.size());
    const auto bytes = strip.Allocate<char>(name.size());
    name.copy(bytes.get(), name.size());
    return Column{.values = bounds, .bytes = bytes, .ends = bounds.get() + strip.rows};
  });
}

constexpr auto kStringBuildingFunctions = std::to_array<Function>({
    {"||", "aa*", [](Call& call) -> Result<Term> { return Join(call.plan, std::nullopt, call.arguments); }},
    {"concat", "a*",
     [](Call& call) -> Result<Term> { return Join(call.plan, call.plan.String(""), call.arguments); }},
    {"concat_ws", "sa*",
     [](Call& call) -> Result<Term> {
       return Join(call.plan, call[0], std::span(call.arguments).subspan(1));
     }},
    {"upper", "s", [](Call& call) -> Result<Term> { return Upper(call.plan, call[0]); }},
    {"lower", "s", [](Call& call) -> Result<Term> { return Lower(call.plan, call[0]); }},
    {"initcap", "s", [](Call& call) -> Result<Term> { return Capitalized(call.plan, call[0]); }},
    {"lpad,rpad", "si?s", Pad},
    {"replace", "sss", Replace},
    {"repeat", "si", RepeatText},
    {"reverse", "s", Reverse},
    {"left_parts", "ssS", LeftParts},
    {"file_name", "",
     [](Call& call) -> Result<Term> {
       if (call.scope.has_many_files) return NameOfEachFile(call.plan, call.scope.file_name);
       const std::string& name = call.scope.file_name;
       return call.plan.String(IsUtf8(name) ? name : Printable(name));
     }},
});

}  // namespace

std::span<const Function> StringBuildingFunctions() { return kStringBuildingFunctions; }

}  // namespace flatbed::expressions
