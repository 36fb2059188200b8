// The punctuation of a delimited file, as UTF-8. Immutable.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "definition/definition.h"
#include "formats/text/line_ends.h"
#include "values/encoding.h"

namespace flatbed {

inline constexpr size_t kMaxTokenBytes = 32;

struct DelimitedDialect {
  static Result<DelimitedDialect> Make(const Definition& definition, const Encoding& encoding,
                                       LineEnds line_ends);

  // How far past a byte one must see to know what it is.
  size_t look_ahead() const { return std::max(delimiter.size(), line_ends.longest()) + 1; }

  // The size of the escape at the start of `text` and of what it protects, or 0.
  size_t EscapedSize(std::string_view text) const;
  // Writes the value of a well-formed field, given with its quotes, and returns its end.
  char* Unescape(std::string_view field, char* out) const;

  std::string delimiter;
  LineEnds line_ends;
  std::optional<char> quote;
  std::optional<char> escape;
  bool keep_escape = false;
  bool multiline = true;
  std::array<bool, 256> starts_token{};  // a delimiter, line end, quote or escape
};

}  // namespace flatbed
