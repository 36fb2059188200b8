// The parts of a running console. Each is thread-safe.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "console/api/throttle.h"
#include "console/catalogue/catalogue.h"
#include "console/catalogue/uploads.h"
#include "console/catalogue/vault.h"
#include "console/http/site.h"
#include "console/work/dispatcher.h"

namespace flatbed::console {

struct Console {
  const std::string& folder;
  const Site& site;
  const Vault& vault;
  Catalogue& catalogue;
  Dispatcher& dispatcher;
  Uploads uploads;
  std::function<void(std::string_view)> note;  // for whoever runs the server
  Throttle throttle;
};

}  // namespace flatbed::console
