// A connection through libpq.
#pragma once

#include <libpq-fe.h>

#include <memory>

#include "databases/session.h"
#include "definition/connection.h"

namespace flatbed::postgresql {

struct FreeReply {
  void operator()(PGresult* reply) const { PQclear(reply); }
};
using Reply = std::unique_ptr<PGresult, FreeReply>;

class PostgresqlSession final : public Session {
 public:
  // One for the log takes only scripts, and with them the commands of the replication protocol.
  enum class Purpose : uint8_t { kSql, kLog };

  // It speaks UTF-8 and ISO dates, whatever the server's settings.
  static Result<std::unique_ptr<PostgresqlSession>> Open(const Connection& connection,
                                                         Purpose purpose = Purpose::kSql);
  ~PostgresqlSession() override { PQfinish(handle_); }

  Result<SqlRows> Run(const std::string& sql, const std::vector<SqlValue>& values = {}) override;
  // Any number of statements, without values. The rows are those of the last.
  Result<SqlRows> RunScript(const std::string& statements);

  PGconn* handle() const { return handle_; }
  // Of a reply that is an error, or without one, of the connection. It has the server's message and not its
  // details, which quote values.
  Status Failure(const PGresult* reply = nullptr) const;

 private:
  PostgresqlSession(PGconn* handle, std::string address) : handle_(handle), address_(std::move(address)) {}
  Result<SqlRows> RowsOf(const Reply& reply) const;

  PGconn* handle_;
  std::string address_;
};

}  // namespace flatbed::postgresql
