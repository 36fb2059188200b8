#include "feed/follow/follow.h"

#include "base/formatted.h"
#include "base/text.h"
#include "feed/follow/watcher.h"

namespace flatbed {
namespace {

namespace chrono = std::chrono;
using namespace std::chrono_literals;
using Steady = chrono::steady_clock::time_point;

// A remote store or a network file system tells of no change that another machine makes.
constexpr Duration kPoll = 30s;
constexpr Duration kPollWithoutEvents = 2s;
// Files come in bursts.
constexpr Duration kPauseAfterEvent = 100ms;
// The wall clock can be set, and the machine suspended.
constexpr Duration kLongestSleep = 10s;

class Follower {
 public:
  Follower(AlertedFeed& feed, RunOptions options)
      : feed_(feed), options_(std::move(options)), timetable_(feed.timetable()) {
    options_.waits = false;
    options_.streams = timetable_.streams();
    options_.on_sound = [this] {
      timetable_.NoteSound();
      options_.adopt = options_.afresh = options_.overwrite = false;
    };
  }

  RunReport Run() {
    const Clocks start = Clocks::Read();
    ++runs_;
    timetable_.NoteStart(start);
    if (IsWatching()) Look();
    const RunOptions of_this_run = options_;  // which on_sound changes, from the thread of a stream
    RunReport run = feed_.Run(of_this_run);
    if (const auto wait = timetable_.NoteEnd(run, Clocks::Read());
        wait && !options_.stop.stop_requested() && !IsLast(run))
      Note(Formatted("trying again in {}", chrono::ceil<chrono::seconds>(std::max(*wait, Duration(1)))));
    // What was allowed for the start is not allowed for good.
    if (run.verdict() <= Verdict::kRefused) options_.adopt = options_.afresh = false;
    if (run.verdict() < Verdict::kRefused && !run.inputs.empty()) options_.overwrite = false;
    PlanTending(start);
    return run;
  }

  // Whether no later run could do better than this one, which is the latest.
  bool IsLast(const RunReport& run) const {
    if (runs_ == 1 && run.verdict() == Verdict::kMistaken) return true;
    return timetable_.streams() && run.verdict() != Verdict::kFailed && !options_.stop.stop_requested();
  }

  void Announce() const {
    if (runs_ == 1 && !timetable_.streams()) Note(timetable_.Text(Clocks::Read()));
  }

  // False if a stop comes first.
  bool AwaitRun() {
    while (!options_.stop.stop_requested()) {
      const Clocks now = Clocks::Read();
      Duration sleep = std::min(timetable_.TimeLeft(now).value_or(kLongestSleep), kLongestSleep);
      if (sleep <= 0s || (look_at_ <= now.steady && Look())) return true;
      if (resend_at_ <= now.steady || (deadline_ && *deadline_ <= now.wall)) {
        feed_.Tend(options_);
        PlanTending(now);
        continue;
      }
      sleep = std::min(
          sleep, chrono::ceil<Duration>(std::min({look_at_, resend_at_, now.steady + sleep}) - now.steady));
      if (deadline_) sleep = std::min(sleep, *deadline_ - chrono::floor<Duration>(now.wall));
      if (watcher_.Sleep(sleep, options_.stop))
        look_at_ = std::min(look_at_, Clocks::Read().steady + kPauseAfterEvent);
    }
    return false;
  }

 private:
  bool IsWatching() { return timetable_.watches() && feed_.source(); }

  void Note(std::string_view text) const {
    if (options_.on_note) options_.on_note(Formatted("{}: {}", Printable(feed_.feed().name), text));
  }

  // Whether the source has changed since the last look. An event alone is no reason to run: it may be of the
  // feed's own target or report.
  bool Look() {
    const bool has_events = watcher_.Watch(feed_.source()->Folders());
    const size_t before = std::exchange(fingerprint_, feed_.source()->Fingerprint(options_));
    look_at_ = Clocks::Read().steady + (has_events ? kPoll : kPollWithoutEvents);
    return fingerprint_ != before;
  }

  // The deadlines up to `checked` have been seen to.
  void PlanTending(Clocks checked) {
    deadline_ = feed_.DeadlineAfter(chrono::floor<chrono::seconds>(checked.wall));
    if (!feed_.has_unsent()) {
      resends_ = 0;
      resend_at_ = Steady::max();
    } else if (const Steady now = Clocks::Read().steady; resend_at_ <= now || resend_at_ == Steady::max()) {
      resend_at_ = now + WaitBeforeResend(resends_++, feed_.feed().schedule);
    }
  }

  AlertedFeed& feed_;
  RunOptions options_;
  Timetable timetable_;
  Watcher watcher_;
  int64_t runs_ = 0;
  size_t fingerprint_ = 0;
  Steady look_at_ = Steady::max();
  Steady resend_at_ = Steady::max();
  int64_t resends_ = 0;
  std::optional<Instant> deadline_;
};

}  // namespace

Result<Verdict> Follow(AlertedFeed& feed, RunOptions options,
                       const std::function<void(const RunReport&)>& on_run) {
  if (!feed.timetable().watches() && !feed.timetable().has_times() && !feed.timetable().streams()) {
    return Mistake("{}: nothing would start a run; state a schedule with cron or every, as in {{every: 15m}}",
                   feed.feed().PlaceOf("schedule"));
  }
  Follower follower(feed, std::move(options));
  do {
    const RunReport run = follower.Run();
    on_run(run);
    if (follower.IsLast(run)) return run.verdict();
    follower.Announce();
  } while (follower.AwaitRun());
  return Verdict::kOk;
}

}  // namespace flatbed
