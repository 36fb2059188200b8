// `flatbed serve`: the console, with its catalogue, web app, clock and built-in agent (docs/console.md).
#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "console/http/site.h"

namespace flatbed::console {

struct ServeOptions {
  std::string data;  // left out, as in PrivateFolder
  SiteOptions site;
  std::chrono::seconds agent_timeout{30};
  std::string reset_password;  // the email of a user who is to get a link
  int threads = 1;
  // Once it listens. The link is empty unless there is no user yet, or one was asked for.
  std::function<void(const std::string& url, const std::string& link)> on_ready;
  std::function<void(std::string_view)> on_note;
};

Status Serve(const ServeOptions& options, const std::stop_token& stop);

}  // namespace flatbed::console
