// Failures that have an HTTP status of their own. Any other mistake is a 422, and all else a 500.
#pragma once

#include <cstdint>
#include <string>

#include "base/status.h"

namespace flatbed::console {

enum class Http : uint16_t {
  kMalformed = 400,
  kUnknownCaller = 401,
  kForbidden = 403,
  kNotFound = 404,
  kConflict = 409,
  kTooLarge = 413,
  kMisdirected = 421,
  kTooOften = 429,
  kUnavailable = 503,
};

Status Failure(Http status, std::string message);
// Likewise for what the caller may not see.
Status NotFound();
int HttpStatusOf(const Status& status);

}  // namespace flatbed::console
