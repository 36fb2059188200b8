#include "formats/delimited/dialect.h"

#include <algorithm>

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed {

Result<DelimitedDialect> DelimitedDialect::Make(const Definition& definition, const Encoding& encoding,
                                                LineEnds line_ends) {
  const auto mistake = [&](std::string_view key, std::string_view problem) {
    // A key that was left out can only be wrong on account of the delimiter.
    return At(definition.PlaceOf(definition.places.contains(key) ? key : "delimiter"),
              Mistake("{} {}", key, problem));
  };
  DelimitedDialect dialect{.delimiter = encoding.Decode(definition.delimiter.value_or(Token{","})),
                           .line_ends = std::move(line_ends),
                           .keep_escape = definition.keep_escape,
                           .multiline = definition.multiline};
  const std::string& line_end = dialect.line_ends.token();
  for (const auto& [key, token] : {std::pair{"delimiter", dialect.delimiter}, {"row_delimiter", line_end}}) {
    if (token.empty() || token.size() > kMaxTokenBytes) {
      return mistake(
          key, Formatted("takes 1 to {} bytes; in YAML, a character such as | needs quotes", kMaxTokenBytes));
    }
  }
  if (dialect.line_ends.is_any() ? dialect.delimiter.find_first_of("\r\n") != std::string::npos
                                 : dialect.delimiter.contains(line_end)) {
    return mistake("delimiter", "holds a line end; state a row_delimiter that differs from it");
  }

  const auto read_character = [&](std::string_view key, const Token& token, std::optional<char>& character) {
    const std::string text = encoding.Decode(token);
    if (text.empty()) return Status::OK();
    if (text.size() > 1 || text[0] <= 0) return mistake(key, "takes one ASCII character, or \"\" for none");
    if (dialect.delimiter.contains(text) || dialect.line_ends.bytes().contains(text)) {
      return mistake(key, Formatted("{} is also part of a delimiter", Quoted(text)));
    }
    character = text[0];
    dialect.starts_token[static_cast<uint8_t>(text[0])] = true;
    return Status::OK();
  };
  ARROW_RETURN_NOT_OK(read_character("quote", definition.quote, dialect.quote));
  ARROW_RETURN_NOT_OK(read_character("escape", definition.escape, dialect.escape));
  if (dialect.escape == dialect.quote) dialect.escape.reset();  // which is what doubling is

  for (const char first : {dialect.delimiter[0], dialect.line_ends.bytes()[0], line_end[0]}) {
    dialect.starts_token[static_cast<uint8_t>(first)] = true;
  }
  return dialect;
}

size_t DelimitedDialect::EscapedSize(std::string_view text) const {
  if (text.size() < 2 || text[0] != escape) return 0;
  if (text[1] == escape || text[1] == quote) return 2;
  return text.substr(1).starts_with(delimiter) ? 1 + delimiter.size() : 0;
}

char* DelimitedDialect::Unescape(std::string_view field, char* out) const {
  const bool is_quoted = !field.empty() && field[0] == quote;
  if (is_quoted) field = field.substr(1, field.size() - 2);
  for (size_t at = 0; at < field.size(); ++at) {
    if (starts_token[static_cast<uint8_t>(field[at])]) {
      if (EscapedSize(field.substr(at)) > 0) {
        if (keep_escape) *out++ = field[at];
        ++at;
      } else if (is_quoted && field[at] == quote) {
        ++at;
      }
    }
    *out++ = field[at];
  }
  return out;
}

}  // namespace flatbed
