// What a location means: a database, or a path in a store (docs/connections.md).
#pragma once

#include <optional>
#include <string>

#include "definition/connection.h"

namespace flatbed {

// A source or a target.
struct Endpoint {
  std::string name;  // a path for Locate, without secrets; for a database, what to call it
  std::optional<Connection> database;
};

enum class End : uint8_t { kSource, kTarget };

// `location` is a path, a URL or NAME:REST. It is relative to the definition's `connection` and `location`,
// or else to `folder`. In a named database it is the table. The definition gets what follows from the place:
// the format of a database, the connection's `datetime_as`, and full paths for its keys.
Result<Endpoint> FindEndpoint(const std::string& location, const std::string& folder, End end,
                              Definition& definition);

// For a file that has no definition, such as a report. An empty location stays empty.
Result<std::string> FindFile(const std::string& location, const std::string& folder);

// Of a store's connection: the path of its folder.
Result<std::string> RootOf(const Connection& connection);

// Where a feed puts the files of the folder `source` away. In a remote store, a relative `stated` starts at
// the connection's folder, or beside `source` if that is a URI. Locally it starts at `folder`.
Result<std::string> FolderInSameStore(const std::string& source, const std::string& stated,
                                      const std::string& folder);

}  // namespace flatbed
