// One moment of a database, and connections that all see it. They cannot write. Thread-safe.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "databases/database_reader.h"
#include "databases/postgresql/postgresql_session.h"

namespace flatbed::postgresql {

class Snapshot {
 public:
  // Its locks and settings end with it, so that a target can replace a table that has been read.
  using Lease = std::shared_ptr<PostgresqlSession>;

  // Of the present, or of the moment that another session has exported under that name. Each connection runs
  // the statements of `settings`.
  static Result<std::unique_ptr<Snapshot>> Take(const Connection& connection,
                                                const std::string& exported = "", std::string settings = "");

  SourceClock clock() const { return clock_; }
  Result<Lease> Lend();

 private:
  Snapshot(Connection connection, std::string settings)
      : connection_(std::move(connection)), settings_(std::move(settings)) {}
  Result<std::unique_ptr<PostgresqlSession>> Begin(const std::string& exported) const;
  void TakeBack(std::unique_ptr<PostgresqlSession> session);

  Connection connection_;
  std::string settings_;
  // It does no other work, since a COPY can only be abandoned along with its connection.
  std::unique_ptr<PostgresqlSession> exporter_;
  std::string id_;
  SourceClock clock_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<PostgresqlSession>> idle_;
};

// Locks the tables that `query` reads for as long as the lease lasts. It fails if one has been truncated or
// replaced since the snapshot, to which it would look empty.
Status HoldTables(PostgresqlSession& session, const std::string& query);

}  // namespace flatbed::postgresql
