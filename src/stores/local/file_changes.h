// Many moves and removals below one local folder, made durable together.
#pragma once

#include <string>

#include "stores/store.h"

namespace flatbed {

// As Store::ChangeFiles. A file that is replaced keeps its permissions.
Status ChangeLocalFiles(const std::string& folder, const FileChanges& changes);

}  // namespace flatbed
