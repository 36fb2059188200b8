// A Databricks workspace: DBFS, and the volumes of Unity Catalog, which have an API of their own.
#pragma once

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

inline constexpr std::string_view kVolumes = "Volumes";
inline bool IsInVolumes(std::string_view key) { return key.substr(0, key.find('/')) == kVolumes; }

Result<std::shared_ptr<Driver>> OpenDbfs(const Connection& connection);
Result<std::shared_ptr<Driver>> OpenVolumes(const Connection& connection);

}  // namespace flatbed::remote
