#include "base/formatted.h"
#include "base/text.h"
#include "feed/replicate/inspect_replication.h"
#include "feed/replicate/lag.h"
#include "feed/replicate/task_of_feed.h"
#include "replication/layout/layout_source.h"
#include "replication/postgresql/capture.h"

namespace flatbed {
namespace {

using replication::Progress;
using replication::Task;

constexpr std::string_view kNothingLoaded = "Nothing is loaded.\n";

Status DescribeCapture(const Task& task, const Result<Progress>& progress, std::string& text) {
  ARROW_ASSIGN_OR_RAISE(const auto capture, InspectCapture(task, progress.ValueOr(Progress())));
  const replication::Lag& lag = capture.lag;
  text += Formatted("Slot: {} ({})\n", capture.slot,
                    capture.is_streaming ? "streaming"
                    : capture.has_slot   ? "not in use"
                                         : "does not exist");
  if (!capture.position.empty()) {
    text += Formatted("Position: {}\nLag: {}, with {} of log unread\n", capture.position, InSeconds(lag.time),
                      InMebibytes(lag.unread_bytes));
  }
  if (capture.has_slot) text += Formatted("Retained WAL: {}\n", InMebibytes(lag.retained_bytes));
  for (const std::string& trouble :
       {capture.trouble, LagReading::Of(task.settings, lag.retained_bytes, lag.time).excess}) {
    if (!trouble.empty()) text += Formatted("Trouble: {}\n", Printable(trouble));
  }
  if (!progress.ok()) return Status::OK();
  text += capture.tables.empty()     ? kNothingLoaded
          : capture.position.empty() ? "Tables, which the next run loads again:\n"
                                     : "Tables:\n";
  for (const auto& [table, rows, changes] : capture.tables) {
    text += Formatted("  {}: version {}, {}, {}{}\n", Printable(table.name.Text()), table.version,
                      Counted(rows, "row"), Counted(changes, "change"),
                      table.awaits_reload ? "; to be loaded again" : "");
  }
  return Status::OK();
}

Status DescribeFolder(const Task& task, const Progress& progress, std::string& text) {
  ARROW_ASSIGN_OR_RAISE(const auto tables, InspectFolder(task, progress));
  text += tables.empty() ? kNothingLoaded : "Tables:\n";
  for (const auto& each : tables) {
    text +=
        Formatted("  {}: {}, {} waiting\n", Printable(each.table.Text()),
                  each.last_file.empty() ? "nothing applied" : "applied up to " + Printable(each.last_file),
                  Counted(each.waiting_files, "file"));
  }
  return Status::OK();
}

}  // namespace

Status DescribeReplication(const Feed& feed, std::string& text) {
  ARROW_ASSIGN_OR_RAISE(const Task task, TaskOf(feed, {}));
  text += Formatted("{}: replicate from {} to {}\n", Printable(feed.name), Printable(task.job.source),
                    Printable(*task.job.target));
  const Result<Progress> progress = ProgressOf(task);
  if (Captures(task)) return progress.status() & DescribeCapture(task, progress, text);
  return progress.ok() ? DescribeFolder(task, *progress, text) : progress.status();
}

}  // namespace flatbed
