// Trying a connection of any type. Nothing here shows a secret.
#pragma once

#include <string>

#include "definition/connection.h"

namespace flatbed {

// Connects and logs in, and changes nothing.
Status Reach(const Connection& connection);
// Printable.
std::string ShownAddressOf(const Connection& connection);

}  // namespace flatbed
