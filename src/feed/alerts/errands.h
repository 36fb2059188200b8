// Work that one thread hands to another, which does it in order. Thread-safe.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace flatbed {

class Errands {
 public:
  void Add(std::function<void()> errand) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(errand));
    has_grown_.notify_one();
  }

  // Does those that wait, once there are any or the time is up.
  void Do(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    has_grown_.wait_for(lock, patience, [&] { return !waiting_.empty(); });
    const auto taken = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& errand : taken) errand();
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_grown_;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace flatbed
