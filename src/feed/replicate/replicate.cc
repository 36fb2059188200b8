#include "feed/replicate/replicate.h"

#include "base/formatted.h"
#include "base/text.h"
#include "feed/replicate/lag.h"
#include "feed/replicate/task_of_feed.h"
#include "replication/layout/layout_source.h"
#include "replication/postgresql/capture.h"

namespace flatbed {
namespace {

using replication::Replica;
using replication::Task;
using Clock = Replica::Clock;

class CaptureRun {
 public:
  CaptureRun(Run& run, Task task) : run_(run), options_(run.options), task_(std::move(task)) {
    task_.tell = [this](FileReport input) { Tell(std::move(input)); };
    task_.on_lag = [this](const replication::Lag& lag) { HearLag(lag); };
  }

  Status Execute() {
    const Status status = Capture();
    if (run_.is_stopped() || (status.ok() && !options_.on_lag)) return status;
    // The slot holds back log whether or not the feed gets as far as to stream, and its target can be
    // reached.
    const auto progress = ProgressOf(task_);
    const auto capture = InspectCapture(task_, progress.ValueOr(replication::Progress()));
    if (!capture.ok() || !capture->has_slot || !capture->trouble.empty()) return status;
    const replication::Lag& lag = capture->lag;
    TellLag(lag.retained_bytes, progress.ok() ? std::optional(lag.time) : std::nullopt);
    if (status.ok()) return status;
    return WithRemark(status, Formatted("the slot {} holds back {} of the source's log", capture->slot,
                                        InMebibytes(lag.retained_bytes)));
  }

 private:
  static Status WithRemark(const Status& status, const std::string& remark) {
    if (const Refusal* const refusal = RefusalOf(status)) {
      Refusal longer = *refusal;
      longer.message += "; " + remark;
      return Refuse(std::move(longer));
    }
    return status.WithMessage(status.message(), "; ", remark);
  }

  Status Capture() {
    ARROW_ASSIGN_OR_RAISE(const auto replica, OpenReplica(task_));
    replica_ = replica.get();
    return replication::Capture(task_, *replica);
  }

  void Tell(FileReport input) {
    const bool is_of_changes = IsOfChanges(input);
    const std::string key = Formatted("{} {} {}", IsDone(input), is_of_changes, input.file);
    run_.TellAndSum(std::move(input), key);
    if (is_of_changes) NoteSound();
  }

  void HearLag(const replication::Lag& lag) {
    if (task_.follows && !std::exchange(is_announced_, true))
      run_.Note(Printable(run_.feed.name) + ": streaming changes");
    TellLag(lag.retained_bytes, lag.time);
    // To have connected proves little: the change at which the last run failed may be yet to come.
    if (lag.time <= Clock::now() - start_ && !replica_->DueAt()) NoteSound();
  }

  void TellLag(int64_t retained_bytes, std::optional<Duration> time) const {
    if (options_.on_lag) options_.on_lag(LagReading::Of(task_.settings, retained_bytes, time));
  }

  void NoteSound() {
    if (task_.follows && !std::exchange(is_sound_, true) && options_.on_sound) options_.on_sound();
  }

  Run& run_;
  const RunOptions& options_;
  Task task_;
  Replica* replica_ = nullptr;  // during the capture
  Clock::time_point start_ = Clock::now();
  bool is_announced_ = false;
  bool is_sound_ = false;
};

}  // namespace

Status Replicate(Run& run) {
  ARROW_ASSIGN_OR_RAISE(Task task, TaskOf(run.feed, run.options));
  task.note = [&](const std::string& note) { run.Note(note); };
  if (Captures(task)) return CaptureRun(run, std::move(task)).Execute();
  task.tell = [&](FileReport input) { run.Tell(std::move(input)); };
  ARROW_ASSIGN_OR_RAISE(const auto replica, OpenReplica(task));
  const Status status = ApplyFolder(task, *replica);
  return status.IsCancelled() && run.is_stopped() ? Status::OK() : status;
}

}  // namespace flatbed
