// Dates and times to and from text, by the patterns that fields use.
#include <array>

#include "expressions/cast.h"
#include "expressions/dates.h"
#include "expressions/text_writer.h"
#include "values/time_pattern.h"

namespace flatbed::expressions {
namespace {

// A field's pattern must be enough to read a value back, while 'MMM' alone is a fine format. So what it may
// lack is put before it, and dropped from each text.
struct Format {
  TimePattern pattern;
  size_t lead = 0;
};

Result<Format> FormatOf(const Type& type, const std::string& spelling) {
  if (spelling.empty()) return Mistake("the pattern is empty");
  std::string letters;
  bool is_quoted = false;
  for (const char c : spelling) {
    is_quoted = is_quoted != (c == '\'');
    if (!is_quoted) letters += c;
  }
  const bool has_minute_for_month = letters.contains('m') && letters.find_first_of("Hh") == std::string::npos;
  std::string lead;
  if (HasDate(type) && !letters.contains('y')) lead += "yyyy ";
  if (letters.contains('d') && !letters.contains('M') && !has_minute_for_month) lead += "MM ";
  const Field field{
      .declared_type = HasDate(type) ? kTimestamp : type, .pattern = lead + spelling, .century = Century{}};
  ARROW_ASSIGN_OR_RAISE(TimePattern pattern, TimePattern::Compile(field));
  return Format{std::move(pattern), lead.size()};
}

Result<Term> FormatDate(Call& call) {
  const Term& x = call[0];
  const Result<Format> format = FormatOf(x.type, call.TextAt(1));
  ARROW_RETURN_NOT_OK(call.source().Mark(call[1].span, format.status()));
  const int64_t per_second = std::max<int64_t>(TicksPerDay(x.type) / kSecondsPerDay, 1);
  return call.plan.AddKernel(
      kString, Operands{x, SecondsOf(call.plan, x)}, [=, format = *format](Strip& strip) {
        const auto block = strip.AllocateBytes();
        char* const text = block->Reserve(format.pattern.max_length());
        return WriteRows(strip, [&](TextWriter& out, int64_t ticks, int64_t seconds) {
          const auto nanoseconds =
              static_cast<int32_t>(FloorModulo(ticks, per_second) * (1'000'000'000 / per_second));
          out.Append({text + format.lead, format.pattern.Print(seconds, nanoseconds, text)});
        });
      });
}

// A third argument is the first year that yy can mean.
template <const Type& kType>
Result<Term> ParseTime(Call& call) {
  Field field{.declared_type = kType, .pattern = call.TextAt(1)};
  if (field.pattern.empty()) return call.source().MistakeAt(call[1].span, "the pattern is empty");
  if (field.pattern.contains("SSSSSSS") && kType.kind > Kind::kTime) field.declared_type->scale = 9;
  if (call.size() > 2) {
    const int64_t year = call.IntegerAt(2);
    if (year < 1 || year > 9900)
      return call.source().MistakeAt(call[2].span, "expected a year, such as 1950");
    field.century = Century{.first_year = static_cast<int>(year)};
  } else if (field.pattern.contains("yy") && !field.pattern.contains("yyy")) {
    return call.source().MistakeAt(
        call[1].span, "yy needs a third argument: the first year that it can mean, such as 1950");
  }
  Result<Term> parsed = ParseAs(call.plan, call[0], field);
  ARROW_RETURN_NOT_OK(call.source().Mark(call[1].span, parsed.status()));
  return parsed;
}

constexpr auto kDateTextFunctions = std::to_array<Function>({
    {"format_date", "tS", FormatDate},
    {"parse_date", "sS?I", ParseTime<kDate>},
    {"parse_time", "sS", ParseTime<kTime>},
    {"parse_datetime", "sS?I", ParseTime<kDateTime>},
    {"parse_timestamp", "sS?I", ParseTime<kTimestamp>},
});

}  // namespace

std::span<const Function> DateTextFunctions() { return kDateTextFunctions; }

}  // namespace flatbed::expressions
