// The pauses between the tries of one request.
#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "definition/connection.h"

namespace flatbed::remote {

class Backoff {
 public:
  static constexpr std::chrono::milliseconds kFirstPause{200};
  static constexpr std::chrono::milliseconds kLongestPause{20'000};

  explicit Backoff(const Connection& connection) : tries_left_(connection.retries) {}

  // False at once if no try is left, or if the server asks for more time than a run should hang.
  bool Wait(std::chrono::milliseconds asked = {}) {
    if (tries_left_-- <= 0 || asked > std::chrono::minutes(5)) return false;
    // At random, so that requests that failed together do not come back together.
    std::this_thread::sleep_for(std::max(asked, pause_ / 2 + pause_ * (std::random_device()() % 50) / 100));
    pause_ = std::min(2 * pause_, kLongestPause);
    return true;
  }

 private:
  int64_t tries_left_;
  std::chrono::milliseconds pause_ = kFirstPause;
};

}  // namespace flatbed::remote
