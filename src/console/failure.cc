#include "console/failure.h"

#include <utility>

namespace flatbed::console {
namespace {

struct HttpDetail final : arrow::StatusDetail {
  static constexpr const char* kType = "flatbed::console::HttpDetail";

  explicit HttpDetail(Http of) : status(of) {}
  const char* type_id() const override { return kType; }
  std::string ToString() const override { return std::to_string(std::to_underlying(status)); }

  Http status;
};

}  // namespace

Status Failure(Http status, std::string message) {
  return {arrow::StatusCode::Invalid, std::move(message), std::make_shared<HttpDetail>(status)};
}

Status NotFound() { return Failure(Http::kNotFound, "There is no such thing, or it is not open to you."); }

int HttpStatusOf(const Status& status) {
  if (status.detail() && std::string_view(status.detail()->type_id()) == HttpDetail::kType)
    return std::to_underlying(static_cast<const HttpDetail&>(*status.detail()).status);
  return IsMistake(status) ? 422 : 500;
}

}  // namespace flatbed::console
