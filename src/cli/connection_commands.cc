#include "cli/connection_commands.h"

#include "base/formatted.h"
#include "base/text.h"
#include "cli/diagnostics.h"
#include "feed/reach.h"

namespace flatbed {
namespace {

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

Status Test(const std::string& name) {
  ARROW_ASSIGN_OR_RAISE(const Connection connection, FindConnection(name, ""));
  ARROW_RETURN_NOT_OK(At(Printable(name), Reach(connection)));
  return Print(Formatted("{} works: {}\n", Printable(name), ShownAddressOf(connection)));
}

}  // namespace

ExitStatus ListConnections() { return Conclude(List()); }

ExitStatus TestConnection(const std::string& name) { return Conclude(Test(name)); }

}  // namespace flatbed
