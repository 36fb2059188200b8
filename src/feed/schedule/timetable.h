// When a followed feed runs: its `schedule`, checked, and what the last run has made due. It reads no clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "definition/feed.h"
#include "feed/run.h"
#include "feed/schedule/cron.h"

namespace flatbed {

// `cron` goes by the wall clock, and periods by one that nobody sets.
struct Clocks {
  static Clocks Read();

  std::chrono::system_clock::time_point wall;
  std::chrono::steady_clock::time_point steady;
};

// `first`, doubled for each retry that has been made, up to an hour.
Duration BackoffAfter(int64_t retries, Duration first);

// Likewise for alerts that could not be sent, up to five minutes.
Duration WaitBeforeResend(int64_t resends, const Schedule& schedule);

class Timetable {
 public:
  // Every failure is a mistake with its place.
  static Result<Timetable> Of(const Feed& feed, bool source_is_files);

  bool watches() const { return watches_; }
  // Whether one run goes on for good, and another starts only after a failure.
  bool streams() const { return streams_; }
  bool has_times() const { return cron_ || schedule_.every; }

  void NoteStart(Clocks now);
  // A stream works, so its next failure is a first one.
  void NoteSound() { retries_made_ = 0; }
  // Returns the wait before the retry, if there is to be one.
  std::optional<Duration> NoteEnd(const RunReport& run, Clocks now);
  // Until the next run is due: zero or less if it is, and nothing if only a file can start one.
  std::optional<Duration> TimeLeft(Clocks now) const;
  // For people.
  std::string Text(Clocks now) const;

 private:
  using Steady = std::chrono::steady_clock::time_point;

  Schedule schedule_;
  std::optional<Cron> cron_;
  bool watches_ = false;
  bool streams_ = false;
  std::optional<Duration> settle_;  // nothing if files wait for markers

  std::optional<Instant> by_cron_;
  std::optional<Steady> by_period_;
  std::optional<Steady> again_;  // a retry, or for files that were not ready
  int64_t retries_made_ = 0;
};

}  // namespace flatbed
