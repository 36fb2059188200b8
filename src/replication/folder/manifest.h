// What a folder remembers, in its own subfolder. Replacing the manifest is what commits: the files that it
// lists as published are so from then on, even while they still have their temporary names. A stored format.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "definition/feed.h"
#include "stores/store.h"

namespace flatbed::replication::folder {

struct TableState {
  std::string progress;
  std::string last_file;  // its stem
  int64_t version = 0;    // of the table in that file
};

// A data file that waits for its command or its row in the reference file.
struct Delivery {
  std::string path;
  std::string id;
  std::string schema;
  std::string table;
  bool is_of_changes = false;
  bool has_metadata = false;
};

// The end of the rows of the reference file that are accounted for.
struct ReferenceMark {
  int64_t counter = 1;
  int64_t size = 0;
};

class Manifest {
 public:
  // A blank one if the folder has none.
  static Result<Manifest> Read(const Location& root);
  // Atomic, and durable when it returns.
  Status Save(const Location& root);
  // Moves the tables' states to a file of their own if they make the manifest large, so that an idle feed
  // does not write them again and again. It does nothing while they have changes that are not saved.
  Status SetTablesAside(const Location& root);

  // By TableName::Text.
  const std::map<std::string, TableState>& tables() const { return tables_; }
  TableState& Update(const std::string& table);

  std::optional<Identity> owner;
  std::string progress;
  std::vector<std::string> published;  // by the last commit, in order
  std::deque<Delivery> deliveries;
  ReferenceMark reference;

 private:
  std::map<std::string, TableState> tables_;
  std::set<std::string> recent_;  // the tables whose state is in the manifest itself
  bool has_tables_aside_ = false;
  bool has_unsaved_tables_ = false;
};

}  // namespace flatbed::replication::folder
