#include "feed/alerts/alerted_feed.h"

#include <future>

#include "base/formatted.h"
#include "feed/alerts/errands.h"
#include "feed/alerts/trouble.h"

namespace flatbed {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock::time_point;

// A run that meets more troubles tells of the rest in one alert.
constexpr int kMostSingleAlerts = 10;
// A little under a day, so that a daily run is never just short of it.
constexpr auto kFailureReminder = 23h;
// Among the troubles that have been told.
constexpr std::string_view kLagKey = "lag";

Instant WallTime() { return std::chrono::floor<std::chrono::seconds>(Clocks::Read().wall); }

}  // namespace

// The time for which this process alone raises and sends the feed's alerts.
class AlertedFeed::Shift {
 public:
  Shift(AlertedFeed& owner, const RunOptions& options)
      : owner_(owner), feed_(owner.feed_), memory_(owner.memory_), options_(options) {}

  // A state folder that cannot be used is for the run to report, and for an alert to tell of.
  Status Begin() {
    const auto path = StateFolderOf(feed_, options_.state);
    if (!path.ok()) return Status::OK();
    AlertFolder folder(*path);
    if (!folder.TryLock().Value(&lock_).ok()) return Status::OK();
    if (!lock_) ARROW_RETURN_NOT_OK(folder.AwaitLock(feed_).Value(&lock_));
    folder_ = std::move(folder);
    if (memory_ != owner_.memory_on_disk_) return Status::OK();
    Status recalled = folder_->Recall().Value(&memory_);
    if (IsMistake(recalled)) return recalled;
    if (!recalled.ok()) Note(Formatted("warning: {}, so an alert may be repeated", recalled.message()));
    owner_.memory_on_disk_ = memory_;
    return Status::OK();
  }

  // Before the file is moved anywhere.
  void Hear(const FileReport& input) {
    const bool is_file = owner_.source().has_value();
    const bool brings_something =
        is_file ? input.verdict <= Verdict::kRefused : input.counts.rows_written > 0;
    if (brings_something && !owner_.deadlines_.empty())
      sightings_.push_back({input.file, is_file ? ArrivalOf(input.file) : std::nullopt});
    const std::string_view event = EventOf(input);
    if (event == kSuccessEvent || !IsOn(event)) return;

    const std::string key = KeyOfTrouble(input, is_file);
    const bool recurs = input.verdict != Verdict::kOkWithRejects;
    if (recurs) standing_[key] = input.verdict == Verdict::kRefused && is_file ? input.file : "";
    if (const auto told = memory_.told.find(key); told != memory_.told.end()) {
      if (event != kFailureEvent || WallTime() - told->second < kFailureReminder) return;
    }
    if (IsHeldBack(input) || ++single_alerts_ > kMostSingleAlerts) {
      gathered_[event].emplace(input.file, key);
      return;
    }
    if (recurs) memory_.told[key] = WallTime();
    Raise(AlertOfInputs(feed_, event, std::array{&input}, NextId(key), WallTime()));
  }

  void HearLag(const LagReading& lag) {
    const std::string key(kLagKey);
    if (lag.is_within_limits) memory_.told.erase(key);
    if (lag.excess.empty() || !IsOn(kLagEvent) || !memory_.told.emplace(key, WallTime()).second) return;
    const Alert alert = AlertOfLag(feed_, lag, NextId(key), WallTime());
    Note(alert.subject);
    Raise(alert);
  }

  RunReport Run() {
    RunOptions heard = options_;
    heard.on_input = [&](const FileReport& input) {
      if (options_.on_input) options_.on_input(input);
      Hear(input);
    };
    heard.on_lag = [&](const LagReading& lag) {
      if (options_.on_lag) options_.on_lag(lag);
      HearLag(lag);
    };
    return RunFeed(feed_, heard);
  }

