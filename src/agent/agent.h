// An agent: it asks its console for tasks, has a worker process do each, and reports their events. While the
// console is away, work goes on and events wait.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "agent/link.h"

namespace flatbed::agent {

struct AgentOptions {
  std::string data_folder;
  std::string private_folder;  // which holds that, or is it; no task may touch it
  int threads = 1;
  std::function<void(std::string_view)> on_note;
};

// Until `stop`, or until the console disowns the agent, which is a mistake. Tasks in progress are abandoned,
// and the console has their runs recovered.
Status RunAgent(Link& link, const AgentOptions& options, const std::stop_token& stop);

}  // namespace flatbed::agent
