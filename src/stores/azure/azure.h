// Azure Blob Storage and ADLS Gen2, both through the Blob API. A file's blocks are staged unseen and
// committed once. Those that are never committed, Azure discards within a week.
#pragma once

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

Result<std::shared_ptr<Driver>> OpenAzure(const Connection& connection);

}  // namespace flatbed::remote