  // The stream only leaves word for this thread, so that a slow mail server does not hold it up.
  RunReport Stream() {
    Errands errands;
    RunOptions heard = options_;
    heard.on_input = [&](const FileReport& input) {
      if (options_.on_input) options_.on_input(input);
      errands.Add([this, input] { HearOfStream(input); });
    };
    heard.on_lag = [&](const LagReading& lag) {
      if (options_.on_lag) options_.on_lag(lag);
      errands.Add([this, lag] { HearLag(lag); });
    };
    heard.on_sound = [&] {
      if (options_.on_sound) options_.on_sound();
      errands.Add([this] { ForgetPastTroubles(/*has_seen_all=*/true); });
    };
    auto run = std::async(std::launch::async, [&] { return RunFeed(feed_, heard); });
    for (; run.wait_for(0s) != std::future_status::ready; TendStream()) errands.Do(200ms);
    errands.Do(0s);
    return run.get();
  }

  void HearEnd(const RunReport& run) {
    RaiseGathered(run);
    if (IsOn(kSuccessEvent)) {
      RaiseFor(run, kSuccessEvent, [&](const FileReport& input) {
        return input.verdict < Verdict::kRefused && (owner_.source_ || input.counts.rows_written > 0);
      });
    }
    ForgetPastTroubles(run.verdict() <= Verdict::kRefused && !options_.stop.stop_requested() &&
                       run.unready_files == 0);
  }

  void End() {
    CheckDeadlines();
    Save();
    Send();
  }

 private:
  bool IsOn(std::string_view event) const { return std::ranges::contains(feed_.alerts.on, event); }

  void Note(std::string_view note) const {
    if (options_.on_note) options_.on_note(note);
  }

  void HearOfStream(const FileReport& input) {
    Hear(input);
    if (input.verdict != Verdict::kOk) untended_.inputs.push_back(input);
    if (input.verdict == Verdict::kRefused)
      refused_tables_.emplace(input.file, KeyOfTrouble(input, /*is_file=*/false));
    // A table that was refused comes back with a load.
    if (input.verdict != Verdict::kOk || IsOfChanges(input)) return;
    for (auto refused = refused_tables_.extract(input.file); refused;
         refused = refused_tables_.extract(input.file)) {
      standing_.erase(refused.mapped());
      memory_.told.erase(refused.mapped());
    }
  }

  void TendStream() {
    RaiseGathered(std::exchange(untended_, {}));
    CheckDeadlines();
    Save();
    if (Clocks::Read().steady < send_at_) return;
    Send();
    const bool has_unsent = owner_.outbox_.has_unsent();
    send_at_ =
        has_unsent ? Clocks::Read().steady + WaitBeforeResend(resends_, feed_.schedule) : Steady::max();
    resends_ = has_unsent ? resends_ + 1 : 0;
  }

  void Send() {
    const bool was_on_disk = owner_.outbox_.is_on_disk();
    owner_.outbox_.Send(folder_, options_.stop, [&](std::string_view note) { Note(note); });
    if (!was_on_disk) Save();
  }

  void RaiseGathered(const RunReport& run) {
    for (const auto& [event, keys] : std::exchange(gathered_, {})) {
      RaiseFor(run, event,
               [&](const FileReport& input) { return EventOf(input) == event && keys.contains(input.file); });
      for (const auto& [file, key] : keys) memory_.told[key] = WallTime();
    }
  }

  void ForgetPastTroubles(bool has_seen_all) {
    std::erase_if(memory_.told, [&](const auto& told) {
      const auto found = standing_.find(told.first);
      if (found == standing_.end()) return has_seen_all && told.first != kLagKey;
      // The next file to come under the name of one in quarantine is news, however like it.
      return !feed_.quarantine.empty() && !found->second.empty() && !ArrivalOf(found->second);
    });
  }

  // A process that dies before it has saved the count gives the same id to the same alert next time.
  std::string NextId(std::string_view key) const {
    return Digest(Formatted("{}\n{}\n{}", feed_.name, memory_.alerts_raised, key));
  }

  void Raise(const Alert& alert) {
    owner_.outbox_.Add(alert, ++memory_.alerts_raised, folder_);
    send_at_ = {};
    Save();
  }

  void RaiseFor(const RunReport& run, std::string_view event, auto is_chosen) {
    std::vector<const FileReport*> inputs;
    for (const FileReport& input : run.inputs) {
      if (is_chosen(input)) inputs.push_back(&input);
    }
    if (!inputs.empty()) Raise(AlertOfInputs(feed_, event, inputs, NextId(run.id), WallTime()));
  }

