// One branch, tag or commit of a git repository, to read. A remote repository is fetched into
// $XDG_CACHE_HOME/flatbed/git. A file's version is its blob's id, and its time that of the commit.
#pragma once

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

Result<std::shared_ptr<Driver>> OpenGit(const Connection& connection);

}  // namespace flatbed::remote
