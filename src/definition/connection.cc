#include "definition/connection.h"

#include <filesystem>

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "base/user_folders.h"
#include "definition/apply.h"
#include "definition/confinement.h"
#include "definition/connection_string.h"
#include "definition/load.h"
#include "definition/secrets.h"
#include "definition/store_uri.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> FilesOfConnections(const std::string& folder) {
  std::vector<fs::path> files = {fs::path(folder) / "connections.yaml", "connections.yaml",
                                 ConfigFolder() / "connections.yaml"};
  std::error_code error;
  std::erase_if(files, [&](const fs::path& file) { return !fs::exists(file, error); });
  return files;
}

Result<Connection> ConnectionInFile(const YamlNode& name, const YamlNode& keys, const fs::path& folder) {
  Connection connection{.name = name.text};
  ARROW_ASSIGN_OR_RAISE(const auto expanded, WithVariablesExpanded(keys));
  ARROW_RETURN_NOT_OK(ApplyOptions(*expanded, ConnectionOptions(), connection));
  ARROW_RETURN_NOT_OK(At(name.place, CompleteConnection(folder, connection)));
  return connection;
}

// Adds the other names to `known`.
Result<std::optional<Connection>> Search(std::string_view name, const std::string& folder,
                                         std::vector<std::string>& known) {
  if (const Confinement* const confinement = ConfinementOfProcess()) {
    for (const Connection& connection : confinement->connections) {
      if (connection.name == name) return std::optional(connection);
      known.push_back(connection.name);
    }
    return std::nullopt;
  }
  for (const fs::path& file : FilesOfConnections(folder)) {
    ARROW_ASSIGN_OR_RAISE(const auto root, LoadYaml(file, "the connections"));
    if (root->shape != YamlNode::Shape::kMap)
      return Mistake("{}: expected names with keys, such as \"hr: {{type: postgresql, url: ...}}\"",
                     root->place);
    for (size_t i = 0; i < root->items.size(); i += 2) {
      if (root->items[i]->text == name)
        return ConnectionInFile(*root->items[i], *root->items[i + 1], file.parent_path());
      known.push_back(root->items[i]->text);
    }
  }
  return std::nullopt;
}

Status CheckKeysApply(const Connection& connection) {
  for (const auto& option : ConnectionOptions()) {
    const auto& types = option.topic->formats;
    if (connection.places.contains(option.key) && !types.empty() &&
        !std::ranges::contains(types, connection.type))
      return Mistake("{} is a key of the type {}, not of {}", option.key, OneOf(types), connection.type);
  }
  return Status::OK();
}

// The key that says where it leads, if that is left out.
std::string_view MissingKeyOf(const Connection& c) {
  if (c.type.empty()) return "type";
  if (c.type == "sqlite" || c.type == "local") return c.path.empty() && c.drives.empty() ? "path" : "";
  if (c.type == "s3") return c.bucket.empty() ? "bucket" : "";
  if (c.type == "sftp") return c.host.empty() ? "host" : "";
  if (c.IsAzure() && c.container.empty()) return "container";
  if (c.IsAzure()) return c.account.empty() && c.endpoint.empty() ? "value for account" : "";
  return c.url.empty() ? "url" : "";
}

void TakeUrlApart(Connection& c) {
  constexpr std::string_view kSqliteScheme = "sqlite://";
  if (c.type == "sqlite" && c.path.empty() && c.url.starts_with(kSqliteScheme))
    c.path = c.url.substr(kSqliteScheme.size());
  const auto parts = UrlParts::Of(c.url);
  const bool has_login = c.type == "sftp" || c.type == "hdfs" || c.type == "dbfs" ||
                         (c.type == "git" && c.url.starts_with("http"));
  if (!parts || !has_login) return;
  if (c.user.empty()) c.user = parts->user;
  if (c.password.empty()) c.password = parts->password;
  c.url = parts->scheme + "://" + parts->server;
  // Over HTTP, a path is the server's own, as behind a gateway.
  if (parts->scheme.starts_with("http")) {
    c.url += parts->path;
  } else if (c.path.empty()) {
    c.path = parts->path;
  }
  if (c.type != "sftp") return;
  c.host = parts->host();
  if (c.port == 0) c.port = parts->port();
}

void MakeUrl(Connection& c) {
  if (!c.url.empty() || c.host.empty() || c.type == "sftp") return;
  const std::string server = c.port == 0 ? c.host : Formatted("{}:{}", c.host, c.port);
  const std::string scheme = c.type == "hdfs" ? "webhdfs" : c.type == "dbfs" ? "https" : c.type;
  c.url = Joined(server.contains("://") ? server : scheme + "://" + server, PercentEncoded(c.database));
}

Status CheckAddresses(const Connection& c) {
  if (!c.endpoint.empty()) {
    const auto parts = UrlParts::Of(c.endpoint);
    if (!parts || (parts->scheme != "http" && parts->scheme != "https") ||
        c.endpoint.find_first_of("?@") != std::string::npos)
      return Mistake("the endpoint of {} must be an http:// or https:// address, without credentials",
                     Quoted(c.name));
  }
  // A password in any other form could not be kept out of messages.
  const bool is_url = c.url.substr(0, c.url.find_first_of("= ")).contains("://");
  if (c.url.empty() || is_url || c.type == "sqlite" || c.type == "local" || c.type == "git")
    return Status::OK();
  return Mistake("the url of {} must start with {}://", Quoted(c.name), c.type == "dbfs" ? "https" : c.type);
}

