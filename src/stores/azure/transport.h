// Carries the Azure SDK's requests, so that they have the timeouts, retries and trust of the other stores.
#pragma once

#include <azure/core/http/transport.hpp>

#include "stores/remote/http.h"

namespace flatbed::remote {

class AzureTransport final : public Azure::Core::Http::HttpTransport {
 public:
  explicit AzureTransport(const Connection& connection) : http_(connection) {}

  // The context in which to call the SDK, so that a request's or a reply's bytes need no copy.
  struct Bytes {
    std::string_view body;
    std::span<char> into;  // the reply then seems empty
  };
  static Azure::Core::Context With(Bytes bytes);

  const HttpClient& http() const { return http_; }
  std::unique_ptr<Azure::Core::Http::RawResponse> Send(Azure::Core::Http::Request& request,
                                                       const Azure::Core::Context& context) override;

 private:
  HttpClient http_;
};

}  // namespace flatbed::remote
