// Whether an SSH server is the one that the connection means: by its `host_key`, or else by known_hosts.
#pragma once

#include <string>
#include <string_view>

#include "definition/connection.h"

namespace flatbed::remote {

// `key` is as the server sends it. The failure gives its fingerprint.
Status CheckHostKey(const Connection& connection, const std::string& host, int port, std::string_view key);
// The server is known by another key, which may be one of another kind that it also has.
inline bool IsOtherKey(const Status& status) { return status.IsTypeError(); }

}  // namespace flatbed::remote
