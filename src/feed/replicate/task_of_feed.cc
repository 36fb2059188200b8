#include "feed/replicate/task_of_feed.h"

#include <utility>

#include "base/text.h"
#include "feed/replicate/key_checks.h"
#include "feed/route.h"
#include "replication/database/database_replica.h"
#include "replication/folder/folder_replica.h"
#include "stores/endpoint.h"

namespace flatbed {
namespace {

// Unlike those of other feeds, either end is a whole database or folder.
Status LocateEnds(const Feed& feed, Job& job) {
  ARROW_ASSIGN_OR_RAISE(Endpoint source,
                        FindEndpoint(feed.source.location, feed.folder, End::kSource, job.source_definition));
  ARROW_ASSIGN_OR_RAISE(Endpoint target,
                        FindEndpoint(feed.target.location, feed.folder, End::kTarget, job.target_definition));
  job.source = std::move(source.name);
  job.source_database = std::move(source.database);
  job.target = std::move(target.name);
  job.target_database = std::move(target.database);
  return Status::OK();
}

Status CheckEnds(const Feed& feed, const replication::Task& task) {
  const Job& job = task.job;
  const std::string place = feed.PlaceOf("source");
  if (!job.source_database && task.owner.source == task.owner.target)
    return Mistake("{}: {} is both the source and the target", feed.PlaceOf("target"), Printable(job.source));
  if (job.source_database && job.source_database->type != "postgresql")
    return Mistake("{}: only PostgreSQL's changes can be captured; for SQLite, use merge or replace", place);
  if (job.source_database) return Status::OK();
  if (task.settings.layout.empty()) {
    return Mistake("{}: the source of replicate is PostgreSQL, or a folder with layout: replicate", place);
  }
  if (!job.target_database) {
    return Mistake("{}: a folder is replicated to a database, and {} is none", feed.PlaceOf("target"),
                   Printable(*job.target));
  }
  return Status::OK();
}

Status ListTables(const Feed& feed, Job& job) {
  Definition& source = job.source_definition;
  if (!source.table.empty()) {
    if (!source.tables.empty())
      return Mistake("{}: state table or tables, not both", source.PlaceOf("table"));
    source.tables = {source.table};
  }
  // In a folder it also says whose the loose files are.
  if (!job.source_database) return Status::OK();
  source.table.clear();
  if (!source.tables.empty()) return Status::OK();
  return Mistake("{}: name the tables to replicate, as in tables: [public.orders, \"sales.*\"]",
                 feed.PlaceOf("source"));
}

std::string AsUtf8(const std::string& text) { return IsUtf8(text) ? text : Printable(text); }

}  // namespace

Result<replication::Task> TaskOf(const Feed& feed, const RunOptions& options) {
  replication::Task task{.folder = feed.folder,
                         .overwrite = options.overwrite,
                         .adopt = options.adopt,
                         .afresh = options.afresh,
                         .stop = options.stop};
  Job& job = task.job;
  ARROW_ASSIGN_OR_RAISE(task.settings, ReplicationOf(feed));
  ARROW_ASSIGN_OR_RAISE(job, UnlocatedJobOf(feed, options.threads));
  ARROW_RETURN_NOT_OK(LocateEnds(feed, job));
  task.owner = {.feed = AsUtf8(feed.name),
                .source = AsUtf8(FullNameOf(job.source, job.source_database)),
                .target = AsUtf8(FullNameOf(*job.target, job.target_database))};
  task.follows = Captures(task) ? options.streams : !options.waits;
  ARROW_RETURN_NOT_OK(CheckEnds(feed, task));
  ARROW_RETURN_NOT_OK(CheckReplicationKeys(feed, job));
  ARROW_RETURN_NOT_OK(ListTables(feed, job));
  return task;
}

Result<std::unique_ptr<replication::Replica>> OpenReplica(const replication::Task& task) {
  return task.job.target_database ? OpenDatabaseReplica(task) : OpenFolderReplica(task);
}

Result<replication::Progress> ProgressOf(const replication::Task& task) {
  ARROW_ASSIGN_OR_RAISE(const auto replica, OpenReplica(task));
  return replica->ReadProgress();
}

}  // namespace flatbed
