// HTTP for the drivers, on connections that stay open. Certificates are checked, no redirect is followed, and
// a request is tried again where that is safe, after the pause that the server asks for. Thread-safe.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "definition/connection.h"
#include "stores/local/temporary_file.h"

namespace flatbed::remote {

struct HttpReply {
  int status = 0;
  std::map<std::string, std::string> headers;  // by names in lower case
  std::string body;
  size_t received = 0;  // into the request's `into`
  bool was_repeated = false;

  bool ok() const { return status / 100 == 2; }
  std::string Header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
  // In microseconds since 1970.
  int64_t LastModified() const;
};

struct HttpLogin {
  std::string user;
  std::string password;
  std::string aws_scope;  // if those two sign the request, and are not sent
  bool kerberos = false;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;
  std::string_view body;
  const TemporaryFile* spooled_body = nullptr;  // in its place
  std::span<char> into;                         // which a good reply's body must fill
  HttpLogin login;
  // Otherwise it is tried again only when the server has surely not acted on it.
  bool is_repeatable = true;
  // For passing failures that the status alone does not show.
  std::function<bool(const HttpReply&)> is_passing;

  // Sets `into` and asks for that range.
  void AskForRange(int64_t offset, std::span<char> bytes);
};

class HttpClient {
 public:
  explicit HttpClient(Connection connection) : connection_(std::move(connection)) {}

  // Any reply is a success here.
  Result<HttpReply> Send(const HttpRequest& request);
  // For a reply that is none. `reason` is the server's, from which the connection's secrets are taken out.
  Status FailureOf(const HttpReply& reply, std::string reason, bool is_denial) const;

 private:
  class Transfer;

  std::shared_ptr<void> TakeHandle();

  Connection connection_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> idle_;
};

}  // namespace flatbed::remote
