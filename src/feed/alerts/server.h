// The far end of an alert, reached through libcurl. Certificates are always checked, redirects are never
// followed, and no message shows more of a URL than its scheme, host and port.
#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/status.h"
#include "definition/connection.h"

namespace flatbed {

// Whether the server was reached and turned down this one message, so that another may yet pass.
bool IsTurnedDown(const Status& status);

class Server {
 public:
  // Each failure is a mistake.
  static Result<Server> OfMail(const Connection& connection);
  static Result<Server> OfWebhook(const std::string& url);

  const std::string& address() const { return address_; }
  // Whether a mail server that offers no encryption is given up.
  bool demands_tls() const { return demands_tls_; }

  // Connects to a mail server and logs in, and sends nothing.
  Status Greet() const;
  // To all recipients or to none.
  Status Mail(const std::string& from, std::span<const std::string> to, std::string_view message,
              const std::stop_token& stop) const;
  Status Post(std::string_view json, const std::string& id, const std::stop_token& stop) const;

 private:
  class Transfer;

  static Result<Server> At(const std::string& url, std::string_view plain_scheme);

  std::string url_;  // without the login
  std::string host_;
  std::string address_;
  std::string user_;
  std::string password_;
  std::string ca_file_;
  bool demands_tls_ = false;
};

}  // namespace flatbed
