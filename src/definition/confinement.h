// What a process may touch when it works for the console's users (docs/console-security.md). A process that
// is not confined passes every check. Each failure is a mistake that says what an administrator would have to
// allow.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "definition/connection.h"

namespace flatbed {

struct Confinement {
  std::vector<std::string> folders;  // absolute, and through no link
  // "db.example.com", "db.example.com:5432", "*.example.com", "[::1]:22", or the folder of a Unix socket
  std::vector<std::string> hosts;
  std::vector<std::string> commands;    // programs, by absolute path
  std::vector<Connection> connections;  // complete; they take the place of every connections.yaml
};

// Once and for good, before any other thread could ask. From then on ${NAME} is plain text, and a URI takes
// no credentials from the environment.
void Confine(Confinement confinement);
// Null unless the process is confined.
const Confinement* ConfinementOfProcess();

// Links in `path` are followed. It need not exist. The standard streams and /proc are never allowed.
Status CheckMayTouch(const std::string& path);
Status CheckMayReach(std::string_view host, int port);
Status CheckMayRun(const std::string& program);
// Its ca_file, private_key and known_hosts.
Status CheckMayReadFilesOf(const Connection& connection);

}  // namespace flatbed
