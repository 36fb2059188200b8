#include "feed/reach.h"

#include "base/text.h"
#include "databases/postgresql/postgresql_session.h"
#include "databases/sqlite/sqlite_session.h"
#include "feed/alerts/server.h"
#include "stores/endpoint.h"
#include "stores/store.h"

namespace flatbed {

Status Reach(const Connection& connection) {
  if (connection.type == "postgresql") return postgresql::PostgresqlSession::Open(connection).status();
  if (connection.type == "sqlite") {
    using sqlite::SqliteSession;
    ARROW_ASSIGN_OR_RAISE(const auto session,
                          SqliteSession::Open(connection.path, SqliteSession::Intent::kRead));
    return session->Run("SELECT count(*) FROM sqlite_schema").status();
  }
  if (connection.type == "smtp") {
    ARROW_ASSIGN_OR_RAISE(const Server server, Server::OfMail(connection));
    return server.Greet();
  }
  ARROW_ASSIGN_OR_RAISE(const Location folder, Locate(TRY(RootOf(connection))));
  return folder.store->List(folder.path).status();
}

std::string ShownAddressOf(const Connection& connection) {
  if (connection.type == "smtp") {
    const auto server = Server::OfMail(connection);
    return server.ok() ? server->address() : "(" + server.status().message() + ")";
  }
  return Printable(connection.Address());
}

}  // namespace flatbed
