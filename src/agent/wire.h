// The socket between an agent and one of its workers, which carries a JSON object on each line.
#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>

#include "agent/json.h"
#include "stores/local/descriptor.h"

namespace flatbed::agent {

// The worker's end.
inline constexpr int kWireDescriptor = 3;

class Wire {
 public:
  // It takes the descriptor over.
  explicit Wire(int socket);

  // Thread-safe. What a dead peer misses is lost.
  void Send(const JsonValue& message);
  // Nothing once the peer has hung up. One thread receives.
  std::optional<JsonValue> Receive();
  void HangUp();

 private:
  Descriptor socket_;
  std::unique_ptr<FILE, int (*)(FILE*)> lines_;
  std::mutex mutex_;
};

}  // namespace flatbed::agent
