// Lets as many threads work at once as there are processors, in the order in which they come. Left to the
// kernel, or to a semaphore, some would be put off again and again. Thread-safe.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

namespace flatbed::console {

class Turns {
  struct Pass {
    void operator()(Turns* turns) const {
      const std::scoped_lock lock(turns->mutex_);
      turns->WakeFirst(++turns->free_);
    }
  };

 public:
  // The turn lasts as long as the result.
  std::unique_ptr<Turns, Pass> Await() {
    std::unique_lock lock(mutex_);
    std::condition_variable called;
    waiting_.push_back(&called);
    called.wait(lock, [&] { return free_ > 0 && waiting_.front() == &called; });
    waiting_.pop_front();
    WakeFirst(--free_);
    return std::unique_ptr<Turns, Pass>(this);
  }

 private:
  void WakeFirst(unsigned free) {
    if (free > 0 && !waiting_.empty()) waiting_.front()->notify_one();
  }

  std::mutex mutex_;
  std::deque<std::condition_variable*> waiting_;
  unsigned free_ = std::max(2U, std::thread::hardware_concurrency());
};

}  // namespace flatbed::console
