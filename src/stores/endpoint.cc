#include "stores/endpoint.h"

#include <filesystem>

#include "base/text.h"
#include "base/uri.h"
#include "definition/load.h"
#include "definition/secrets.h"
#include "definition/store_uri.h"
#include "stores/remote/mounts.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

std::optional<Connection> DatabaseAt(const std::string& location, const std::string& folder) {
  constexpr std::string_view kSqliteScheme = "sqlite://";
  if (location.starts_with("postgresql://") || location.starts_with("postgres://"))
    return Connection{.type = "postgresql", .url = location};
  if (AsciiLower(location).starts_with(kSqliteScheme))
    return Connection{.type = "sqlite", .path = fs::path(folder) / location.substr(kSqliteScheme.size())};
  return std::nullopt;
}

bool HasNameOfDatabase(const std::string& path) {
  const std::string extension = AsciiLower(fs::path(path).extension().string());
  return extension == ".db" || extension == ".sqlite" || extension == ".sqlite3";
}

Result<Endpoint> InDatabase(Connection database, End end, Definition& definition) {
  if (end == End::kSource ? definition.openpgp.WrapsSource() : definition.openpgp.WrapsTarget())
    return Mistake("the keys of OpenPGP are for files, and {} is a database", Printable(database.Address()));
  if (!definition.format.empty() && definition.PlaceOf("format").starts_with("--") &&
      definition.tables.empty())
    return Mistake("{}: a database has no format", definition.PlaceOf("format"));
  if (!definition.table.empty() + !definition.query.empty() + !definition.tables.empty() > 1)
    return Mistake("state only one of table, query and tables");
  definition.format = "database";
  std::string name = database.name.empty() ? database.Address() : database.name;
  return Endpoint{.name = std::move(name), .database = std::move(database)};
}

struct Place {
  std::optional<Connection> connection;
  std::string path;
};

// What a location would mean as NAME:REST or NAME@REF:REST.
struct NamedLocation {
  static std::optional<NamedLocation> Of(const std::string& location) {
    const size_t colon = location.find(':');
    if (colon == location.npos || location.substr(colon).starts_with("://")) return std::nullopt;
    const std::string head = location.substr(0, colon);
    const std::string name = head.substr(0, head.find('@'));
    if (name.contains('/')) return std::nullopt;
    return NamedLocation{name, head, location.substr(colon + 1)};
  }

  std::string name;
  std::string head;  // with any @REF
  std::string rest;
};

// It has a connection if there is one of that name, and no such file.
Result<Place> SplitAtName(const std::string& location, const std::string& folder) {
  const auto named = NamedLocation::Of(location);
  if (!named) return Place{.path = location};
  const auto& [name, head, rest] = *named;
  const Result<std::vector<std::string>> names = NamesOfConnections(folder);
  const bool is_name = names.ok() && std::ranges::contains(*names, name);
  if (std::error_code error; fs::exists(fs::path(folder) / location, error))
    return Place{.path = (is_name ? "./" : "") + location};
  ARROW_RETURN_NOT_OK(names);
  if (!is_name) return Place{.path = location};
  Connection connection = TRY(FindConnection(name, folder));
  if (head != name) {
    if (connection.type != "git") return Mistake("{}: only git has a ref after @", Printable(location));
    connection.name = head;
    connection.ref = head.substr(name.size() + 1);
  }
  return Place{std::move(connection), rest};
}

std::string WithExtension(std::string name, End end, Definition& definition) {
  std::string& extension = definition.extension;
  extension.erase(0, extension.find_first_not_of("*."));
  const bool is_folder = name.empty() || name == ".";
  if (extension.empty() || !definition.tables.empty()) return name;
  if (is_folder && !definition.table.empty()) return std::exchange(definition.table, "") + '.' + extension;
  if (is_folder || name.ends_with('/'))
    return end == End::kSource ? Joined(is_folder ? "" : name, "*." + extension) : name;
  const bool has_it = (AsciiLower(LastPart(name)) + '.').contains('.' + AsciiLower(extension) + '.');
  return has_it ? name : name + '.' + extension;
}

Result<Place> PlaceOf(const std::string& location, const std::string& folder, End end,
                      Definition& definition) {
  Place place = TRY(SplitAtName(location, folder));
  if (location == "-" || place.connection || IsUri(location)) return place;
  const bool leaves_home = location.starts_with('/') || location.starts_with("./") ||
                           location.starts_with("../") || StartsWithDrive(location);
  if (!definition.location.empty() && leaves_home) return place;

  Place home = TRY(SplitAtName(definition.location, folder));
  if (!definition.connection.empty()) {
    ARROW_RETURN_NOT_OK(At(definition.PlaceOf("connection"),
                           FindConnection(definition.connection, folder).Value(&home.connection)));
  }
  if (home.connection && home.connection->IsDatabase()) return Place{home.connection, location};
  if (!home.path.empty() && !IsUri(home.path)) {
    if (!StartsWithDrive(home.path)) std::ranges::replace(home.path, '\\', '/');
    const bool is_from_file = !definition.PlaceOf("location").starts_with("--");
    if (!home.connection && !StartsWithDrive(home.path) && is_from_file && definition.folder != folder)
      home.path = fs::absolute(fs::path(definition.folder) / home.path);
  }
  const std::string name = WithExtension(place.path, end, definition);
  if (!home.path.empty() && (name.empty() || name == ".")) {
    if (!home.path.ends_with('/')) home.path += '/';
  } else {
    home.path = Joined(home.path, name);
  }
  return home;
}

