#include "stores/azure/transport.h"

namespace flatbed::remote {
namespace {

namespace http = Azure::Core::Http;

const Azure::Core::Context::Key kKeyOfBytes;  // NOLINT(bugprone-throwing-static-initialization)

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

Azure::Core::Context AzureTransport::With(Bytes bytes) {
  return Azure::Core::Context().WithValue(kKeyOfBytes, Bytes(bytes));
}

std::unique_ptr<http::RawResponse> AzureTransport::Send(http::Request& request,
                                                        const Azure::Core::Context& context) {
  HttpRequest own{.method = request.GetMethod().ToString(), .url = request.GetUrl().GetAbsoluteUrl()};
  Bytes bytes;
  std::vector<uint8_t> copy;
  // A request for a token can come first, in the same context.
  if (request.GetHeader("x-ms-version").HasValue() && context.TryGetValue(kKeyOfBytes, bytes)) {
    std::tie(own.body, own.into) = std::tie(bytes.body, bytes.into);
  } else {
    copy = request.GetBodyStream()->ReadToEnd(context);
    own.body = {reinterpret_cast<const char*>(copy.data()), copy.size()};
  }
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
