// `serve` and `agent`. Each stays until a signal.
#pragma once

#include <string>

#include "agent/remote_link.h"
#include "cli/commands.h"
#include "console/serve.h"

namespace flatbed {

ExitStatus ServeConsole(console::ServeOptions options);
ExitStatus ServeAsAgent(agent::RemoteConsole console, const std::string& data);

}  // namespace flatbed
