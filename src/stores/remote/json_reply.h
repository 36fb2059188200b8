// The JSON in a server's reply, which may be anything.
#pragma once

#include <nlohmann/json.hpp>

#include "stores/remote/http.h"

namespace flatbed::remote {

using Json = nlohmann::json;

// What `read` makes of it, unless it is not as that expects.
template <typename Read>
std::invoke_result_t<Read, const Json&> ReadJson(const HttpReply& reply, const Read& read) {
  try {
    return read(Json::parse(reply.body));
  } catch (const Json::exception&) {
    return Status::IOError("the server's reply is not one of this kind of store; is the address right?");
  }
}

// Empty if there is no text at `pointer`.
inline std::string TextIn(const HttpReply& reply, const char* pointer) {
  const auto read = [&](const Json& json) -> Result<std::string> {
    return json.at(Json::json_pointer(pointer)).get<std::string>();
  };
  return ReadJson(reply, read).ValueOr("");
}

}  // namespace flatbed::remote
