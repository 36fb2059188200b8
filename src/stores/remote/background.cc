#include "stores/remote/background.h"

#include <arrow/util/thread_pool.h>

#include <deque>

namespace flatbed::remote {

void RunInBackground(std::move_only_function<void()> task) {
  constexpr int kMostThreads = 96;
  // It starts threads only as they are needed.
  static const auto kPool = arrow::internal::ThreadPool::Make(kMostThreads).ValueOrDie();
  kPool->Spawn(std::move(task)).Warn();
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
