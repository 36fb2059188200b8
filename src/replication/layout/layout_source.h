// A folder in Replicate's layout as the source of replication (docs/replication-file-source.md).
#pragma once

#include <string>
#include <vector>

#include "replication/replica.h"
#include "replication/task.h"

namespace flatbed::replication {

// Claims the replica, and hands on the files that it lacks: each once, and those of a table in their order. A
// file that is refused is told, and holds back the later ones of its table.
Status ApplyFolder(const Task& task, Replica& replica);

struct FolderTableStatus {
  TableName table;
  std::string last_file;  // that was applied; empty if none
  int64_t waiting_files = 0;
};

// It changes nothing, and may be called while the feed runs.
Result<std::vector<FolderTableStatus>> InspectFolder(const Task& task, const Progress& progress);

// The next run applies the folder from its start.
Status ForgetFolder(const Task& task, Replica& replica);

}  // namespace flatbed::replication
