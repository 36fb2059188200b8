#include "replication/layout/layout_source.h"

#include <condition_variable>
#include <mutex>

#include "base/formatted.h"
#include "base/text.h"
#include "replication/layout/file_plan.h"
#include "replication/layout/table_run.h"

namespace flatbed::replication {
namespace {

using layout::SourceTable;
using std::chrono::nanoseconds;

constexpr Duration kUsualSettle = std::chrono::seconds(5);

// Waits once for all the files that are too young. Returns the file time up to which files have then settled.
int64_t AwaitSettling(const Task& task, const std::vector<SourceTable>& tables) {
  const nanoseconds settle = task.settings.settle.value_or(kUsualSettle);
  if (settle == nanoseconds(0)) return INT64_MAX;
  int64_t newest = 0;
  for (const SourceTable& table : tables) {
    if (!table.needs_settling) continue;
    for (const layout::DataFile* file :
         FilesAfter(task.afresh ? layout::Bookmark{} : table.bookmark, table.files)) {
      const auto facts = layout::FactsOf(*file).value_or(layout::FileFacts{});
      newest = std::max(newest, std::min(facts.modified, facts.arrived));
    }
  }
  const nanoseconds left = std::min(settle, settle - nanoseconds(layout::NowAsFileTime() - newest));
  if (left > std::chrono::seconds(1) && !task.follows) {
    task.note(Formatted("waiting {} for files to settle; settle: 0s takes them at once",
                        std::chrono::ceil<std::chrono::seconds>(left)));
  }
  std::mutex mutex;
  std::unique_lock lock(mutex);
  if (left.count() > 0) std::condition_variable_any().wait_for(lock, task.stop, left, [] { return false; });
  return newest;
}

}  // namespace

Status ApplyFolder(const Task& task, Replica& replica) {
  ARROW_RETURN_NOT_OK(layout::CheckSourceKeys(task));
  const auto [store, folder] = TRY(Locate(task.job.source));
  if (!TRY(store->Has(folder))) return store->List(folder).status();
  // First, so that no other run applies files between the listing and the reading of the progress.
  ARROW_RETURN_NOT_OK(replica.Claim({}));
  ARROW_ASSIGN_OR_RAISE(Progress progress, replica.ReadProgress());
  ARROW_ASSIGN_OR_RAISE(std::vector<SourceTable> tables, layout::SurveyFolder(task, progress));
  std::vector<TableName> names;
  for (const SourceTable& table : tables) {
    if (!table.objection && (!table.files.loads.empty() || !table.files.changes.empty()))
      names.push_back(table.name);
  }
  ARROW_RETURN_NOT_OK(replica.Claim(names));
  if (task.adopt || task.afresh) {  // which may have brought another feed's progress
    ARROW_ASSIGN_OR_RAISE(progress, replica.ReadProgress());
    ARROW_ASSIGN_OR_RAISE(tables, layout::SurveyFolder(task, progress));
  }
  if (tables.empty() && !task.follows)
    task.note(Formatted("{} has no files of any table that the feed takes", Printable(task.job.source)));

  const int64_t settled_at = AwaitSettling(task, tables);
  for (const SourceTable& table : tables) {
    if (const auto& strays = table.files.strays; !strays.empty() && !task.follows) {
      task.note(Formatted("passing over {} named as neither a load nor changes, such as {}",
                          Counted(std::ssize(strays), "file"), Printable(std::ranges::min(strays))));
    }
    if (!table.objection) {
      ARROW_RETURN_NOT_OK(layout::ApplyTable(task, table, settled_at, replica));
      continue;
    }
    FileReport report{.file = table.objection->path};
    report.Conclude(Refuse(table.objection->refusal));
    task.tell(std::move(report));
  }
  return Status::OK();
}

Result<std::vector<FolderTableStatus>> InspectFolder(const Task& task, const Progress& progress) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<SourceTable> tables, layout::SurveyFolder(task, progress));
  std::vector<FolderTableStatus> statuses;
  for (const SourceTable& table : tables) {
    const int64_t waiting = std::ssize(FilesAfter(table.bookmark, table.files));
    if (table.is_in_replica || waiting > 0)
      statuses.emplace_back(table.name, table.bookmark.starts_over ? "" : table.bookmark.last_file(),
                            waiting);
  }
  return statuses;
}

Status ForgetFolder(const Task& /*task*/, Replica& replica) {
  ARROW_RETURN_NOT_OK(replica.Claim({}));
  ARROW_ASSIGN_OR_RAISE(const Progress progress, replica.ReadProgress());
  Progress changed;
  std::vector<TableName> names;
  for (const auto& [name, text] : progress.tables) {
    std::optional<layout::Bookmark> bookmark = layout::Bookmark::Parse(text);
    if (!bookmark) continue;
    bookmark->starts_over = true;
    changed.tables[name] = bookmark->Text();
    ARROW_ASSIGN_OR_RAISE(names.emplace_back(), TableName::Parse(name));
  }
  ARROW_RETURN_NOT_OK(replica.Claim(names));
  return replica.Commit(changed);
}

}  // namespace flatbed::replication
