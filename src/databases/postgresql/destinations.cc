#include "databases/postgresql/destinations.h"

#include <libpq-fe.h>
#include <pg_config_manual.h>

#include <cstdlib>
#include <ranges>

#include "definition/confinement.h"

namespace flatbed::postgresql {
namespace {

using Parameters = std::map<std::string, std::string>;

Parameters TakeParameters(PQconninfoOption* options) {
  Parameters parameters;
  for (const PQconninfoOption* each = options; each != nullptr && each->keyword != nullptr; ++each) {
    if (each->val != nullptr) parameters[each->keyword] = each->val;
  }
  PQconninfoFree(options);
  return parameters;
}

// There is at least one.
std::vector<std::string> ItemsOfParameter(const std::string& list) {
  auto items = list | std::views::split(',') | std::ranges::to<std::vector<std::string>>();
  if (items.empty()) items.emplace_back();
  return items;
}

Status CheckServersOf(Parameters parameters) {
  constexpr int kUsualPort = 5432;
  const std::string usual_socket = DEFAULT_PGSOCKET_DIR;
  const auto hosts = ItemsOfParameter(parameters["host"]);
  const auto addresses = ItemsOfParameter(parameters["hostaddr"]);
  const auto ports = ItemsOfParameter(parameters["port"]);
  for (size_t index = 0; index < std::max(hosts.size(), addresses.size()); ++index) {
    // One port serves all. libpq refuses other lists of unequal length.
    const auto item = [&](const auto& items) { return items[std::min(index, items.size() - 1)]; };
    // Beside an address, a host is only the name to expect there.
    std::string host = item(addresses).empty() ? item(hosts) : item(addresses);
    if (host.empty()) host = usual_socket.empty() ? "localhost" : usual_socket;
    const std::string port = item(ports);
    ARROW_RETURN_NOT_OK(CheckMayReach(
        host, port.empty() ? kUsualPort : static_cast<int>(std::strtol(port.c_str(), nullptr, 10))));
  }
  return Status::OK();
}

}  // namespace

Status CheckMayConnect(const Connection& connection) {
  if (ConfinementOfProcess() == nullptr) return Status::OK();
  ARROW_RETURN_NOT_OK(CheckMayReadFilesOf(connection));
  Parameters stated = TakeParameters(PQconninfoParse(connection.url.c_str(), nullptr));
  for (const char* key : {"service", "servicefile", "oauth_issuer"}) {
    if (stated.contains(key))
      return Mistake("an agent takes no {} in a URL; state the host and the login", key);
  }
  // With a colon, it is the name of a library for OpenSSL to load.
  if (stated["sslkey"].contains(':')) return Mistake("sslkey must be a file, with no colon in its path");
  if (stated["sslrootcert"] == "system") stated.erase("sslrootcert");
  for (const char* key :
       {"passfile", "sslkey", "sslcert", "sslrootcert", "sslcrl", "sslcrldir", "sslkeylogfile"}) {
    if (!stated[key].empty()) ARROW_RETURN_NOT_OK(At(key, CheckMayTouch(stated[key])));
  }
  stated.merge(TakeParameters(PQconndefaults()));
  return CheckServersOf(std::move(stated));
}

}  // namespace flatbed::postgresql
