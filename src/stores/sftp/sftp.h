// SFTP, over a few SSH sessions at once. A key that starts with ~ is relative to the login folder.
#pragma once

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

Result<std::shared_ptr<Driver>> OpenSftp(const Connection& connection);

}  // namespace flatbed::remote
