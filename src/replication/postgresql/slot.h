// What a feed keeps in its source: a replication slot, and a publication of the same name whose comment says
// whose they are. One thread uses it at a time.
#pragma once

#include <span>
#include <string>

#include "databases/postgresql/postgresql_session.h"
#include "replication/postgresql/bookmark.h"
#include "replication/task.h"

namespace flatbed::replication {

// For all but the stream and the rows. A server that cannot decode its log is a mistake.
Result<std::unique_ptr<postgresql::PostgresqlSession>> OpenSourceSession(const Task& task);

// The name that a new slot of the task's gets.
Result<std::string> NameOfNewSlot(const Task& task);

struct SlotState {
  pgoutput::Lsn log_end = 0;  // as far as it is flushed
  int64_t now = 0;            // by the server's clock

  bool exists = false;
  bool is_active = false;
  bool is_lost = false;  // the server has given up log or catalogue rows that it needs
  pgoutput::Lsn confirmed = 0;
  pgoutput::Lsn kept_from = 0;

  uint32_t publication = 0;  // 0 if there is none
  std::string owner;

  // Why the feed cannot go on from the bookmark, and what to do; empty if it can.
  std::string TroubleWith(const Bookmark& bookmark) const;
  Lag LagOf(const Bookmark& bookmark) const;
};

class Slot {
 public:
  Slot(postgresql::PostgresqlSession& session, const Task& task, std::string name);

  const std::string& name() const { return name_; }
  Result<SlotState> State();
  // As State, after a wait for the server to notice that a run has died.
  Result<SlotState> AwaitInactive();
  bool IsOwn(const SlotState& state) const { return state.owner == owner_; }
  // The other slots in this database whose feeds have this one's name, each with its owner.
  Result<SqlRows> Namesakes();

  // Without tables.
  Status CreatePublication();
  Status TakeOwnership();
  // Those that have `oids` become the publication's tables.
  Status Publish(std::span<const uint32_t> oids);
  // Both, where they exist.
  Status Drop();
  // Lets the server remove the log that the last confirmation has freed, rather than after the next.
  Status Release(pgoutput::Lsn confirmed);

  // A position that a stream can reach at once, and before which lies every transaction that has committed.
  Result<pgoutput::Lsn> Present();

 private:
  Result<std::string> CommentSql();

  postgresql::PostgresqlSession& session_;
  std::string name_;
  std::string owner_;
  std::string feed_;  // how that starts
};

}  // namespace flatbed::replication
