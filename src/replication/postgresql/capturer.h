// A capture once it has its slot: it streams, loads the tables that want it, and commits between
// transactions.
//
// A load is taken from a Moment, and only once the stream has come exactly that far. So the replica is at all
// times the source as of one position, and the slot is confirmed no further than the replica has committed.
#pragma once

#include <optional>

#include "replication/postgresql/log_stream.h"
#include "replication/postgresql/relay.h"

namespace flatbed::replication {

class Capturer {
 public:
  Capturer(const Task& task, postgresql::PostgresqlSession& session, Slot& slot, Replica& replica,
           Bookmark bookmark, Claimed claimed)
      : task_(task),
        session_(session),
        slot_(slot),
        replica_(replica),
        bookmark_(std::move(bookmark)),
        roster_(task_, session_, slot_, replica_, bookmark_, std::move(claimed)) {}

  // It makes the slot if the bookmark has no position. A stop that costs uncommitted work is
  // Status::Cancelled.
  Status Run();
  bool may_have_committed() const { return may_have_committed_; }

 private:
  using Clock = Replica::Clock;
  static constexpr pgoutput::Lsn kNoEnd = UINT64_MAX;

  Result<Moment> TakeMoment(LogStream& stream, const std::string& slot);
  Status Drain();
  Status Follow();
  Status TellLag();

  std::vector<std::pair<Followed*, Anatomy>> AlteredTables();
  Status CatchUp();
  Status LoadWanting();
  bool IsAnyWanting();
  Status LoadAt(const Moment& moment);
  Status Load(Followed& followed, const Moment& moment);

  // Takes the transactions that committed before `until`, and no others; or those that come by the deadline.
  Status Stream(pgoutput::Lsn until, Clock::time_point deadline = Clock::time_point::max());
  Status StreamTransaction();
  Result<pgoutput::Message> Receive();
  Status CommitIfDue();
  Status Commit();

  const Task& task_;
  postgresql::PostgresqlSession& session_;
  Slot& slot_;
  Replica& replica_;
  Bookmark bookmark_;
  Roster roster_;
  Relay relay_{roster_, replica_, bookmark_};

  std::unique_ptr<LogStream> stream_;
  pgoutput::MessageDecoder decoder_;
  std::optional<pgoutput::Begin> next_;  // of the transaction that waits in the stream
  std::optional<SlotState> last_state_;

  pgoutput::Lsn durable_ = bookmark_.position;
  Clock::time_point committed_at_ = Clock::now();
  bool may_have_committed_ = false;
};

}  // namespace flatbed::replication
