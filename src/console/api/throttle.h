// Slows down the guessing of passwords. Thread-safe.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

#include "base/status.h"

namespace flatbed::console {

class Throttle {
 public:
  // Counts the attempt as a failure beforehand, so that many at once gain nothing. Fails while there have
  // been too many for the account from that address, for the account, or from the address.
  Status Attempt(const std::string& account, const std::string& address);
  void Succeeded(const std::string& account, const std::string& address);

 private:
  struct Failures {
    int count = 0;
    std::chrono::steady_clock::time_point first;
  };

  std::mutex mutex_;
  std::map<std::string, Failures> failures_;
};

}  // namespace flatbed::console
