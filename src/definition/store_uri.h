// A location such as s3://bucket/key, which needs no named connection. Its credentials come from the
// environment variables that the service's own tools read. Its path is taken as it is: it has no query, and
// is not percent-decoded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "definition/connection.h"

namespace flatbed {

struct UrlParts {
  std::string scheme;  // in lower case
  std::string user;
  std::string password;
  std::string server;  // with any port
  std::string path;    // empty, or from its slash on

  static std::optional<UrlParts> Of(std::string_view url);
  std::string host() const;
  // 0 if there is none, and -1 if it is no number.
  int port() const;
};

struct StoreUri {
  Connection connection;
  std::string prefix;  // all before the path, without secrets
  std::string path;
};

bool IsUri(std::string_view location);
Result<StoreUri> ParseStoreUri(std::string_view location);

// A path within a remote store, with no empty parts, `.` or `..`, and no slash at either end. One that leads
// out of the store's root is a mistake.
Result<std::string> KeyOf(std::string_view path);

}  // namespace flatbed
