#include "stores/remote/background.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace flatbed::remote {
namespace {

// It starts threads as they are needed, and never ends. Arrow's pool crashes if the process exits just as a
// task does.
class Pool {
 public:
  void Add(std::move_only_function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (tasks_.size() >= idle_ && threads_ < kMostThreads) {
      std::thread(&Pool::Work, this).detach();
      ++threads_;
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    has_tasks_.notify_one();
  }

 private:
  static constexpr size_t kMostThreads = 96;

  void Work() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      has_tasks_.wait(lock, [&] { return !tasks_.empty(); });
      auto task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_tasks_;
  std::deque<std::move_only_function<void()>> tasks_;
  size_t threads_ = 0;
  size_t idle_ = 0;
};

}  // namespace

void RunInBackground(std::move_only_function<void()> task) {
  static auto& pool = *new Pool;
  pool.Add(std::move(task));
}

Status ForAll(size_t count, const std::function<Status(size_t)>& task) {
  constexpr size_t kAtOnce = 32;
  std::deque<Errand<Status>> running;
  for (size_t next = 0; next < count || !running.empty(); running.pop_front()) {
    for (; next < count && running.size() < kAtOnce; ++next)
      running.emplace_back(std::bind_front(std::cref(task), next));
    ARROW_RETURN_NOT_OK(running.front().Await());
  }
  return Status::OK();
}

}  // namespace flatbed::remote