// A mistyped connection must not become a local file. A time of day, as in june-12:30.csv, is no connection.
Status CheckIsNoConnection(const std::string& path, const std::string& folder) {
  const auto named = NamedLocation::Of(path);
  if (!named) return Status::OK();
  const auto& [name, head, rest] = *named;
  if (head.contains('/') || !IsLetter(head[0]) || (IsDigit(head.back()) && IsDigit(rest[0])))
    return Status::OK();
  std::error_code error;
  if (name.find_first_of(". *?") != name.npos ||
      fs::exists(fs::path(folder) / path.substr(0, path.find('/')), error))
    return Status::OK();
  return Mistake("{}; a local file of that name is written ./{}",
                 FindConnection(name, folder).status().message(), Printable(path));
}

// The file of a bare name can have its extension in any letter case.
Result<std::string> AsSpelledInStore(const std::string& path, const std::string& extension) {
  const auto store = TRY(Locate(path)).store;
  if (!path.ends_with('.' + extension) || path.contains('*') || TRY(store->Has(path))) return path;
  const std::string_view name = LastPart(path);
  const std::string_view stem = name.substr(0, name.size() - extension.size());
  for (const ObjectInfo& file :
       store->List(ParentOf(store->Resolved(path)) + '/').ValueOr(std::vector<ObjectInfo>())) {
    if (LastPart(file.path).starts_with(stem) && AsciiLower(LastPart(file.path)) == AsciiLower(name))
      return Joined(ParentOf(path), LastPart(file.path));
  }
  return path;
}

Result<std::string> PathOf(Place place, const std::string& folder) {
  auto& [connection, path] = place;
  if (!connection) {
    if (IsUri(path)) return TRY(Locate(path)).path;
    if (std::error_code error; StartsWithDrive(path) && !fs::exists(fs::path(folder) / path, error))
      return WithoutWindowsSpelling(path, {});
    ARROW_RETURN_NOT_OK(CheckIsNoConnection(path, folder));
    return path.empty() || path == "-" ? path : (fs::path(folder) / path).string();
  }
  if (connection->type == "smtp")
    return Mistake("the connection {} is for mail, and holds no data", Quoted(connection->name));
  const bool has_drive = StartsWithDrive(path);
  path = WithoutWindowsSpelling(path, connection->drives);
  if (connection->type == "local") {
    const bool is_mapped = has_drive && std::ranges::any_of(connection->drives, [&](const auto& drive) {
                             return path.starts_with(drive.second);
                           });
    return is_mapped ? path : (fs::path(connection->path) / fs::path(path).relative_path()).string();
  }
  const std::string key = TRY(KeyOf(path));
  return TRY(RootOf(*connection)) + key + (!key.empty() && path.ends_with('/') ? "/" : "");
}

}  // namespace

Result<Endpoint> FindEndpoint(const std::string& location, const std::string& folder, End end,
                              Definition& definition) {
  if (auto database = DatabaseAt(location, folder)) return InDatabase(*std::move(database), end, definition);
  const Place place = TRY(PlaceOf(location, folder, end, definition));
  if (const auto& connection = place.connection; connection && connection->IsDatabase()) {
    if (definition.table.empty() && definition.query.empty() && definition.tables.empty() &&
        place.path != ".")
      definition.table = place.path;
    return InDatabase(*connection, end, definition);
  }
  std::string path = TRY(PathOf(place, folder));
  if (HasNameOfDatabase(path) && !remote::MountedAt(path) &&
      (definition.format.empty() || !definition.table.empty()))
    return InDatabase({.type = "sqlite", .path = path}, end, definition);
  for (const std::string_view key : {"table", "query", "tables"}) {
    if (definition.PlaceOf(key).starts_with("--") && (key == "query" || definition.extension.empty())) {
      return Mistake("{}: {} is a key of a database, and {} is a file; write sqlite://FILE for SQLite",
                     definition.PlaceOf(key), key, Printable(WithoutSecrets(path)));
    }
  }
  if (end == End::kTarget && place.connection && !definition.places.contains("datetime_as"))
    definition.datetime_as = place.connection->datetime_as.value_or(definition.datetime_as);
  if (end == End::kSource && !definition.extension.empty())
    path = TRY(AsSpelledInStore(path, definition.extension));
  AnchorKeyFiles(folder, definition.openpgp);
  return Endpoint{.name = std::move(path)};
}

Result<std::string> FindFile(const std::string& location, const std::string& folder) {
  const Place place = TRY(SplitAtName(location, folder));
  if (place.connection && place.connection->IsDatabase())
    return Mistake("{} is a database, and a file is needed", Quoted(place.connection->name));
  return PathOf(place, folder);
}

Result<std::string> RootOf(const Connection& connection) {
  if (!connection.IsRemoteStore()) return connection.path;
  ARROW_RETURN_NOT_OK(remote::Mount(connection.name + ':', connection));
  return connection.name + ":/";
}

Result<std::string> FolderInSameStore(const std::string& source, const std::string& stated,
                                      const std::string& folder) {
  const Location from = TRY(Locate(source));
  const Place place = TRY(SplitAtName(stated, folder));
  std::string path = TRY(PathOf(place, folder));
  if (!from.store->is_local() && !place.connection && !IsUri(stated)) {
    const std::string resolved = from.store->Resolved(source);
    const std::string root = remote::PrefixOf(source);
    const bool is_beside = IsUri(source) && !stated.starts_with('/') && resolved.size() > root.size() + 1;
    path = Joined(is_beside ? ParentOf(resolved) : root, TRY(KeyOf(stated)));
  }
  if (TRY(Locate(path)).store != from.store)
    return Mistake("{} is in another store than {}, and files are moved only within one", Printable(path),
                   Printable(source));
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

}  // namespace flatbed
