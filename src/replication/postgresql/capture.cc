#include "replication/postgresql/capture.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/many_tables.h"
#include "replication/postgresql/capturer.h"
#include "replication/postgresql/table_scan.h"

namespace flatbed::replication {
namespace {

using postgresql::PostgresqlSession;

// One database can have many addresses.
Status CheckCopiesAreApart(const Task& task, PostgresqlSession& source, std::span<const TableName> tables) {
  if (!task.job.target_database || task.job.target_database->type != "postgresql") return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto target, PostgresqlSession::Open(*task.job.target_database));
  const std::string identify = "SELECT extract(epoch FROM pg_postmaster_start_time()), current_database()";
  ARROW_ASSIGN_OR_RAISE(const SqlRows of_source, source.Run(identify));
  ARROW_ASSIGN_OR_RAISE(const SqlRows of_target, target->Run(identify));
  if (of_source != of_target) return Status::OK();
  for (const TableName& table : tables) {
    const TableName copy = NameInTarget(table, task.job);
    const ListedTable listed{.name = copy, .is_in_default_schema = copy.schema == table.schema};
    if (!IsSelected(task.job.source_definition, listed)) continue;
    return Mistake(
        "{} is both a source and a target; give the target a schema or a table_prefix, and keep it out of "
        "tables",
        Printable(copy.Text()));
  }
  return Status::OK();
}

Status CheckRangesApply(const Task& task, std::span<const TableName> tables) {
  for (const auto& [written, ranges] : task.settings.segment_ranges) {
    const auto has_them = [&](const TableName& table) { return RangesOf(task.settings, table) == &ranges; };
    if (std::ranges::none_of(tables, has_them))
      return Mistake("segment_ranges names {}, which is not among the tables", Quoted(written));
  }
  return Status::OK();
}

// Before a feed's first load, nothing is made unless all is well.
Status CheckCanBePublished(PostgresqlSession& session, std::span<const TableName> tables) {
  ARROW_ASSIGN_OR_RAISE(const auto inspections, Inspect(session, tables, ""));
  for (const auto& [table, inspection] : std::views::zip(tables, inspections)) {
    if (inspection && !inspection->objection.empty())
      return Mistake("{} cannot be replicated: {}", Printable(table.Text()), inspection->objection);
  }
  return Status::OK();
}

// The replica forgets first, so that it never has a position in a slot that is gone.
Status GiveUpSlot(const Task& task, PostgresqlSession& session, Replica& replica, Bookmark& bookmark) {
  if (bookmark.position != 0) {
    bookmark.position = 0;
    ARROW_RETURN_NOT_OK(replica.Commit({.feed = bookmark.Text()}));
  }
  ARROW_ASSIGN_OR_RAISE(const std::string new_name, NameOfNewSlot(task));
  for (const std::string& name : std::set{bookmark.slot.empty() ? new_name : bookmark.slot, new_name}) {
    Slot slot(session, task, name);
    ARROW_ASSIGN_OR_RAISE(const SlotState state, slot.State());
    if (!state.exists && state.publication == 0) continue;
    const bool is_orphan = state.publication == 0 && (name == bookmark.slot || task.settings.slot.empty());
    if (slot.IsOwn(state) || is_orphan || (name == bookmark.slot && name == new_name)) {
      ARROW_RETURN_NOT_OK(slot.Drop());
    } else if (name == new_name) {
      return Mistake("the slot or publication {} is not this feed's; state another slot", name);
    } else {
      task.note(Formatted("the slot {} of {} stays, and holds back log until that feed is run or reset", name,
                          Printable(state.owner)));
    }
  }
  return Status::OK();
}

// A feed whose target has been changed would leave its old slot behind, to hold back log for ever.
Status SettleNamesakes(const Task& task, PostgresqlSession& session) {
  ARROW_ASSIGN_OR_RAISE(const std::string own, NameOfNewSlot(task));
  ARROW_ASSIGN_OR_RAISE(const SqlRows namesakes, Slot(session, task, own).Namesakes());
  for (const auto& row : namesakes) {
    const std::string name = row[0].value_or("");
    const std::string told = Formatted("the slot {} of {}", name, Printable(row[1].value_or("")));
    if (task.adopt) {
      ARROW_RETURN_NOT_OK(Slot(session, task, name).Drop());
    } else if (task.afresh) {
      task.note(told + " stays, and holds back log until that feed is run or reset");
    } else {
      return Mistake(
          "the source has {}; if that is this feed with its former target, --adopt drops it and loads the "
          "new one; if it is another feed, --afresh makes a slot beside it",
          told);
    }
  }
  return Status::OK();
}

Status StartAnew(const Task& task, PostgresqlSession& session, Replica& replica, Bookmark bookmark,
                 Claimed claimed) {
  if (!bookmark.tables.empty() && !replica.keeps_rows()) {
    return Mistake(
        "the tables have to be loaded again, and changes: apply cannot express that; give the feed an "
        "empty folder");
  }
  if (bookmark.slot.empty() && task.settings.slot.empty())
    ARROW_RETURN_NOT_OK(SettleNamesakes(task, session));
  ARROW_RETURN_NOT_OK(GiveUpSlot(task, session, replica, bookmark));
  ARROW_ASSIGN_OR_RAISE(bookmark.slot, NameOfNewSlot(task));
  Slot slot(session, task, bookmark.slot);
  ARROW_RETURN_NOT_OK(slot.CreatePublication());
  ARROW_ASSIGN_OR_RAISE(const SlotState state, slot.State());
  bookmark.publication = state.publication;
  bookmark.epoch = state.now;
  Status status;
  {
    Capturer capturer(task, session, slot, replica, std::move(bookmark), std::move(claimed));
    status = capturer.Run();
    if (capturer.may_have_committed()) return status;
  }
  // A slot that nothing will go on from must not hold back the log.
  return status & slot.Drop();
}

Status Resume(const Task& task, PostgresqlSession& session, Replica& replica, Bookmark bookmark,
              Claimed claimed) {
  if (!task.settings.slot.empty() && task.settings.slot != bookmark.slot) {
    return Mistake(
        "the target follows the slot {}, not {}; run --afresh makes that one and reloads the tables",
        bookmark.slot, task.settings.slot);
  }
  Slot slot(session, task, bookmark.slot);
  ARROW_ASSIGN_OR_RAISE(const SlotState state, slot.AwaitInactive());
  if (const std::string trouble = state.TroubleWith(bookmark); !trouble.empty())
    return MistakeWithMessage(trouble);
  if (!slot.IsOwn(state)) ARROW_RETURN_NOT_OK(slot.TakeOwnership());
  return Capturer(task, session, slot, replica, std::move(bookmark), std::move(claimed)).Run();
}

}  // namespace

