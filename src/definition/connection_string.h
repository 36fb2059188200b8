// Name=Value;Name=Value, as Loome and Azure write a connection. No part of it goes into a message.
#pragma once

#include <string_view>

#include "definition/connection.h"

namespace flatbed {

// A key that the connection states by itself stays as it is.
Status ApplyConnectionString(std::string_view text, Connection& connection);

}  // namespace flatbed
