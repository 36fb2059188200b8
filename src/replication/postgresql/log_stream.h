// A connection in PostgreSQL's replication protocol: it makes a slot, or streams from one. One thread uses it
// at a time.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "base/scratch.h"
#include "databases/postgresql/snapshot.h"
#include "replication/postgresql/pgoutput.h"

namespace flatbed::replication {

// The database as it was at one position of its log: with all that committed before, and nothing else.
struct Moment {
  pgoutput::Lsn position = 0;
  std::unique_ptr<postgresql::Snapshot> snapshot;
};

class LogStream {
 public:
  static Result<std::unique_ptr<LogStream>> Open(const Connection& connection);

  // It waits for the transactions that are open in the server. Without a name, the slot ends with this
  // object.
  Result<Moment> CreateSlot(const std::string& name);

  // The publication has the slot's name. Transactions that committed before `position` are left out.
  Status Start(const std::string& slot, pgoutput::Lsn position);
  // Valid until the next call, and with a margin (base/scratch.h). Nothing if none comes in time.
  Result<std::optional<std::string_view>> Next(std::chrono::milliseconds patience);
  Status Confirm(pgoutput::Lsn durable, bool wants_keepalive = false);
  // Gives the server a moment to take the last confirmation and to let go of the slot.
  void End();

 private:
  LogStream(Connection connection, std::unique_ptr<postgresql::PostgresqlSession> session)
      : connection_(std::move(connection)), session_(std::move(session)) {}
  Result<bool> Receive(std::chrono::milliseconds patience);

  Connection connection_;
  std::unique_ptr<postgresql::PostgresqlSession> session_;
  Pile<char> message_;
};

}  // namespace flatbed::replication
