// The link of an agent that runs apart from its console: HTTPS, or HTTP on the same machine.
#pragma once

#include <memory>
#include <string>

#include "agent/link.h"

namespace flatbed::agent {

struct RemoteConsole {
  std::string url;
  std::string ca_file;
  std::string enrolment_token;  // needed once; the key that it buys is kept in the data folder
};

// A console that no longer knows the agent is a mistake, here and in each of the link's calls.
Result<std::unique_ptr<Link>> LinkTo(const RemoteConsole& console, const std::string& data_folder);

}  // namespace flatbed::agent
