// Where the console is reached, and the rules that follow for every request (docs/console-security.md).
#pragma once

#include <string>

#include "console/http/listener.h"

namespace flatbed::console {

struct SiteOptions {
  std::string listen = "127.0.0.1:8420";
  std::string url;  // as users type it
  std::string certificate;
  std::string key;
  std::string proxy;  // the address of one that ends TLS
};

class Site {
 public:
  // Beyond loopback without TLS or a proxy is a mistake.
  static Result<Site> Of(const SiteOptions& options);

  const ListenOptions& listen() const { return listen_; }
  void NoteBound(int port);
  // Without a final slash.
  const std::string& url() const { return url_; }
  bool is_secure() const { return url_.starts_with("https:"); }

  // Refuses what is for another host, or from another site. Behind a proxy it puts in the client's address.
  Status Admit(Request& request) const;
  // Adds the headers that tell a browser what to forbid.
  void Protect(Response& response) const;

 private:
  ListenOptions listen_;
  std::string url_;
  std::string proxy_;
};

}  // namespace flatbed::console
