// Regular expressions, on RE2, whose time is linear in the text.
#include <re2/re2.h>

#include <array>

#include "expressions/functions.h"
#include "expressions/text_writer.h"
#include "expressions/texts.h"

namespace flatbed::expressions {
namespace {

// The whole match, and the groups that \1 to \9 can name.
using Groups = std::array<std::string_view, 10>;

struct Pattern {
  std::string text;
  RE2::Options options;
  int groups = 0;
  bool is_global = false;

  // Each thread has its own, since threads that share an RE2 contend for its lock.
  std::unique_ptr<const RE2> Compile() const { return std::make_unique<const RE2>(text, options); }
};

// The pattern is the second argument, and its flags are at `flags_at` if the call has so many.
Result<Pattern> PatternOf(const Call& call, size_t flags_at) {
  Pattern pattern{.text = call.TextAt(1)};
  pattern.options.set_log_errors(false);
  const bool replaces = call.name == "regexp_replace";
  for (const char flag : call.size() > flags_at ? call.TextAt(flags_at) : "") {
    if (flag == 'i' || flag == 'c') {
      pattern.options.set_case_sensitive(flag == 'c');
    } else if (flag == 's') {
      pattern.options.set_dot_nl(true);
    } else if (flag == 'g' && replaces) {
      pattern.is_global = true;
    } else {
      return call.source().MistakeAt(call[flags_at].span,
                                     "the flags are {}i (any case), c (exact case) and s (a dot "
                                     "matches a line break)",
                                     replaces ? "g (every match), " : "");
    }
  }
  const auto regexp = pattern.Compile();
  if (!regexp->ok()) {
    return call.source().MistakeAt(call[1].span, "this is not a regular expression: {}",
                                   Printable(CutAtCharacter(regexp->error(), 200)));
  }
  // It matches one byte, and so could cut a character.
  for (size_t at = 0; (at = pattern.text.find('\\', at)) != std::string::npos; at += 2) {
    if (pattern.text[at + 1] == 'C') return call.source().MistakeAt(call[1].span, "\\C is not supported");
  }
  pattern.groups = regexp->NumberOfCapturingGroups();
  return pattern;
}

// Adds a step whose kernel is `run(strip, regexp)`.
Term WithRegexp(Plan& plan, const Type& type, Operands operands, const Pattern& pattern, auto run) {
  return plan.Add(type, operands, [pattern, run] -> Kernel {
    return [regexp = pattern.Compile(), run](Strip& strip) { return run(strip, *regexp); };
  });
}

Result<Term> RegexpMatches(Call& call) {
  ARROW_ASSIGN_OR_RAISE(const Pattern pattern, PatternOf(call, 2));
  const RE2::Anchor anchor = call.name == "regexp_full_match" ? RE2::ANCHOR_BOTH : RE2::UNANCHORED;
  return WithRegexp(call.plan, kBoolean, {call[0]}, pattern, [anchor](Strip& strip, const RE2& regexp) {
    return MapPresentRows(strip, [&](Text text) {
      return Checked<Flag>(regexp.Match(text, 0, text.size(), anchor, nullptr, 0));
    });
  });
}

Result<Term> RegexpExtract(Call& call) {
  ARROW_ASSIGN_OR_RAISE(const Pattern pattern, PatternOf(call, 3));
  const int64_t group = call.size() > 2 ? call.IntegerAt(2) : 0;
  if (group < 0 || group > pattern.groups) {
    return call.source().MistakeAt(call[2].span, "the pattern has {}", Counted(pattern.groups, "group"));
  }
  return WithRegexp(call.plan, kString, {call[0]}, pattern, [group](Strip& strip, const RE2& regexp) {
    std::vector<std::string_view> groups(group + 1);
    return WriteRows(strip, [&](TextWriter& out, Text text) {
      if (regexp.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), groups.size())) {
        out.AppendExactly(groups.back());
      }
    });
  });
}

// The last group that a replacement names, or -1 if it has a backslash before anything but a digit or
// another.
int LastGroupIn(std::string_view replacement) {
  int last = 0;
  for (size_t at = 0; (at = replacement.find('\\', at)) != kNowhere; at += 2) {
    const char next = at + 1 < replacement.size() ? replacement[at + 1] : '\0';
    if (!IsDigit(next) && next != '\\') return -1;
    if (IsDigit(next)) last = std::max(last, next - '0');
  }
  return last;
}

void AppendReplacement(TextWriter& out, Text replacement, const Groups& groups) {
  for (size_t at = 0; (at = replacement.find('\\')) != kNowhere; replacement.remove_prefix(at + 2)) {
    out.Append(Head(replacement, at));
    out.AppendExactly(replacement[at + 1] == '\\' ? "\\" : groups[replacement[at + 1] - '0']);
  }
  out.Append(replacement);
}

constexpr std::string_view kBadReplacement =
    "in a replacement, a backslash goes before the number of one of the pattern's groups, or another "
    "backslash";

void ReplaceMatches(TextWriter& out, Text text, const RE2& regexp, Text replacement, bool is_global) {
  const int last_group = LastGroupIn(replacement);
  if (last_group < 0 || last_group > regexp.NumberOfCapturingGroups()) {
    return out.Fail({ErrorCode::kInvalidValue, std::string(kBadReplacement)});
  }
  Groups groups;
  size_t copied = 0;
  size_t last_end = kNowhere;
  for (size_t from = 0; from <= text.size() && !out.has_failed();) {
    if (!regexp.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), last_group + 1)) break;
    const size_t begin = groups[0].data() - text.data();
    // An empty match counts neither right after another match nor inside a character.
    if (groups[0].empty() &&
        (begin == last_end || (begin < text.size() && IsContinuationByte(text[begin])))) {
      from = begin + 1;
      continue;
    }
    out.Append(From(Head(text, begin), copied));
    AppendReplacement(out, replacement, groups);
    from = copied = last_end = begin + groups[0].size();
    if (!is_global) break;
  }
  out.Append(From(text, copied));
}

Result<Term> RegexpReplace(Call& call) {
  ARROW_ASSIGN_OR_RAISE(const Pattern pattern, PatternOf(call, 3));
  const int last_group = LastGroupIn(call.plan.KnownText(call[2]).value_or(""));
  if (last_group < 0 || last_group > pattern.groups) {
    return call.source().MistakeAt(call[2].span, "{}", kBadReplacement);
  }
  const bool is_global = pattern.is_global;
  return WithRegexp(call.plan, kString, {call[0], call[2]}, pattern,
                    [is_global](Strip& strip, const RE2& regexp) {
                      return WriteRows(strip, [&](TextWriter& out, Text text, Text replacement) {
                        ReplaceMatches(out, text, regexp, replacement, is_global);
                      });
                    });
}

constexpr auto kRegexpFunctions = std::to_array<Function>({
    {"regexp_matches,regexp_like,regexp_full_match", "sS?S", RegexpMatches},
    {"regexp_extract", "sS?IS", RegexpExtract},
    {"regexp_replace", "sSs?S", RegexpReplace},
});

}  // namespace

std::span<const Function> RegexpFunctions() { return kRegexpFunctions; }

}  // namespace flatbed::expressions
