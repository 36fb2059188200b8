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
    const bool is_worth_asking = !run_.is_stopped() && (!status.ok() || options_.on_lag);
    const std::string remark = is_worth_asking ? AskAboutSlot() : "";
    const Refusal* const refusal = RefusalOf(status);
    if (refusal == nullptr) return status.ok() ? status : status.WithMessage(status.message(), remark);
    // Neither the feed's file is refused, nor what has been committed.
    Refusal longer = *refusal;
    longer.message += remark;
    FileReport report{.file = "the rest of " + task_.job.source};
    report.Conclude(Refuse(std::move(longer)));
    run_.Tell(std::move(report));
    return Status::OK();
  }

 private:
  // It holds back log even if the feed never gets as far as to stream, or cannot reach its target. Returns
  // what the message of a failure should add.
  std::string AskAboutSlot() const {
    const auto progress = ProgressOf(task_);
    const auto capture = InspectCapture(task_, progress.ValueOr(replication::Progress()));
    if (!capture.ok() || !capture->has_slot || !capture->trouble.empty()) return "";
    const replication::Lag& lag = capture->lag;
    TellLag(lag.retained_bytes, progress.ok() ? std::optional(lag.time) : std::nullopt);
    return Formatted("; the slot {} holds back {} of the source's log", capture->slot,
                     InMebibytes(lag.retained_bytes));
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
