#include "feed/schedule/timetable.h"

#include "base/formatted.h"

namespace flatbed {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;

constexpr Duration kLongestBackoff = 1h;
// A feed that only watches has no next time, and its files must not wait for another to arrive.
constexpr Duration kWaitAfterLastRetry = 15min;
// The source's log piles up while a stream waits.
constexpr Duration kLongestBackoffOfStream = 1min;

}  // namespace

Duration BackoffAfter(int64_t retries, Duration first) {
  Duration wait = first;
  for (; retries > 0 && wait < kLongestBackoff; --retries) wait = std::min(2 * wait, kLongestBackoff);
  return wait;
}

Duration WaitBeforeResend(int64_t resends, const Schedule& schedule) {
  return std::min<Duration>(BackoffAfter(resends, schedule.backoff), 5min);
}

Clocks Clocks::Read() { return {.wall = chrono::system_clock::now(), .steady = chrono::steady_clock::now()}; }

Result<Timetable> Timetable::Of(const Feed& feed, bool source_is_files) {
  const Schedule& schedule = feed.schedule;
  Timetable timetable;
  timetable.schedule_ = schedule;
  if (!schedule.cron.empty() && schedule.every)
    return Mistake("{}: state cron or every, not both", feed.PlaceOf("schedule.every"));
  if (schedule.every == 0s)
    return Mistake("{}: every must be longer than 0s", feed.PlaceOf("schedule.every"));
  if (schedule.backoff == 0s)
    return Mistake("{}: backoff must be longer than 0s", feed.PlaceOf("schedule.backoff"));
  if (schedule.watch == true && !source_is_files)
    return Mistake("{}: a database cannot be watched; state cron or every", feed.PlaceOf("schedule.watch"));
  if (!schedule.cron.empty() || !schedule.timezone.empty()) {
    ARROW_ASSIGN_OR_RAISE(Zone zone, ZoneNamed(schedule.timezone, feed.PlaceOf("schedule.timezone")));
    if (!schedule.cron.empty()) {
      ARROW_RETURN_NOT_OK(At(feed.PlaceOf("schedule.cron") + ": cron",
                             Cron::Parse(schedule.cron, std::move(zone)).Value(&timetable.cron_)));
    }
  }
  timetable.watches_ = schedule.watch.value_or(source_is_files && !timetable.has_times());
  timetable.streams_ = feed.mode == Mode::kReplicate && !source_is_files && !timetable.has_times();
  if (timetable.streams_ && feed.places.contains("schedule.retries")) {
    return Mistake("{}: retries needs cron or every; a stream is tried again for as long as it fails",
                   feed.PlaceOf("schedule.retries"));
  }
  if (feed.marker.empty()) timetable.settle_ = std::clamp<Duration>(feed.settle.value_or(5s), 100ms, 1min);
  return timetable;
}

void Timetable::NoteStart(Clocks now) {
  const bool is_on_time = (by_cron_ && *by_cron_ <= now.wall) || (by_period_ && *by_period_ <= now.steady);
  if (is_on_time || !again_) retries_made_ = 0;
  again_.reset();
  // Times that have passed during a run are made up for by one run.
  if (cron_ && (!by_cron_ || is_on_time)) by_cron_ = cron_->After(chrono::floor<chrono::seconds>(now.wall));
  if (schedule_.every && (!by_period_ || is_on_time)) {
    const Steady last = by_period_.value_or(now.steady);
    by_period_ = last + ((now.steady - last) / *schedule_.every + 1) * *schedule_.every;
  }
}

std::optional<Duration> Timetable::NoteEnd(const RunReport& run, Clocks now) {
  if (run.verdict() <= Verdict::kRefused) {
    retries_made_ = 0;
    if (run.unready_files > 0 && settle_) again_ = now.steady + *settle_;
    return std::nullopt;
  }
  if (streams_) {
    again_ = now.steady + std::min(BackoffAfter(retries_made_++, schedule_.backoff),
                                   std::max(schedule_.backoff, kLongestBackoffOfStream));
  } else if (retries_made_ < schedule_.retries) {
    again_ = now.steady + BackoffAfter(retries_made_++, schedule_.backoff);
  } else if (!has_times()) {
    again_ = now.steady + kWaitAfterLastRetry;
  }
  return TimeLeft(now);
}

std::optional<Duration> Timetable::TimeLeft(Clocks now) const {
  std::optional<Duration> least;
  const auto consider = [&](Duration left) { least = std::min(least.value_or(left), left); };
  if (by_cron_) consider(*by_cron_ - chrono::floor<Duration>(now.wall));
  for (const auto& time : {by_period_, again_}) {
    if (time) consider(chrono::ceil<Duration>(*time - now.steady));
  }
  return least;
}

std::string Timetable::Text(Clocks now) const {
  std::string text = watches_ ? "watching for files" : "";
  if (has_times() && watches_) text += ", and ";
  if (cron_) text += "next due at " + cron_->Text(cron_->After(chrono::floor<chrono::seconds>(now.wall)));
  if (schedule_.every) text += Formatted("running every {}", chrono::duration<double>(*schedule_.every));
  return text;
}

}  // namespace flatbed
