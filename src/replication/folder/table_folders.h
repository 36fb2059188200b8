// The folders of a target's tables: whose each is, and what it held before this run.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "replication/folder/output.h"

namespace flatbed::replication::folder {

class TableFolders {
 public:
  TableFolders(const Task& task, Output& output, const Manifest& manifest)
      : task_(task), output_(output), manifest_(manifest) {}

  // Once for each table, it removes what a dead run left, and has new files sort after the old. A folder that
  // is another table's too is a mistake, as are files that no progress accounts for, unless they may be
  // overwritten.
  Status Claim(const TableName& table);
  // Only the check for a shared folder, which changes nothing.
  Status Reserve(const TableName& table);
  // Removes the files that no progress accounts for, once a load is ready to take their place.
  Status RemoveStrays(const std::string& table);

 private:
  std::set<std::string> FoldersOf(const TableName& table) const;

  const Task& task_;
  Output& output_;
  const Manifest& manifest_;
  std::map<std::string, std::string> tables_;               // by folder
  std::map<std::string, std::vector<std::string>> strays_;  // of each table that is claimed
};

}  // namespace flatbed::replication::folder
