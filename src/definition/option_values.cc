#include "definition/option_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "base/text.h"

namespace flatbed::option_values {

Result<std::string> Text(const YamlNode& node) {
  if (node.shape != YamlNode::Shape::kScalar) return Mistake("expected one value, not a list or map");
  if (node.is_blank) return Mistake("the value is missing; characters such as # | , need quotes in YAML");
  if (!IsUtf8(node.text)) return Mistake("{} is not UTF-8", Quoted(node.text));
  return node.text;
}

Result<bool> Flag(const YamlNode& node) {
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  const std::string word = AsciiLower(text);
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  return Mistake("expected true or false, not {}", Quoted(text));
}

Result<int64_t> Number(const YamlNode& node, int64_t minimum, int64_t maximum) {
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < minimum) {
    return Mistake("expected a whole number, {} or more, not {}", minimum, Quoted(text));
  }
  if (number > maximum) return Mistake("{} passes the limit of {}", text, WithCommas(maximum));
  return number;
}

Result<size_t> Choice(const YamlNode& node, std::span<const std::string_view> choices) {
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  const auto found = std::ranges::find(choices, AsciiLower(text));
  if (found == choices.end()) return Mistake("expected {}, not {}", OneOf(choices), Quoted(text));
  return static_cast<size_t>(found - choices.begin());
}

Result<std::vector<std::string>> TextList(const YamlNode& node) {
  std::vector<std::string> texts;
  if (node.shape == YamlNode::Shape::kList) {
    for (const auto& item : node.items) {
      ARROW_ASSIGN_OR_RAISE(texts.emplace_back(), Text(*item));
    }
  } else {
    ARROW_ASSIGN_OR_RAISE(texts.emplace_back(), Text(node));
  }
  return texts;
}

Result<Token> TokenOf(const YamlNode& node) {
  // A shell passes \t on as two characters.
  static const std::map<std::string_view, std::string_view> kNamed = {
      {"tab", "\t"}, {"\\t", "\t"},    {"lf", "\n"},       {"\\n", "\n"},  {"cr", "\r"},
      {"\\r", "\r"}, {"crlf", "\r\n"}, {"\\r\\n", "\r\n"}, {"space", " "}, {"none", ""}};
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  const std::string word = AsciiLower(text);
  if (const auto named = kNamed.find(word); named != kNamed.end()) return Token{std::string(named->second)};
  if (!word.starts_with("0x")) return Token{text};
  const auto bytes = DecodeHex(word.substr(2));
  if (!bytes || bytes->empty())
    return Mistake("expected pairs of hex digits, as in 0x1F1E, not {}", Quoted(text));
  return Token{.bytes = *bytes, .is_raw = true};
}

Result<std::vector<std::string>> ChoicesOf(const YamlNode& node) {
  if (node.shape == YamlNode::Shape::kList && node.items.empty()) return Mistake("the list is empty");
  return TextList(node);
}

Result<UniqueKeys> KeysOf(const YamlNode& node) {
  UniqueKeys keys;
  const auto is_list = [](const auto& item) { return item->shape == YamlNode::Shape::kList; };
  if (node.shape != YamlNode::Shape::kList || std::ranges::none_of(node.items, is_list)) {
    ARROW_ASSIGN_OR_RAISE(keys.emplace_back(), ChoicesOf(node));
    return keys;
  }
  for (const auto& item : node.items) {
    ARROW_ASSIGN_OR_RAISE(keys.emplace_back(), ChoicesOf(*item));
  }
  return keys;
}

Result<char> DecimalMarkOf(const YamlNode& node) {
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  if (text != "." && text != ",") return Mistake(R"(expected "." or ",", not {})", Quoted(text));
  return text[0];
}

