// One run of a feed whose mode is `replicate`, as its source and its replica need it. It outlives both.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

#include "definition/replication.h"
#include "engine/job.h"

namespace flatbed::replication {

// How far a feed is behind its database.
struct Lag {
  int64_t unread_bytes = 0;    // of the log
  int64_t retained_bytes = 0;  // which the server cannot remove because of the slot
  Duration time{};             // since the feed was last level with the database
};

struct Task {
  Identity owner;  // with full paths
  Replication settings;
  Job job;             // the two ends, located, with their definitions; and the threads
  std::string folder;  // of the feed's file, to which the settings' paths are relative

  // As in RunOptions.
  bool overwrite = false;
  bool adopt = false;
  bool afresh = false;
  std::stop_token stop;

  // Whether a source that streams goes on until the stop, rather than to the position that it finds.
  bool follows = false;

  // Of rows once they are committed, and of an input that is refused or held.
  std::function<void(FileReport)> tell = [](const FileReport&) {};
  std::function<void(const std::string&)> note = [](const std::string&) {};
  // At the start of a stream, and every few seconds while it is followed.
  std::function<void(const Lag&)> on_lag = [](const Lag&) {};
};

}  // namespace flatbed::replication