// `c` is as it was written.
Status CheckLocalPathsAreAbsolute(Connection c) {
  ARROW_RETURN_NOT_OK(ApplyConnectionString(c.string, c));
  MakeUrl(c);
  TakeUrlApart(c);
  std::vector<std::string> paths = {c.ca_file, c.private_key, c.known_hosts};
  if (c.type == "git" && !c.url.contains(':')) paths.push_back(c.url);
  if (!c.IsRemoteStore()) {
    if (!StartsWithDrive(c.path)) paths.push_back(c.path);
    for (const auto& [letter, place] : c.drives) paths.push_back(place);
  }
  for (const std::string& path : paths) {
    if (!path.empty() && !path.starts_with('/'))
      return Mistake("{} must be a full path on the agent's machine, starting with /", Quoted(path));
  }
  return Status::OK();
}

}  // namespace

std::string Connection::Address() const {
  if (!IsRemoteStore()) return path.empty() ? WithoutSecrets(url) : path;
  std::string root = WithoutSecrets(url);
  if (type == "s3") root = Joined(endpoint.empty() ? "s3://" : endpoint, bucket);
  if (IsAzure()) root = Joined(endpoint, container);
  if (type == "sftp") root = Formatted("sftp://{}{}{}:{}", user, user.empty() ? "" : "@", host, port);
  if (!ref.empty()) root += "@" + ref;
  return Joined(root, path);
}

bool StartsWithDrive(std::string_view path) {
  return path.size() > 2 && IsLetter(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
}

std::string WithoutWindowsSpelling(std::string path, const std::map<char, std::string>& drives) {
  std::ranges::replace(path, '\\', '/');
  if (!StartsWithDrive(path)) return path;
  const auto drive = drives.find(static_cast<char>(path[0] & ~0x20));
  return Joined(drive != drives.end() ? drive->second : "/", path.substr(3));
}

Status CompleteConnection(const std::string& folder, Connection& c) {
  ARROW_RETURN_NOT_OK(ApplyConnectionString(c.string, c));
  MakeUrl(c);
  ARROW_RETURN_NOT_OK(CheckAddresses(c));
  TakeUrlApart(c);
  if (const std::string_view key = MissingKeyOf(c); !key.empty())
    return Mistake("{} needs a {}", Quoted(c.name), key);
  ARROW_RETURN_NOT_OK(CheckKeysApply(c));
  if (c.type == "adls" && !c.datetime_as) c.datetime_as = DateTimeAs::kLocal;
  if (c.IsAzure() && c.endpoint.empty())
    c.endpoint = Formatted("https://{}.blob.core.windows.net", c.account);
  if (c.type == "sftp" && c.port == 0) c.port = 22;
  for (std::string* path : {&c.ca_file, &c.private_key, &c.known_hosts}) {
    if (path->starts_with("~/")) path->replace(0, 1, HomeFolder().native());
    if (!path->empty()) *path = fs::path(folder) / *path;
  }
  if (c.type == "git" && !c.url.contains(':')) c.url = fs::absolute(fs::path(folder) / c.url);
  if (!c.IsRemoteStore()) {
    for (auto& [letter, place] : c.drives) place = fs::absolute(fs::path(folder) / place);
    if (StartsWithDrive(c.path)) c.path = WithoutWindowsSpelling(c.path, c.drives);
    if (!c.path.empty()) c.path = fs::path(folder) / c.path;
    if (c.type == "local" && c.path.empty()) c.path = "/";
    return Status::OK();
  }
  std::string path = WithoutWindowsSpelling(c.path, c.drives);
  if (c.type == "sftp" && !path.starts_with('/') && !path.starts_with('~')) path = "~/" + path;
  return KeyOf(path).Value(&c.path);
}

Result<Connection> ConnectionOf(const std::string& name, const YamlNode& keys) {
  Connection connection{.name = name};
  ARROW_RETURN_NOT_OK(ApplyOptions(keys, ConnectionOptions(), connection));
  ARROW_RETURN_NOT_OK(At(keys.place, CheckLocalPathsAreAbsolute(connection)));
  ARROW_RETURN_NOT_OK(At(keys.place, CompleteConnection("", connection)));
  return connection;
}

Result<Connection> FindConnection(std::string_view name, const std::string& folder) {
  std::vector<std::string> known;
  ARROW_ASSIGN_OR_RAISE(auto connection, Search(name, folder, known));
  if (connection) return *std::move(connection);
  const std::string shown = Quoted(WithoutSecrets(name));
  if (known.empty() && ConfinementOfProcess() != nullptr) return Mistake("no connection is named {}", shown);
  if (known.empty()) return Mistake("no connection is named {}: there is no connections.yaml", shown);
  const std::vector<std::string_view> names(known.begin(), known.end());
  return Mistake("no connection is named {}; did you mean {}?", shown, Quoted(Nearest(name, names)));
}

Result<std::vector<std::string>> NamesOfConnections(const std::string& folder) {
  std::vector<std::string> names;
  ARROW_RETURN_NOT_OK(Search("", folder, names));
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace flatbed