  void CheckDeadlines() {
    std::map<std::string, DeadlineMemory> checked;
    std::vector<MissedDeadline> missed;
    const auto waiting = [&] {
      return owner_.source_ ? owner_.source_->Sightings(options_) : std::vector<Sighting>();
    };
    for (const Deadline& deadline : owner_.deadlines_) {
      const auto [memory, is_first] = checked.emplace(deadline.key(), memory_.deadlines[deadline.key()]);
      if (auto found = deadline.Check(memory->second, sightings_, waiting, WallTime()); found && is_first)
        missed.push_back(*std::move(found));
    }
    for (const MissedDeadline& each : missed) {
      const Alert alert = AlertOfDeadline(feed_, each, NextId(each.files + each.deadline_text), WallTime());
      Note(alert.subject);
      Raise(alert);
    }
    memory_.deadlines = std::move(checked);
    sightings_.clear();
  }

  // While the outbox is not on disk, neither is the claim that its alerts have been raised.
  void Save() {
    if (!folder_ || memory_ == owner_.memory_on_disk_ || !owner_.outbox_.is_on_disk()) return;
    const Status status = folder_->Remember(memory_);
    if (status.ok()) owner_.memory_on_disk_ = memory_;
    if (!status.ok()) Note(Formatted("warning: {}, so an alert may be repeated", status.message()));
  }

  AlertedFeed& owner_;
  const Feed& feed_;
  AlertMemory& memory_;
  const RunOptions& options_;
  std::optional<AlertFolder> folder_;
  std::unique_ptr<Lock> lock_;

  std::vector<Sighting> sightings_;
  std::map<std::string, std::string> standing_;  // the keys of this run's troubles, with any refused file
  int single_alerts_ = 0;
  std::map<std::string_view, std::map<std::string, std::string>> gathered_;  // by event and file, the keys

  // Of a stream.
  RunReport untended_;                                      // its troubles since it was last tended
  std::multimap<std::string, std::string> refused_tables_;  // with the keys of their troubles
  Steady send_at_;
  int64_t resends_ = 0;
};

Result<AlertedFeed> AlertedFeed::Of(Feed feed) {
  ARROW_ASSIGN_OR_RAISE(Channels channels, ChannelsOf(feed));
  return With(std::move(channels), std::move(feed));
}

Result<AlertedFeed> AlertedFeed::With(Channels channels, Feed feed) {
  AlertedFeed alerted(std::move(feed), std::move(channels));
  const Feed& own = alerted.feed_;
  const bool may_be_files = alerted.source() || !alerted.is_located_;
  ARROW_ASSIGN_OR_RAISE(alerted.timetable_, Timetable::Of(own, may_be_files));
  if (!own.alerts.expect.empty() && !std::ranges::contains(own.alerts.on, kMissingEvent))
    return Mistake("{}: expect needs `missing` among the events of `on`", own.PlaceOf("alerts.expect"));
  for (const Expectation& expectation : own.alerts.expect) {
    ARROW_ASSIGN_OR_RAISE(alerted.deadlines_.emplace_back(), Deadline::Of(expectation, own));
  }
  return alerted;
}

const std::optional<SourceFolder>& AlertedFeed::source() {
  if (!is_located_) is_located_ = SourceFolder::Of(feed_).Value(&source_).ok();
  return source_;
}

RunReport AlertedFeed::Run(const RunOptions& options) {
  if (!outbox_.has_channels()) return RunFeed(feed_, options);
  Shift shift(*this, options);
  if (const Status status = shift.Begin(); !status.ok()) {
    RunReport run{.inputs = {{.file = feed_.path}}};
    run.inputs[0].Conclude(status);
    if (options.on_input) options.on_input(run.inputs[0]);
    return run;
  }
  RunReport run = options.streams ? shift.Stream() : shift.Run();
  shift.HearEnd(run);
  shift.End();
  return run;
}

void AlertedFeed::Tend(const RunOptions& options) {
  // A run that is in progress elsewhere does this as it ends.
  if (Shift shift(*this, options); outbox_.has_channels() && shift.Begin().ok()) shift.End();
}

std::optional<Instant> AlertedFeed::DeadlineAfter(Instant now) const {
  std::optional<Instant> first;
  for (const Deadline& deadline : deadlines_)
    first = std::min(first.value_or(Instant::max()), deadline.After(now));
  return first;
}

}  // namespace flatbed
