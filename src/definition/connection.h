// A connection: a store of files, a database or a mail server, with its credentials (docs/connections.md).
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "definition/definition.h"

namespace flatbed {

// connection_options.cc declares the key behind each member.
struct Connection {
  std::string name;  // empty if it was given as a URL
  std::string type;
  std::string string;
  std::string url;  // it may hold a password
  std::string host;
  int64_t port = 0;
  std::string database;
  std::string user;
  std::string password;
  std::string token;
  std::string path;     // of a SQLite file, or of the folder in a store
  std::string ca_file;  // the authority to trust
  std::optional<DateTimeAs> datetime_as;
  std::map<char, std::string> drives;  // by capital letter

  std::chrono::microseconds timeout = std::chrono::seconds(60);
  int64_t retries = 5;

  std::string endpoint;
  bool machine_identity = false;

  std::string bucket;
  std::string region;
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string profile;

  std::string account;
  std::string container;
  std::string account_key;
  std::string sas;
  std::string tenant_id;
  std::string client_id;
  std::string client_secret;
  std::string authority;

  bool kerberos = false;

  std::string private_key;
  std::string passphrase;
  std::string host_key;
  std::string known_hosts;

  std::string ref;

  std::map<std::string, std::string, std::less<>> places;

  bool IsDatabase() const { return type == "postgresql" || type == "sqlite"; }
  bool IsAzure() const { return type == "azure_blob" || type == "adls"; }
  bool IsRemoteStore() const { return !IsDatabase() && type != "smtp" && type != "local"; }
  // Where it leads, without secrets.
  std::string Address() const;
  bool operator==(const Connection&) const = default;
};

// From the first connections.yaml that has the name: in `folder`, the working folder or
// $XDG_CONFIG_HOME/flatbed. Only its own ${NAME}s are read, and its paths are made relative to its file.
Result<Connection> FindConnection(std::string_view name, const std::string& folder);
// In all those files, in order.
Result<std::vector<std::string>> NamesOfConnections(const std::string& folder);

// Checks the keys, and works out those that follow from others. Local paths are relative to `folder`.
Status CompleteConnection(const std::string& folder, Connection& connection);

// With slashes. A drive's letter becomes the folder that `drives` has for it, or else the root.
std::string WithoutWindowsSpelling(std::string path, const std::map<char, std::string>& drives);
bool StartsWithDrive(std::string_view path);

}  // namespace flatbed
