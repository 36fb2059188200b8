// The open change files of all tables. It bounds the memory that they take together, and knows when they are
// due.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "replication/folder/change_run.h"
#include "replication/replica.h"

namespace flatbed::replication::folder {

class ChangeFiles {
 public:
  ChangeFiles(Output& output, HeaderColumns header, const Manifest& manifest)
      : output_(output), header_(header), manifest_(manifest) {}

  // Whether the table's changes could be written.
  Status Check(const Table& table) const { return header_.Before(table).status(); }

  Status Add(const Changes& changes);
  std::optional<Replica::Clock::time_point> DueAt() const;
  // Hands all files to the output.
  Status Finish();

 private:
  Status AddToRun(const Changes& changes);
  Status Account(ChangeRun& run, auto step);
  Status FreeMemory();

  Output& output_;
  HeaderColumns header_;
  const Manifest& manifest_;
  std::map<std::string, ChangeRun> runs_;  // by table
  size_t held_bytes_ = 0;
  size_t footer_bytes_ = 0;

  std::optional<Replica::Clock::time_point> first_added_at_;
  Replica::Clock::time_point last_added_at_;
  bool is_any_full_ = false;
};

}  // namespace flatbed::replication::folder
