// S3 and servers that speak its API. A large file is a multipart upload, beside which a hidden note names it
// for whoever has to abort it.
#pragma once

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

Result<std::shared_ptr<Driver>> OpenS3(const Connection& connection);

}  // namespace flatbed::remote
