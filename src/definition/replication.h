// The keys of a feed whose mode is `replicate` (docs/replication.md). Plain data, free to copy.
// replication_options.cc declares the key behind each member. Paths are as they were written.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "definition/feed.h"

namespace flatbed {

// Enumerators stand in the order of their option's choices.
enum class OnRewrite : uint8_t { kReload, kIgnore };
enum class RangeBound : uint8_t { kUpper, kLower };
enum class ChangeStyle : uint8_t { kStore, kApply };
enum class MaskOrder : uint8_t { kBytes, kNumber };

// N boundaries make N + 1 segments.
struct SegmentRanges {
  std::string column;
  std::vector<std::string> boundaries;
};

struct Replication {
  std::string slot;
  int64_t segments = 0;                                 // 0 if it is left out
  std::map<std::string, SegmentRanges> segment_ranges;  // by table, as it was written
  RangeBound range_includes = RangeBound::kUpper;
  OnRewrite on_rewrite = OnRewrite::kReload;
  int64_t max_retained_wal = int64_t{1} << 30;
  std::optional<Duration> max_lag;

  std::string change_suffix = "__ct";
  std::string header_prefix = "header__";
  MaskOrder mask_order = MaskOrder::kBytes;

  ChangeStyle changes = ChangeStyle::kStore;

  std::string layout;
  std::vector<std::string> change_columns;
  std::optional<Duration> settle;  // the feed's
};

// From Feed::replication.
Result<Replication> ReplicationOf(const Feed& feed);

}  // namespace flatbed
