#include "base/formatted.h"
#include "base/text.h"
#include "feed/replicate/inspect_replication.h"
#include "feed/replicate/task_of_feed.h"
#include "replication/database/database_replica.h"
#include "replication/layout/layout_source.h"
#include "replication/postgresql/capture.h"
#include "replication/postgresql/roster.h"

namespace flatbed {
namespace {

using replication::CaptureStatus;
using replication::Progress;
using replication::Task;

Status CheckCounts(const Task& task, const CaptureStatus& capture, Progress& before, Verified& verified) {
  std::vector<Result<int64_t>> counts;
  counts.reserve(capture.tables.size());
  for (const auto& each : capture.tables) counts.push_back(CountRowsOfCopy(task, each.table.name));
  ARROW_ASSIGN_OR_RAISE(Progress after, ProgressOf(task));
  for (size_t index = 0; index < counts.size(); ++index) {
    const CaptureStatus::OfTable& of_table = capture.tables[index];
    const std::string name = of_table.table.name.Text();
    if (of_table.table.awaits_reload) {
      verified.Say("not checked", name + ", which is to be loaded again");
    } else if (before.tables[name] != after.tables[name]) {
      verified.Say("not checked", name + ", which the feed changed while its rows were counted");
    } else if (!counts[index].ok()) {
      verified.Mismatch(name + ": " + counts[index].status().message());
    } else {
      const std::string finding = Formatted("the copy of {} has {}, and its load and changes make {}", name,
                                            Counted(*counts[index], "row"), WithCommas(of_table.rows));
      *counts[index] == of_table.rows ? verified.Say("ok", finding) : verified.Mismatch(finding);
    }
  }
  return Status::OK();
}

// A copy that has been dropped takes its progress along, so only the source can tell that it is missing.
Status CheckAllAreLoaded(const Task& task, const Progress& progress, Verified& verified) {
  ARROW_ASSIGN_OR_RAISE(const auto session, OpenSourceSession(task));
  const auto tables = SelectedTables(task, *session, progress);
  if (IsMistake(tables.status())) {
    verified.Mismatch(tables.status().message());
    return Status::OK();
  }
  ARROW_RETURN_NOT_OK(tables);
  for (const TableName& table : *tables) {
    if (!progress.tables.contains(table.Text())) verified.Mismatch("the target lacks " + table.Text());
  }
  return Status::OK();
}

Status VerifyCapture(const Task& task, Progress& progress, Verified& verified) {
  ARROW_ASSIGN_OR_RAISE(const CaptureStatus capture, InspectCapture(task, progress));
  if (capture.position.empty()) {
    verified.Say("not loaded yet", "the feed has no position, so its next run loads all tables");
    return Status::OK();
  }
  if (!capture.trouble.empty()) {
    verified.Mismatch(capture.trouble);
  } else if (capture.is_streaming) {
    verified.Say("not checked",
                 Formatted("the slot {}, which is in use; a run checks it as it starts", capture.slot));
  } else {
    verified.Say("ok", Formatted("the slot {} has all changes after {}", capture.slot, capture.position));
  }
  ARROW_RETURN_NOT_OK(CheckAllAreLoaded(task, progress, verified));
  if (!task.job.target_database) {
    verified.Say("not checked", "the files, which their readers may have taken away");
    return Status::OK();
  }
  ARROW_RETURN_NOT_OK(CheckCounts(task, capture, progress, verified));
  verified.Say("not checked", "the values, since the source cannot be read as it was at the feed's position");
  return Status::OK();
}

Status VerifyFolder(const Task& task, const Progress& progress, Verified& verified) {
  ARROW_ASSIGN_OR_RAISE(const auto tables, InspectFolder(task, progress));
  for (const auto& each : tables) {
    if (each.waiting_files > 0) {
      verified.Say("not loaded yet",
                   Formatted("{} of {}", Counted(each.waiting_files, "file"), each.table.Text()));
    } else {
      verified.Say("ok", Formatted("no file of {} is waiting", each.table.Text()));
    }
  }
  verified.Say("not checked",
               "the rows and values of the copies, and whether files have changed since they were applied");
  return Status::OK();
}

}  // namespace

Result<Verified> VerifyReplication(const Feed& feed) {
  ARROW_ASSIGN_OR_RAISE(const Task task, TaskOf(feed, {}));
  ARROW_ASSIGN_OR_RAISE(Progress progress, ProgressOf(task));
  Verified verified{
      .text = Formatted("{}: the replica in {}\n", Printable(feed.name), Printable(*task.job.target))};
  ARROW_RETURN_NOT_OK(Captures(task) ? VerifyCapture(task, progress, verified)
                                     : VerifyFolder(task, progress, verified));
  return verified;
}

}  // namespace flatbed
