// How far a capture is behind its database, held against the feed's limits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "definition/replication.h"

namespace flatbed {

struct LagReading {
  static LagReading Of(const Replication& limits, int64_t retained_bytes, std::optional<Duration> time);

  int64_t retained_bytes = 0;
  std::optional<Duration> time;  // nothing while the target, which has the position, cannot be reached
  std::string excess;            // for people: the limits that are passed; empty if none is
  bool is_within_limits = false;
};

// For people.
std::string InMebibytes(int64_t bytes);
std::string InSeconds(Duration time);

}  // namespace flatbed
