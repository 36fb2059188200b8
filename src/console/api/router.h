// Answers every request to the console: by a route of the API, or with the web app. Thread-safe.
#pragma once

#include <string_view>

#include "console/api/route.h"

namespace flatbed::console {

Response Answer(Console& console, Request& request);

// For a handler that has more to log than its route does.
Status Audit(const Call& call, std::string_view action);

}  // namespace flatbed::console
