// With what a feed logs in to its source, from the connection's keys and its URL.
#pragma once

#include <string>
#include <vector>

#include "replication/task.h"

namespace flatbed::replication::folder {

struct SourceLogin {
  static SourceLogin Of(const Task& task);

  std::string user;  // empty if it is left to the environment
  std::vector<std::string> passwords;
};

}  // namespace flatbed::replication::folder
