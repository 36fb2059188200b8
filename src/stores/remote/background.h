// Requests that are made while the engine works. Their threads mostly wait for servers, and take tasks in the
// order given, so a task may wait for an earlier one.
#pragma once

#include <functional>
#include <future>

#include "base/status.h"

namespace flatbed::remote {

void RunInBackground(std::move_only_function<void()> task);

template <typename Task>
auto InBackground(Task task) {
  std::packaged_task<std::invoke_result_t<Task>()> packaged(std::move(task));
  auto outcome = packaged.get_future().share();
  RunInBackground(std::move(packaged));
  return outcome;
}

inline bool HasEnded(const std::shared_future<Status>& task) {
  return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// A task that does not outlive its owner.
template <typename Outcome>
class Errand {
 public:
  explicit Errand(std::function<Outcome()> task) : outcome_(InBackground(std::move(task))) {}
  Errand(const Errand&) = delete;
  ~Errand() { outcome_.wait(); }

  const Outcome& Await() const { return outcome_.get(); }

 private:
  std::shared_future<Outcome> outcome_;
};

// Many at once. After a failure, which it returns, no more are begun.
Status ForAll(size_t count, const std::function<Status(size_t)>& task);

}  // namespace flatbed::remote
