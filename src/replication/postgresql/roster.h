// The tables that a capture follows: it keeps the publication to them, gives each its versions, and marks
// those that have to be read again. One thread uses it at a time.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "replication/postgresql/bookmark.h"
#include "replication/postgresql/catalogue.h"
#include "replication/postgresql/evolution.h"
#include "replication/postgresql/slot.h"
#include "replication/replica.h"

namespace flatbed::replication {

// The progress of a replica once these tables are claimed, which can recover or adopt some.
struct Claimed {
  static Result<Claimed> Of(Replica& replica, std::span<const TableName> tables);

  std::vector<TableName> tables;
  Progress progress;
};

struct Followed : TableBookmark {
  TableName name;
  bool is_published = false;
  std::string objection;      // as it was last told
  pgoutput::Lsn seen_at = 0;  // `anatomy` is no older
  bool is_unsaved = false;
  bool may_be_altered = true;  // so that `table` is older than `anatomy`
  std::optional<int64_t> untold_load;
  int64_t untold_changes = 0;

  bool wants_load() const { return is_published && (!table || table->awaits_reload); }
};

// Those that the task's `tables` name or match now. It is no mistake if one that has been loaded is gone.
Result<std::vector<TableName>> SelectedTables(const Task& task, Session& session, const Progress& progress);

class Roster {
 public:
  Roster(const Task& task, postgresql::PostgresqlSession& session, Slot& slot, Replica& replica,
         Bookmark& bookmark, Claimed claimed)
      : task_(task),
        session_(session),
        slot_(slot),
        replica_(replica),
        bookmark_(bookmark),
        claimed_(std::move(claimed)),
        types_(session) {}

  // By TableName::Text. Entries stay where they are.
  std::map<std::string, Followed>& tables() { return tables_; }
  Followed* OwnerOf(uint32_t heap) const;

  // Brings the tables, their anatomy and the publication up to date. One that cannot be published is told as
  // refused, and the others go on.
  Status Look();
  // Of one table, unless it has been seen since `position`.
  Status LookAt(Followed& followed, pgoutput::Lsn position);
  Status LookAtPartitioned(pgoutput::Lsn position);

  // Gives the table the version that the relation shows, and returns the place there of each of its columns.
  Result<std::vector<size_t>> Reshape(Followed& followed, const pgoutput::Relation& relation,
                                      uint32_t transaction);
  // The version of a table that is loaded as it is then.
  Result<std::shared_ptr<const Table>> VersionToLoad(const Followed& followed, const Anatomy& anatomy);
  void NoteAnatomy(Followed& followed, Anatomy anatomy);
  Status NoteDrift(Followed& followed, const Drift& drift);

 private:
  Status Enrol(std::span<const TableName> names);
  Result<std::vector<std::optional<Inspection>>> InspectAndPublish(std::span<const TableName> names);
  Status Absorb(Followed& followed, Inspection inspection);
  Result<Table> VersionOf(const Followed& followed, const pgoutput::Relation& relation,
                          std::span<const int> ids, const Anatomy& anatomy);

  const Task& task_;
  postgresql::PostgresqlSession& session_;
  Slot& slot_;
  Replica& replica_;
  Bookmark& bookmark_;
  Claimed claimed_;  // a table that is loaded later is in its progress only by name
  TypeNames types_;
  std::map<std::string, Followed> tables_;
  std::unordered_map<uint32_t, Followed*>
      owners_;  // also of heaps that are gone, whose changes may still come
};

}  // namespace flatbed::replication
