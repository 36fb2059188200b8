// A run of a feed, or a feed that is followed, told as events.
#include <mutex>

#include "agent/work/assigned_feed.h"
#include "agent/work/report_json.h"
#include "engine/error_json.h"
#include "feed/follow/follow.h"
#include "feed/journal.h"
#include "feed/replicate/lag.h"
#include "feed/state.h"

namespace flatbed::agent {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

// The console sends the mail, so that no agent needs the mail server or its password.
class ThroughConsole final : public Channel {
 public:
  ThroughConsole(const Assignment& assignment, std::vector<std::string> to)
      : assignment_(assignment), to_(std::move(to)) {}

  std::string name() const override { return "email"; }

  Status Send(const Alert& alert, std::set<std::string>& /*reached*/,
              const std::stop_token& /*stop*/) const override {
    const bool is_received = assignment_.hand_over(
        {{"type", "alert"}, {"id", alert.id}, {"subject", alert.subject}, {"text", alert.text}, {"to", to_}});
    return is_received ? Status::OK() : Status::IOError("the run was stopped first");
  }

 private:
  const Assignment& assignment_;
  std::vector<std::string> to_;
};

JsonValue HeldAsJson(const Feed& feed) {
  const std::map<std::string_view, std::vector<std::string>> actions = {
      {NameOf(ErrorCode::kDuplicateFile), {"skip", "load"}},
      {NameOf(ErrorCode::kLateFile), {"skip", "load"}},
      {NameOf(ErrorCode::kChangedFile), {"append", "supersede"}}};
  JsonValue held = JsonValue::array();
  const Journal journal = Journal::Read(StatePathOf(feed, "")).ValueOr(Journal());
  for (const HeldFile& each : journal.held | std::views::take(1000)) {
    // The rest is advice on keys, where the console has buttons.
    const size_t finding = actions.contains(each.code) ? each.reason.rfind(';') : std::string::npos;
    held.push_back(
        {{"file", JsonSafe(each.file.name)},
         {"reason", JsonSafe(each.reason.substr(0, finding))},
         {"actions", actions.contains(each.code) ? actions.at(each.code) : std::vector<std::string>()}});
  }
  return held;
}

class Narrator {
 public:
  explicit Narrator(const Assignment& assignment) : assignment_(assignment) {}

  void Attend(RunOptions& options) {
    options.on_input = [this](const FileReport& input) {
      NoteWork();
      Tell("input", InputAsJson(input));
    };
    options.on_note = [this](std::string_view note) { Tell("note", {{"text", JsonSafe(note)}}); };
    options.on_progress = [this](const std::string& file, int64_t read, std::optional<int64_t> size) {
      if (NoteWork())
        Tell("progress",
             {{"file", JsonSafe(file)}, {"read", read}, {"size", size ? JsonValue(*size) : JsonValue()}});
    };
    options.on_lag = [this](const LagReading& lag) {
      Tell("lag", {{"seconds", lag.time ? JsonValue(*lag.time / 1.0s) : JsonValue()},
                   {"retained_bytes", lag.retained_bytes}});
    };
  }

  JsonValue Outcome(Verdict verdict, const Feed& feed) {
    const std::scoped_lock lock(mutex_);
    const Steady::time_point now = Steady::now();
    return {{"status", StatusName(verdict)},
            {"held", HeldAsJson(feed)},
            {"busy_seconds", (now - std::exchange(busy_since_, {}).value_or(now)) / 1.0s}};
  }

  void Tell(std::string_view type, JsonValue event) const {
    event["type"] = type;
    assignment_.tell(event);
  }

 private:
  // Whether it is time to tell of progress again.
  bool NoteWork() {
    const std::scoped_lock lock(mutex_);
    const Steady::time_point now = Steady::now();
    if (!busy_since_) busy_since_ = now;
    if (now < told_at_ + 250ms) return false;
    told_at_ = now;
    return true;
  }

  const Assignment& assignment_;
  std::mutex mutex_;
  std::optional<Steady::time_point> busy_since_;
  Steady::time_point told_at_;
};

Result<AlertedFeed> WithAlerts(Feed feed, const Assignment& assignment) {
  std::vector<std::string> to = std::exchange(feed.alerts.email, {});
  feed.places.erase("alerts");
  Channels channels = TRY(ChannelsOf(feed));
  if (FlagMember(assignment.task, "has_mail"))
    channels.push_back(std::make_unique<ThroughConsole>(assignment, std::move(to)));
  return AlertedFeed::With(std::move(channels), std::move(feed));
}

}  // namespace

Result<JsonValue> RunAssignedFeed(const Assignment& assignment) {
  AlertedFeed feed = TRY(WithAlerts(TRY(AssignedFeed::Of(assignment)).feed, assignment));
  const JsonValue& stated = MemberOf(assignment.task, "options");
  const JsonValue& resolve = MemberOf(stated, "resolve");
  RunOptions options{.overwrite = FlagMember(stated, "overwrite"),
                     .adopt = FlagMember(stated, "adopt"),
                     .afresh = FlagMember(stated, "afresh"),
                     .answer = {.file = TextMember(resolve, "file"), .choice = TextMember(resolve, "action")},
                     .threads = assignment.threads,
                     .stop = assignment.stop,
                     .whole_file = TextMember(stated, "whole_file")};
  Narrator narrator(assignment);
  narrator.Attend(options);
  if (!FlagMember(assignment.task, "follows"))
    return narrator.Outcome(feed.Run(options).verdict(), feed.feed());

  bool is_troubled = true;
  const Verdict verdict = TRY(Follow(feed, options, [&](const RunReport& run) {
    // A round without inputs is news only as the end of trouble.
    if (std::exchange(is_troubled, run.verdict() >= Verdict::kRefused) || !run.inputs.empty())
      narrator.Tell("round", narrator.Outcome(run.verdict(), feed.feed()));
  }));
  return narrator.Outcome(verdict, feed.feed());
}

}  // namespace flatbed::agent