Result<std::string> ThousandsMarkOf(const YamlNode& node) {
  ARROW_ASSIGN_OR_RAISE(const Token token, TokenOf(node));
  const std::string& mark = token.bytes;
  if (token.is_raw || CountCharacters(mark) > 1 || mark.find_first_of("0123456789+-()eE\r\n") != mark.npos) {
    return Mistake(R"(expected one character such as "," or space, or "" for none, not {})",
                   Quoted(node.text));
  }
  return mark;
}

Result<Type> TypeOf(const YamlNode& node) {
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  return ParseType(text);
}

Result<Century> CenturyOf(const YamlNode& node) {
  if (node.text == "past") return Century{.ends_today = true};
  const auto year = Number(node, 100, 9900);
  if (!year.ok()) return Mistake("expected a year such as 1950, or past, not {}", Quoted(node.text));
  return Century{.first_year = static_cast<int>(*year)};
}

Result<RejectLimit> RejectLimitOf(const YamlNode& node) {
  if (const auto count = Number(node, 0, std::numeric_limits<int64_t>::max()); count.ok()) {
    return RejectLimit{.count = *count};
  }
  double percent = -1;
  const char* end = node.text.data() + node.text.size();
  const std::string_view unit(std::from_chars(node.text.data(), end, percent).ptr, end);
  if (Trim(unit) != "%" || std::isnan(percent) || percent < 0 || percent > 100) {
    return Mistake("expected a count such as 50 or a share such as \"2.5%\", not {}", Quoted(node.text));
  }
  return RejectLimit{.per_million = std::llround(percent * 10'000)};
}

Result<int64_t> ByteCountOf(const YamlNode& node) {
  static const std::map<std::string, int64_t, std::less<>> kUnits = {{"", 1},
                                                                     {"b", 1},
                                                                     {"kb", 1'000},
                                                                     {"mb", 1'000'000},
                                                                     {"gb", 1'000'000'000},
                                                                     {"kib", 1 << 10},
                                                                     {"mib", 1 << 20},
                                                                     {"gib", 1 << 30},
                                                                     {"tb", 1'000'000'000'000},
                                                                     {"tib", int64_t{1} << 40}};
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  int64_t count = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const auto unit = kUnits.find(AsciiLower(Trim(end)));
  if (count < 1 || unit == kUnits.end() || __builtin_mul_overflow(count, unit->second, &count))
    return Mistake("expected a size such as 500kB, 128MB or 1GiB, not {}", Quoted(text));
  return count;
}

Result<std::chrono::microseconds> DurationOf(const YamlNode& node) {
  using namespace std::chrono_literals;
  static const std::map<std::string_view, std::chrono::microseconds> kUnits = {
      {"ms", 1ms}, {"s", 1s},    {"sec", 1s}, {"second", 1s}, {"m", 1min}, {"min", 1min}, {"minute", 1min},
      {"h", 1h},   {"hour", 1h}, {"d", 24h},  {"day", 24h},   {"w", 168h}, {"week", 168h}};
  constexpr auto kLongest = 24h * 36'525;
  ARROW_ASSIGN_OR_RAISE(const std::string text, Text(node));
  const Status mistake = Mistake("expected a duration such as 30s, 15m, 2h or 7d, not {}", Quoted(text));
  std::chrono::microseconds total{};
  if (Trim(text).empty()) return mistake;
  for (std::string_view rest = text == "0" ? "" : Trim(text); !rest.empty();) {
    const size_t digits = CountDigits(rest);
    if (digits == 0 || digits > 9) return mistake;
    const int64_t count = std::stoll(std::string(rest.substr(0, digits)));
    rest = Trim(rest.substr(digits));
    std::string_view name(rest.begin(), std::ranges::find_if_not(rest, IsLetter));
    rest = Trim(rest.substr(name.size()));
    if (name.size() > 3 && name.ends_with('s')) name.remove_suffix(1);
    const auto unit = kUnits.find(name);
    if (unit == kUnits.end() || count > (kLongest - total) / unit->second) return mistake;
    total += count * unit->second;
  }
  return total;
}

}  // namespace flatbed::option_values
