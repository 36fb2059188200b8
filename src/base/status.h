// The three ways in which a run fails, all carried by arrow::Status: a mistake in the command or
// definition, a refused input, and (every other status) a failure of the environment.
// Bad rows are not failures; they are data (batch/batch.h).
#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <cstdint>
#include <format>
#include <string>
#include <utility>

#include "base/error_code.h"
#include "base/formatted.h"

// The value of a Result within a larger expression. A failure returns from the enclosing function.
#define TRY(...) TRY_AS(ARROW_ASSIGN_OR_RAISE_NAME(tried_, __COUNTER__), __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define TRY_AS(name, ...)                 \
  ({                                      \
    auto name = (__VA_ARGS__);            \
    if (!name.ok()) return name.status(); \
    std::move(name).ValueUnsafe();        \
  })
// NOLINTEND(bugprone-macro-parentheses)

namespace flatbed {

using arrow::Result;
using arrow::Status;

// Why an input was refused as a whole.
struct Refusal {
  ErrorCode code;
  std::string message;
  int64_t line = 0;  // 0 when the cause has no line
  std::string field;
};

Status Refuse(Refusal refusal);
// Null unless `status` came from Refuse.
const Refusal* RefusalOf(const Status& status);

Status MistakeWithMessage(std::string message);
template <typename... Args>
Status Mistake(std::format_string<Args...> format, Args&&... args) {
  return MistakeWithMessage(FormattedWith(format.get(), std::make_format_args(args...)));
}
bool IsMistake(const Status& status);

// Puts "place: " before the message of a failure.
Status At(std::string_view place, const Status& status);

// "cannot ACTION PATH: " and the text of errno.
Status SystemFailure(std::string_view action, std::string_view path);

}  // namespace flatbed
