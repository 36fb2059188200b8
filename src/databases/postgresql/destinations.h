// Holds a confined process (definition/confinement.h) to its hosts and folders, wherever libpq would go.
#pragma once

#include "definition/connection.h"

namespace flatbed::postgresql {

// libpq can parse its URL.
Status CheckMayConnect(const Connection& connection);

}  // namespace flatbed::postgresql
