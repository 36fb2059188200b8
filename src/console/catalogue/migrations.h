// The catalogue's tables. Its version is SQLite's user_version: the number of migrations that it has had.
#pragma once

#include "console/catalogue/catalogue.h"

namespace flatbed::console {

// Each migration is whole or absent. A catalogue of a later release is a mistake, and is left as it is.
Status Migrate(Db& db);

}  // namespace flatbed::console
