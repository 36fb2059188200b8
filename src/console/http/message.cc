#include "console/http/message.h"

#include <charconv>

#include "agent/json.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "base/uri.h"
#include "console/failure.h"

namespace flatbed::console {

std::string Request::Header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

Status Request::ReadBody(int64_t limit, const Receiver& receive) const {
  const auto too_large = [&] {
    const auto kibibytes = limit / 1024;
    return Failure(Http::kTooLarge, Formatted("The request passes the limit of {} {}.",
                                              kibibytes < 1024 ? kibibytes : kibibytes / 1024,
                                              kibibytes < 1024 ? "KiB" : "MiB"));
  };
  const std::string stated = Header("content-length");
  int64_t size = 0;
  std::from_chars(stated.data(), stated.data() + stated.size(), size);
  if (size > limit) return too_large();
  size = 0;
  const auto counted = [&](std::string_view piece) {
    return (size += std::ssize(piece)) > limit ? too_large() : receive(piece);
  };
  return read ? read(counted) : Status::OK();
}

Response Response::OfFailure(const Status& status) {
  return {.status = HttpStatusOf(status), .body = JsonLine({{"message", status.message()}})};
}

void Response::Attach(std::string_view name) {
  type = "application/octet-stream";
  headers["Content-Disposition"] = "attachment; filename*=UTF-8''" + PercentEncoded(name);
}

}  // namespace flatbed::console