Status Capture(const Task& task, Replica& replica) {
  ARROW_RETURN_NOT_OK(NameOfNewSlot(task));
  ARROW_ASSIGN_OR_RAISE(const auto session, OpenSourceSession(task));
  ARROW_ASSIGN_OR_RAISE(const Progress progress, replica.ReadProgress());
  ARROW_ASSIGN_OR_RAISE(const std::vector<TableName> tables, SelectedTables(task, *session, progress));
  ARROW_RETURN_NOT_OK(CheckCopiesAreApart(task, *session, tables));
  ARROW_RETURN_NOT_OK(CheckRangesApply(task, tables));
  ARROW_ASSIGN_OR_RAISE(Bookmark bookmark, Bookmark::Parse(progress.feed));
  if (bookmark.slot.empty()) ARROW_RETURN_NOT_OK(CheckCanBePublished(*session, tables));
  Claimed claimed = TRY(Claimed::Of(replica, tables));
  bookmark = TRY(Bookmark::Parse(claimed.progress.feed));
  const auto go = bookmark.position == 0 || task.afresh ? StartAnew : Resume;
  const Status status = go(task, *session, replica, std::move(bookmark), std::move(claimed));
  return status.IsCancelled() ? Status::OK() : status;
}

Result<CaptureStatus> InspectCapture(const Task& task, const Progress& progress) {
  ARROW_ASSIGN_OR_RAISE(const Bookmark bookmark, Bookmark::Parse(progress.feed));
  CaptureStatus status{.slot = bookmark.slot};
  if (bookmark.position == 0) {
    ARROW_ASSIGN_OR_RAISE(status.slot, NameOfNewSlot(task));
  }
  for (const auto& [name, text] : progress.tables) {
    if (!bookmark.tables.contains(name)) continue;
    ARROW_ASSIGN_OR_RAISE(const TableBookmark table, TableBookmark::Parse(text));
    status.tables.emplace_back(*table.table, table.rows, table.changes);
  }
  ARROW_ASSIGN_OR_RAISE(const auto session, OpenSourceSession(task));
  ARROW_ASSIGN_OR_RAISE(const SlotState state, Slot(*session, task, status.slot).State());
  status.has_slot = state.exists;
  status.is_streaming = state.is_active;
  status.lag = state.LagOf(bookmark);
  if (bookmark.position == 0) return status;
  status.position = pgoutput::TextOf(bookmark.position);
  // A feed that is running may have moved on since its progress was read.
  if (!state.is_active) status.trouble = state.TroubleWith(bookmark);
  return status;
}

Status DropCapture(const Task& task, Replica& replica) {
  ARROW_ASSIGN_OR_RAISE(const auto session, OpenSourceSession(task));
  Bookmark bookmark = TRY(Bookmark::Parse(TRY(replica.ReadProgress()).feed));
  if (!bookmark.slot.empty()) bookmark = TRY(Bookmark::Parse(TRY(Claimed::Of(replica, {})).progress.feed));
  return GiveUpSlot(task, *session, replica, bookmark);
}

}  // namespace flatbed::replication
