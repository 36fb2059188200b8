// HTTP and TLS, through cpp-httplib. Each connection has a thread.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "console/http/message.h"

namespace httplib {
class Server;
}

namespace flatbed::console {

struct ListenOptions {
  std::string host;
  int port = 0;  // 0 for any that is free
  std::string certificate;
  std::string key;
};

class Listener {
 public:
  static Result<Listener> Bind(const ListenOptions& options);

  int port() const { return port_; }
  // Returns after `stop`, once the requests in progress are answered.
  Status Serve(const std::function<Response(Request&)>& answer, const std::stop_token& stop);

 private:
  std::shared_ptr<httplib::Server> server_;
  int port_ = 0;
};

}  // namespace flatbed::console
