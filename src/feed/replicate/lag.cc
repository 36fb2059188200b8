#include "feed/replicate/lag.h"

#include "base/formatted.h"
#include "base/limits.h"

namespace flatbed {

LagReading LagReading::Of(const Replication& limits, int64_t retained_bytes, std::optional<Duration> time) {
  LagReading lag{.retained_bytes = retained_bytes, .time = time};
  if (retained_bytes > limits.max_retained_wal) {
    lag.excess = Formatted("the slot holds back {} of log, and max_retained_wal is {}",
                           InMebibytes(retained_bytes), InMebibytes(limits.max_retained_wal));
  }
  if (limits.max_lag && time > limits.max_lag) {
    lag.excess += Formatted("{}the feed is {} behind, and max_lag is {}", lag.excess.empty() ? "" : "; ",
                            InSeconds(*time), InSeconds(*limits.max_lag));
  }
  lag.is_within_limits = lag.excess.empty() && (time || !limits.max_lag);
  return lag;
}

// Always one unit, since a failure whose words change is alerted anew.
std::string InMebibytes(int64_t bytes) { return Formatted("{:.1f} MiB", static_cast<double>(bytes) / kMiB); }

std::string InSeconds(Duration time) {
  return Formatted("{:.1f} s", std::chrono::duration<double>(time).count());
}

}  // namespace flatbed
