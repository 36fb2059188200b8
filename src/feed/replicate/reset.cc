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

Result<std::string> DescribeDropping(const Task& task, const Progress& progress) {
  ARROW_ASSIGN_OR_RAISE(const auto capture, InspectCapture(task, progress));
  const std::string name = Printable(task.owner.feed);
  const std::string source = Printable(task.job.source);
  std::string text =
      capture.has_slot
          ? Formatted("{} will drop, in {}, the slot and the publication {}, and so free {} of log.\n", name,
                      source, capture.slot, InMebibytes(capture.lag.retained_bytes))
          : Formatted("{} has no slot in {}, and will drop any publication {}.\n", name, source,
                      capture.slot);
  if (capture.position.empty()) return text;
  return text +
         Formatted("It will forget its position {} in {}; the changes since then can no longer be had.\n{}\n",
                   capture.position, Counted(std::ssize(capture.tables), "table"),
                   task.settings.changes == ChangeStyle::kApply
                       ? "The target keeps its files, and the next run needs an empty folder."
                       : "The target keeps what it has, and the next run loads the tables again.");
}

Result<std::string> DescribeForgetting(const Task& task, const Progress& progress) {
  ARROW_ASSIGN_OR_RAISE(const auto tables, InspectFolder(task, progress));
  std::string lines;
  for (const auto& each : tables) {
    if (!each.last_file.empty())
      lines += Formatted("  {}, up to {}\n", Printable(each.table.Text()), Printable(each.last_file));
  }
  const std::string name = Printable(task.owner.feed);
  const std::string target = Printable(*task.job.target);
  if (lines.empty()) return Formatted("{} has no file of {} to forget.\n", target, name);
  return Formatted(
      "{} will forget the files that it has applied to {}:\n{}"
      "The target keeps its rows until the next run applies the folder from its start.\n",
      name, target, lines);
}

}  // namespace

Status ResetReplication(const Feed& feed, const std::function<bool(const std::string&)>& agrees) {
  ARROW_ASSIGN_OR_RAISE(Task task, TaskOf(feed, {}));
  ARROW_ASSIGN_OR_RAISE(const auto replica, OpenReplica(task));
  ARROW_ASSIGN_OR_RAISE(const Progress progress, replica->ReadProgress());
  ARROW_ASSIGN_OR_RAISE(const std::string text, Captures(task) ? DescribeDropping(task, progress)
                                                               : DescribeForgetting(task, progress));
  if (!agrees(text)) return Status::OK();
  if (Captures(task)) return DropCapture(task, *replica);
  return progress.tables.empty() ? Status::OK() : ForgetFolder(task, *replica);
}

}  // namespace flatbed
