// A Store on any Driver (docs/stores.md).
#pragma once

#include <memory>
#include <string>

#include "definition/connection.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

// Its paths start with `prefix`, which stands for the connection's folder.
std::shared_ptr<Store> OpenRemoteStore(std::string prefix, const Connection& connection,
                                       std::shared_ptr<Driver> driver);

}  // namespace flatbed::remote
