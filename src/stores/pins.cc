#include "stores/pins.h"

#include "base/limits.h"

namespace flatbed {

std::shared_ptr<Object> Pins::Reach(Store& store, size_t first, size_t count,
                                    const std::function<ObjectInfo(size_t)>& file_at) {
  constexpr size_t kMostAhead = 32;
  constexpr size_t kMostBytesAhead = 8 * kMiB;
  constexpr size_t kMostKept = 8 * kMostAhead;
  while (order_.size() > kMostKept) {
    pinned_.erase(order_.front());
    order_.pop_front();
  }
  size_t bytes = 0;
  for (size_t index = first; index < std::min(count, first + kMostAhead) && bytes < kMostBytesAhead;
       ++index) {
    const ObjectInfo file = file_at(index);
    bytes += file.size;
    if (pinned_.contains(index)) continue;
    pinned_[index] = store.Pin(file);
    order_.push_back(index);
  }
  return pinned_[first];
}

}  // namespace flatbed
