// `like` and `ilike`, and the plain tests that most of their patterns come down to.
#include <array>

#include "expressions/comparison.h"
#include "expressions/functions.h"
#include "expressions/letter_case.h"
#include "expressions/loops.h"
#include "expressions/short_texts.h"

namespace flatbed::expressions {
namespace {

Term HasStart(Plan& plan, const Term& text, const Term& start) {
  if (const auto quick = MatchShortTexts(plan, text, Extent::kStart, {&start, 1})) return *quick;
  return Map(plan, kBoolean, {text, start}, [](Text a, Text b) { return StartsWith(a, b); });
}
Term HasEnd(Plan& plan, const Term& text, const Term& end) {
  if (const auto quick = MatchShortTexts(plan, text, Extent::kEnd, {&end, 1})) return *quick;
  return Map(plan, kBoolean, {text, end}, [](Text a, Text b) { return EndsWith(a, b); });
}
Term HasPart(Plan& plan, const Term& text, const Term& part) {
  return Map(plan, kBoolean, {text, part}, [](Text a, Text b) { return Find(a, b) != kNowhere; });
}

// Takes the first item off a pattern: a character, or a wildcard, for which `literal` is empty.
struct Item {
  Item(std::string_view& pattern, std::string_view escape) {
    const bool is_escaped = !escape.empty() && pattern.starts_with(escape) && pattern.size() > escape.size();
    if (is_escaped) pattern.remove_prefix(escape.size());
    literal = FirstCharacter(pattern);
    pattern.remove_prefix(literal.size());
    is_any_run = !is_escaped && literal == "%";
    if (is_any_run || (!is_escaped && literal == "_")) literal = {};
  }

  std::string_view literal;
  bool is_any_run;
};

// After a mismatch only the last % has to take more, so this is at worst quadratic.
bool Matches(Text text, std::string_view pattern, std::string_view escape) {
  std::optional<std::pair<Text, std::string_view>> after_run;
  while (!text.empty() || !pattern.empty()) {
    if (!pattern.empty()) {
      const Item item(pattern, escape);
      if (item.is_any_run) {
        if (pattern.empty()) return true;
        after_run = {text, pattern};
        continue;
      }
      if (!text.empty() &&
          (item.literal.empty() || (text[0] == item.literal[0] && text.starts_with(item.literal)))) {
        text.remove_prefix(FirstCharacter(text).size());
        continue;
      }
    }
    if (!after_run || text.empty()) return false;
    after_run->first.remove_prefix(FirstCharacter(after_run->first).size());
    std::tie(text, pattern) = *after_run;
  }
  return true;
}

// What stands before, between and after the %s. Nothing if the pattern has a _.
std::optional<std::vector<std::string>> PiecesOf(std::string_view pattern, std::string_view escape) {
  std::vector<std::string> pieces(1);
  while (!pattern.empty()) {
    const Item item(pattern, escape);
    if (item.is_any_run) {
      pieces.emplace_back();
    } else if (item.literal.empty()) {
      return std::nullopt;
    }
    pieces.back() += item.literal;
  }
  return pieces;
}

Result<Term> HasPieces(Plan& plan, const Term& text, const std::vector<std::string>& pieces) {
  const bool has_start = !pieces.front().empty();
  const bool has_end = !pieces.back().empty();
  if (pieces.size() == 1) return Equal(plan, text, plan.String(pieces[0]));
  if (pieces.size() == 2 && !has_end) return HasStart(plan, text, plan.String(pieces[0]));
  if (pieces.size() == 2 && !has_start) return HasEnd(plan, text, plan.String(pieces[1]));
  if (pieces.size() == 3 && !has_start && !has_end) return HasPart(plan, text, plan.String(pieces[1]));

  const auto owned = std::make_shared<const std::vector<OwnedText>>(pieces.begin(), pieces.end());
  return Map(plan, kBoolean, {text}, [owned](Text rest) {
    const Text start = owned->front().text();
    const Text end = owned->back().text();
    if (rest.size() < start.size() + end.size() || !StartsWith(rest, start) || !EndsWith(rest, end))
      return false;
    rest = From(Head(rest, rest.size() - end.size()), start.size());
    for (const OwnedText& piece : std::span(*owned).subspan(1, owned->size() - 2)) {
      const size_t at = Find(rest, piece.text());
      if (at == kNowhere) return false;
      rest.remove_prefix(at + piece.text().size());
    }
    return true;
  });
}

Result<Term> Like(Call& call) {
  Plan& plan = call.plan;
  if (call.size() > 2 && CountCharacters(call.TextAt(2)) > 1) {
    return call.source().MistakeAt(call[2].span, "an escape is one character");
  }
  if (call.name == "ilike") {
    for (Term& argument : call.arguments) argument = Lower(plan, argument);
  }
  const std::string escape = call.size() > 2 ? call.TextAt(2) : "";
  if (const auto pattern = plan.KnownText(call[1])) {
    size_t final_escapes = 0;
    for (std::string_view rest = *pattern; !escape.empty() && rest.ends_with(escape); ++final_escapes) {
      rest.remove_suffix(escape.size());
    }
    if (final_escapes % 2 == 1)
      return call.source().MistakeAt(call[1].span, "the pattern ends in its escape");
    if (const auto pieces = PiecesOf(*pattern, escape)) return HasPieces(plan, call[0], *pieces);
  }
  return MapChecked(plan, kBoolean, {call[0], call[1]}, [escape](Text text, Text pattern) {
    return Checked<Flag>(Matches(text, pattern, escape));
  });
}

constexpr auto kLikeFunctions = std::to_array<Function>({
    {"like,ilike", "ss?S", Like},
    {"starts_with", "ss", [](Call& call) -> Result<Term> { return HasStart(call.plan, call[0], call[1]); }},
    {"ends_with", "ss", [](Call& call) -> Result<Term> { return HasEnd(call.plan, call[0], call[1]); }},
    {"contains", "ss", [](Call& call) -> Result<Term> { return HasPart(call.plan, call[0], call[1]); }},
});

}  // namespace

std::span<const Function> LikeFunctions() { return kLikeFunctions; }

}  // namespace flatbed::expressions
