// Requests to the REST API of a Databricks workspace. Thread-safe.
#pragma once

#include <semaphore>

#include "stores/remote/driver.h"
#include "stores/remote/json_reply.h"

namespace flatbed::remote {

class Workspace {
 public:
  explicit Workspace(const Connection& connection)
      : url_(connection.url), token_(connection.token), http_(connection) {}

  // `request.url` is what follows /api/2.0/. A reply that is no success becomes a failure.
  Result<HttpReply> Send(HttpRequest request) {
    request.url = Joined(url_, "api/2.0/" + request.url);
    request.headers.push_back("Authorization: Bearer " + token_);
    turns_.acquire();
    Result<HttpReply> reply = http_.Send(request);
    turns_.release();
    if (!reply.ok() || reply->ok()) return reply;
    const std::string code = TextIn(*reply, "/error_code");
    if (reply->status == 404 &&
        (reply->body.empty() || code == "RESOURCE_DOES_NOT_EXIST" || code == "NOT_FOUND"))
      return NotFound();
    if (code.ends_with("ALREADY_EXISTS"))
      return reply->was_repeated ? Status::IOError("it exists, perhaps from a try that was cut off")
                                 : Conflict();
    return http_.FailureOf(*reply, TextIn(*reply, "/message"), reply->status == 401 || reply->status == 403);
  }

 private:
  std::string url_;
  std::string token_;
  HttpClient http_;
  // A workspace allows few requests a second.
  std::counting_semaphore<> turns_{8};
};

}  // namespace flatbed::remote
