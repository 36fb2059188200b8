#include "cli/connection_commands.h"

#include "base/formatted.h"
#include "base/text.h"
#include "cli/diagnostics.h"
#include "databases/postgresql/postgresql_session.h"
#include "databases/sqlite/sqlite_session.h"
#include "feed/alerts/server.h"
#include "stores/endpoint.h"
#include "stores/store.h"

namespace flatbed {
namespace {

std::string ShownAddressOf(const Connection& connection) {
  if (connection.type == "smtp") {
    const auto server = Server::OfMail(connection);
    return server.ok() ? server->address() : "(" + server.status().message() + ")";
  }
  return Printable(connection.Address());
}

Status List() {
  ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> names, NamesOfConnections(""));
  if (names.empty())
    Tell("There is no connections.yaml in the working folder or in $XDG_CONFIG_HOME/flatbed\n");
  size_t width = 0;
  for (const std::string& name : names) width = std::max(width, WidthOf(Printable(name)));
  std::string lines;
  for (const std::string& name : names) {
    const auto connection = FindConnection(name, "");
    lines += Formatted(
        "{:{}}  {:10}  {}\n", Printable(name), width, connection.ok() ? connection->type : "?",
        connection.ok() ? ShownAddressOf(*connection) : "(" + Printable(connection.status().message()) + ")");
  }
  return Print(lines);
}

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

Status Test(const std::string& name) {
  ARROW_ASSIGN_OR_RAISE(const Connection connection, FindConnection(name, ""));
  ARROW_RETURN_NOT_OK(At(Printable(name), Reach(connection)));
  return Print(Formatted("{} works: {}\n", Printable(name), ShownAddressOf(connection)));
}

}  // namespace

ExitStatus ListConnections() { return Conclude(List()); }

ExitStatus TestConnection(const std::string& name) { return Conclude(Test(name)); }

}  // namespace flatbed
