// Where replicated tables go: a folder in Replicate's layout, or a database. All that it is given from one
// Commit to the next becomes durable in one step, along with the source's progress; destroying it, or the
// death of its process, discards the rest. One thread uses it at a time, but for the sinks of segments.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "batch/sink.h"
#include "replication/changes.h"

namespace flatbed::replication {

// How far the source has come. The texts mean nothing to a replica, which loses and restores them with its
// rows.
struct Progress {
  std::string feed;
  // By the TableName::Text of the source's table, for each that has been loaded. A table that is gone from a
  // database has none.
  std::map<std::string, std::string> tables;
};

class Replica {
 public:
  using Clock = std::chrono::steady_clock;

  virtual ~Replica() = default;

  // Keeps other runs out until it is destroyed, and finishes or discards what a dead one left. If another
  // feed has written here, or to one of these tables, it is a mistake unless the task adopts that feed's
  // progress or starts afresh. It is called again when the source finds more tables.
  virtual Status Claim(std::span<const TableName> tables) = 0;
  // As of the last Commit. It changes nothing and needs no Claim; a replica that is not there has none.
  virtual Result<Progress> ReadProgress() = 0;

  // False if it only lists inserts. It then has no use for a reload, and refuses any other operation.
  virtual bool keeps_rows() const = 0;
  // Whether the loads of several segments can be open at once, each on a thread of its own.
  virtual bool takes_segments() const = 0;

  // For rows of a table's first load, as Table::Schema has them. `segment` counts from 1, or is 0. The sink
  // is prepared and destroyed before the replica is used again; its own Commit does nothing. It is a mistake
  // if the replica has rows of that table that no progress accounts for, unless the task may overwrite them.
  virtual Result<std::unique_ptr<Sink>> OpenLoad(std::shared_ptr<const Table> table, int segment) = 0;
  // The batch is only valid during the call. One without rows tells of a new version of its table. A batch
  // may end anywhere in a transaction, and memory does not grow with the changes that wait for a Commit.
  virtual Status Add(const Changes& changes) = 0;

  // When the changes that wait should be committed, which may be in the past; nothing if none wait.
  virtual std::optional<Clock::time_point> DueAt() const = 0;
  // Between two transactions of the source. `changed.tables` has only the entries that are new.
  virtual Status Commit(const Progress& changed) = 0;
  // Drops all that it was given since the last Commit, so that it can go on after a refusal. No load is open.
  virtual Status Discard() { return Status::NotImplemented("discarding changes in this replica"); }
};

}  // namespace flatbed::replication
