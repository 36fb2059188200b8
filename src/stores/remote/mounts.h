// The remote stores of this process, by the start of their paths: `lake:` or `s3://bucket`. So a path is all
// that the layers above need to pass around, and it holds no secret. Thread-safe.
#pragma once

#include <memory>
#include <string>

#include "definition/connection.h"
#include "stores/store.h"

namespace flatbed::remote {

// It makes no request. A store that is mounted with the same keys stays, with its open connections.
Status Mount(const std::string& prefix, const Connection& connection);
// Null, or empty, for a path in none of them.
std::shared_ptr<Store> MountedAt(const std::string& path);
std::string PrefixOf(const std::string& path);

}  // namespace flatbed::remote
