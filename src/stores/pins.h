// Has a remote store fetch the next files of a list together, so that they do not pay its delay one by one.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "stores/store.h"

namespace flatbed {

class Pins {
 public:
  // Pins the file at `first`, which it returns, and some after it. Readers at several places may take turns.
  std::shared_ptr<Object> Reach(Store& store, size_t first, size_t count,
                                const std::function<ObjectInfo(size_t)>& file_at);

 private:
  std::map<size_t, std::shared_ptr<Object>> pinned_;
  std::deque<size_t> order_;
};

}  // namespace flatbed
