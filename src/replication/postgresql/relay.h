// Turns the messages of transactions into batches of changes for a replica. One thread uses it at a time.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "replication/postgresql/roster.h"

namespace flatbed::replication {

class Relay {
 public:
  // It counts the changes in `bookmark`.
  Relay(Roster& roster, Replica& replica, Bookmark& bookmark);
  ~Relay();

  void Take(const pgoutput::Begin& begin);
  void Take(pgoutput::Relation relation);
  // Its texts have a margin (base/scratch.h).
  Status Take(const pgoutput::RowChange& change);
  Status Take(const pgoutput::Truncate& truncate);
  // Hands on what it holds.
  Status Flush();

 private:
  class Builder;

  struct Channel {
    pgoutput::Relation relation;
    bool was_sought = false;  // among new partitions
    Followed* followed = nullptr;
    std::shared_ptr<const Table> table;  // the version that `places` are in
    std::vector<size_t> places;
  };

  Result<Channel*> ChannelOf(uint32_t relation);
  Result<Builder*> BuilderOf(Followed& followed);
  Stamp Count(Followed& followed, pgoutput::Lsn position);

  Roster& roster_;
  Replica& replica_;
  Bookmark& bookmark_;
  pgoutput::Begin begin_;
  std::unordered_map<uint32_t, Channel> channels_;
  std::unordered_map<const Followed*, std::unique_ptr<Builder>> builders_;
  size_t held_bytes_ = 0;
};

}  // namespace flatbed::replication
