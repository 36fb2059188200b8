// How far one table's files have been applied: the text that a replica keeps for it. It does not grow with
// the number of files.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "replication/layout/data_file.h"
#include "replication/layout/folder_listing.h"

namespace flatbed::replication::layout {

// Stands for a set of files. A reload uses the names of load files again, so their size and time count too.
struct Tally {
  int64_t count = 0;
  uint64_t hash = 0;

  void Add(const DataFile& file, const FileFacts& facts);
  bool operator==(const Tally&) const = default;
};

struct Bookmark {
  std::string folder;
  bool starts_over = false;  // the rest is then only history, and the table's rows are to be replaced
  bool has_metadata = false;

  std::map<int64_t, int64_t> load_counters;  // the last of each segment
  std::string last_load;
  std::string last_change;
  int64_t last_change_size = 0;
  int64_t load_count = 0;
  int64_t change_count = 0;

  // The applied files that were still in the folder, and when the newest had come there.
  Tally loads;
  Tally changes;
  int64_t last_arrival = 0;

  // Nothing if it is not one that this version can read.
  static std::optional<Bookmark> Parse(const std::string& text);
  std::string Text() const;

  // Whether a file of that name has had its turn.
  bool IsPast(const DataFile& file) const;
  void Pass(const DataFile& file, const FileFacts& facts);
  const std::string& last_file() const { return last_change.empty() ? last_load : last_change; }

  bool operator==(const Bookmark&) const = default;
};

}  // namespace flatbed::replication::layout
