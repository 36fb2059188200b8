// One run of a feed: it loads what is waiting now. Front ends call this, or follow.h.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "definition/feed.h"
#include "engine/report.h"

namespace flatbed {

struct LagReading;

struct RunOptions {
  std::string state;  // the folder of all feeds' state; left out, .flatbed beside the feed
  bool overwrite = false;
  // The answer, should the target's receipts be those of a feed much like this one, or tell of rows that are
  // gone: to go on from them, or to start anew beside them.
  bool adopt = false;
  bool afresh = false;
  // For one held file, by its name in the ledger: a value of the on_ key that holds it.
  struct Answer {
    std::string file;
    std::string choice;
  } answer;
  std::string report;  // only so that it is not taken for a file to load
  int threads = 1;
  // No further load starts, and no wait goes on.
  std::stop_token stop;
  // Whether to wait for files to settle, or to leave them to a later run.
  bool waits = true;
  std::string whole_file;  // the path of one that need not settle
  // Whether a capture of a database's changes goes on until the stop.
  bool streams = false;
  // Called as each input ends, one at a time.
  std::function<void(const FileReport&)> on_input;
  std::function<void(std::string_view)> on_note;
  // As in Job, of each load. Loads of many tables call it at once.
  std::function<void(const std::string& source, int64_t read, std::optional<int64_t> size)> on_progress;
  // Of a capture: as it starts and ends, and every few seconds of a stream.
  std::function<void(const LagReading&)> on_lag;
  // Once a stream has committed changes, or is level with its source.
  std::function<void()> on_sound;
};

struct RunReport {
  std::string id;
  // Each file or table that was loaded, refused or held, and last, whatever ended the run early.
  std::vector<FileReport> inputs;
  int64_t unready_files = 0;  // which a later run will find ready

  Verdict verdict() const;
};

// Whether its counts are of replicated changes, rather than of rows.
bool IsOfChanges(const FileReport& input);

// The feed's own folder within the state folder, which it creates for its owner alone.
Result<std::string> StateFolderOf(const Feed& feed, const std::string& state);

RunReport RunFeed(const Feed& feed, const RunOptions& options);

}  // namespace flatbed
