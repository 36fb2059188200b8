#include "console/work/timing.h"

#include <re2/re2.h>

#include <set>

#include "base/formatted.h"
#include "base/text.h"
#include "console/catalogue/catalogue.h"
#include "feed/schedule/cron.h"

namespace flatbed::console {
namespace {

namespace chrono = std::chrono;

Result<chrono::local_days> FirstDayOf(const JsonValue& timing) {
  static const RE2 kDate(R"((2\d\d\d)-(\d\d)-(\d\d))");
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  const bool is_spelled = RE2::FullMatch(TextMember(timing, "date"), kDate, &year, &month, &day);
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!is_spelled || !date.ok()) return Mistake("The schedule needs a date, as in 2027-01-31.");
  return chrono::local_days(date);
}

std::string CronList(const JsonValue& numbers) {
  const std::string list = JsonLine(numbers);
  return numbers.empty() ? "*" : list.substr(1, list.size() - 2);
}

// Day, month and weekday.
Result<std::string> CronDaysOf(const JsonValue& timing) {
  const std::string kind = timing["kind"];
  if (kind == "once" || kind == "daily") return "* * *";
  const char* const key = kind == "weekly" ? "weekdays" : "days";
  const JsonValue& days = MemberOf(timing, key);
  if (days.empty()) return Mistake("A {} schedule needs its {}.", kind, key);
  if (kind == "weekly") return "* * " + CronList(days);
  return Formatted("{} {} *", CronList(days), CronList(MemberOf(timing, "months")));
}

Result<std::vector<std::string>> CronsOf(const JsonValue& timing) {
  if (timing["kind"] == "cron") return std::vector{TextMember(timing, "cron")};
  static const RE2 kTime(R"(([01]?\d|2[0-3]):([0-5]\d))");
  const std::vector<std::string> times = TextsMember(timing, "times");
  if (times.empty() || times.size() > 100) return Mistake("A schedule has from 1 to 100 times of day.");
  std::vector<std::string> crons;
  for (const std::string& time : times) {
    int hour = 0;
    int minute = 0;
    if (!RE2::FullMatch(time, kTime, &hour, &minute))
      return Mistake("{} is no time, such as 06:30.", Quoted(time));
    crons.push_back(Formatted("{} {} {}", minute, hour, TRY(CronDaysOf(timing))));
  }
  return crons;
}

// The days on which it may be due: from the first on, every so many, or with 0 only that one.
struct Series {
  chrono::local_days first;
  int64_t every = 1;

  // The first of them that is not before `day`.
  std::optional<chrono::local_days> From(chrono::local_days day) const {
    if (day <= first) return first;
    if (every == 0) return std::nullopt;
    return first + chrono::days(((day - first).count() + every - 1) / every * every);
  }
};

Result<Series> SeriesOf(const JsonValue& timing) {
  if (timing["kind"] == "once") return Series{TRY(FirstDayOf(timing)), 0};
  const int64_t every = timing.value("every_days", int64_t{1});
  if (timing["kind"] != "daily" || (every == 1 && !timing.contains("date"))) return Series{};
  if (every < 1 || every > 366) return Mistake("A schedule repeats every 1 to 366 days.");
  return Series{TRY(FirstDayOf(timing)), every};
}

}  // namespace

Result<std::vector<std::string>> NextTimes(const JsonValue& timing, size_t count) {
  const Zone zone = TRY(ZoneNamed(timing["timezone"], "the schedule"));
  const Series series = TRY(SeriesOf(timing));
  const Instant now = chrono::floor<chrono::seconds>(chrono::system_clock::now());
  std::set<Instant> times;
  for (const std::string& text : TRY(CronsOf(timing))) {
    const Cron cron = TRY(Cron::Parse(text, zone));
    size_t found = 0;
    for (Instant time = now; found < count;) {
      time = cron.After(time);
      const auto day = chrono::floor<chrono::days>(cron.LocalTimeOf(time));
      const std::optional<chrono::local_days> due = series.From(day);
      if (!due) break;
      if (due == day) {
        times.insert(time);
        ++found;
      }
      // No zone is a day ahead.
      time = std::max(time, Instant(due->time_since_epoch() - chrono::days(1)));
    }
  }
  return times | std::views::take(count) | std::views::transform(TimeText) | std::ranges::to<std::vector>();
}

}  // namespace flatbed::console
