// An agent's way to its console (docs/console-agents.md). The agent starts every exchange. Thread-safe.
#pragma once

#include <cstdint>
#include <string>

#include "agent/json.h"

namespace flatbed::agent {

class Link {
 public:
  virtual ~Link() = default;

  // `hello` tells of the agent and the tasks that it has. The answer has new `tasks` and the ids of those to
  // `stop`. It comes once there are any, or after a few seconds.
  virtual Result<JsonValue> Poll(const JsonValue& hello) = 0;
  // Idempotent, and durable when it returns.
  virtual Status Report(const JsonValue& events) = 0;
  // Makes a file at `path` of what a user has uploaded.
  virtual Status Fetch(int64_t upload, const std::string& path) = 0;
};

}  // namespace flatbed::agent
