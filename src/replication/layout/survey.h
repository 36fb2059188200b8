// The tables of a folder that a feed takes, each with its files and how far they have been applied.
#pragma once

#include <optional>
#include <vector>

#include "replication/layout/backlog.h"
#include "replication/replica.h"
#include "replication/task.h"

namespace flatbed::replication::layout {

struct SourceTable {
  TableName name;
  TableFiles files;
  Bookmark bookmark;
  bool is_in_replica = false;
  bool needs_metadata = false;  // so that a data file without its .dfm waits
  bool needs_settling = false;  // its files may be seen before they are whole
  std::optional<Objection> objection;
};

// Also those whose files are all gone.
Result<std::vector<SourceTable>> SurveyFolder(const Task& task, const Progress& progress);

}  // namespace flatbed::replication::layout
