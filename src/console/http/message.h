// A request and its response, free of the library that carries them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/status.h"

namespace flatbed::console {

struct Request {
  using Receiver = std::function<Status(std::string_view)>;

  std::string Header(const std::string& name) const;
  // Once. A body of more than `limit` bytes is refused, before it is read if it states its size.
  Status ReadBody(int64_t limit, const Receiver& receive) const;

  std::string method;
  std::string path;
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // by names in lower case
  std::string address;                         // of the client
  std::function<Status(const Receiver&)> read;
};

struct Response {
  static Response OfFailure(const Status& status);
  // Has a browser save it, and never show it.
  void Attach(std::string_view name);

  int status = 200;
  std::string type = "application/json";
  std::string body;
  std::map<std::string, std::string> headers;
  // In place of `body`: one piece after another, and an empty one at the end.
  std::function<Result<std::string>()> next_piece;
};

}  // namespace flatbed::console
