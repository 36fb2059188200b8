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
enum class OnTruncate : uint8_t { kRow, kStop, kIgnore };
enum class LoadCounter : uint8_t { kHex, kDecimal };
enum class QuoteValues : uint8_t { kNeeded, kStrings, kAll };
enum class SecondFractions : uint8_t { kTrimmed, kPadded };
enum class AfterCommand : uint8_t { kLeave, kArchive, kDelete };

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
  std::vector<std::string> header_columns;  // empty for all
  bool before_images = false;
  OnTruncate on_truncate = OnTruncate::kRow;
  int64_t change_file_size = 32'000'000;
  Duration change_file_age = std::chrono::minutes(1);
  std::optional<Duration> change_file_idle;
  bool header_types = false;
  bool metadata_files = true;
  LoadCounter load_counter = LoadCounter::kHex;
  int64_t load_counter_digits = 8;
  std::string file_name_timezone = "UTC";
  QuoteValues quote_values = QuoteValues::kNeeded;
  std::vector<std::string> boolean_words{"true", "false"};
  SecondFractions second_fractions = SecondFractions::kTrimmed;
  bool reference_file = false;
  std::string reference_folder;
  std::string reference_name;
  std::vector<std::string> post_command;
  std::string post_command_folder;
  Duration post_command_timeout = std::chrono::hours(1);
  AfterCommand after_command = AfterCommand::kLeave;
  std::string archive_folder;

  std::string layout;
  std::vector<std::string> change_columns;
  std::optional<Duration> settle;  // the feed's
};

// From Feed::replication.
Result<Replication> ReplicationOf(const Feed& feed);

}  // namespace flatbed
