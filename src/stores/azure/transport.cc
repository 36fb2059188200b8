#include "stores/azure/transport.h"

namespace flatbed::remote {
namespace {

namespace http = Azure::Core::Http;

class HeldBody final : public Azure::Core::IO::BodyStream {
 public:
  explicit HeldBody(std::string bytes) : bytes_(std::move(bytes)) {}
  int64_t Length() const override { return std::ssize(bytes_); }

 private:
  size_t OnRead(uint8_t* into, size_t count, const Azure::Core::Context& /*context*/) override {
    count = bytes_.copy(reinterpret_cast<char*>(into), count, position_);
    position_ += count;
    return count;
  }

  std::string bytes_;
  size_t position_ = 0;
};

}  // namespace

std::unique_ptr<http::RawResponse> AzureTransport::Send(http::Request& request,
                                                        const Azure::Core::Context& context) {
  Azure::Core::IO::BodyStream& stream = *request.GetBodyStream();
  const auto body = std::make_unique_for_overwrite<char[]>(stream.Length());
  const size_t size = stream.ReadToCount(reinterpret_cast<uint8_t*>(body.get()), stream.Length(), context);
  HttpRequest own{.method = request.GetMethod().ToString(),
                  .url = request.GetUrl().GetAbsoluteUrl(),
                  .body = {body.get(), size}};
  for (const auto& [name, value] : request.GetHeaders())
    own.headers.push_back(value.empty() ? name + ';' : Formatted("{}: {}", name, value));
  Result<HttpReply> reply = http_.Send(own);
  if (!reply.ok()) throw http::TransportException(reply.status().message());
  auto response =
      std::make_unique<http::RawResponse>(1, 1, static_cast<http::HttpStatusCode>(reply->status), "");
  for (const auto& [name, value] : reply->headers) response->SetHeader(name, value);
  response->SetBodyStream(std::make_unique<HeldBody>(std::move(reply->body)));
  return response;
}

}  // namespace flatbed::remote
