// Files that users upload: samples, and files on their way to a feed. Each is named by its id. Thread-safe.
#pragma once

#include <cstdint>
#include <string>

#include "base/limits.h"
#include "console/catalogue/catalogue.h"
#include "console/http/message.h"

namespace flatbed::console {

inline constexpr int64_t kLargestUpload = int64_t{1024} * kMiB;
inline constexpr int64_t kUploadsOfProject = 10 * kLargestUpload;

class Uploads {
 public:
  explicit Uploads(std::string folder) : folder_(std::move(folder)) {}

  // `about` has its `project_id` and `name`, and the `agent_id` of one that may fetch it. The result has its
  // `id`, `name` and `size`.
  Result<JsonValue> Receive(Db& db, const JsonValue& about, const Request& request) const;
  std::string PathOf(int64_t id) const;
  Status Remove(Db& db, int64_t id) const;
  // Those of yesterday that are no definition's sample.
  Status RemoveUnused(Db& db) const;

 private:
  std::string folder_;
};

}  // namespace flatbed::console
