// HDFS, through WebHDFS or through Hadoop's own client, libhdfs, which Arrow loads.
#pragma once

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

Result<std::shared_ptr<Driver>> OpenWebHdfs(const Connection& connection);
Result<std::shared_ptr<Driver>> OpenNativeHdfs(const Connection& connection);

}  // namespace flatbed::remote
