// PostgreSQL as the source of replication (docs/replication.md): a publication and a slot of the feed's own,
// a full load from the slot's snapshot, and then changes through pgoutput.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replication/replica.h"
#include "replication/task.h"

namespace flatbed::replication {

// Claims the replica, loads the tables that it lacks, and hands on changes. With `afresh` it starts from a
// new slot, and all tables come again.
Status Capture(const Task& task, Replica& replica);

struct CaptureStatus {
  struct OfTable {
    Table table;
    int64_t rows = 0;  // by its load and the changes since
    int64_t changes = 0;
  };

  std::string slot;
  std::string position;  // empty before the first load, and after a reset
  std::vector<OfTable> tables;
  bool has_slot = false;
  bool is_streaming = false;
  std::string trouble;  // why the feed cannot go on from its position, and what to do
  Lag lag;
};

// It changes nothing, and may be called while the feed runs.
Result<CaptureStatus> InspectCapture(const Task& task, const Progress& progress);

// Drops the slot and the publication, and has the replica forget its position. The next run reloads.
Status DropCapture(const Task& task, Replica& replica);

}  // namespace flatbed::replication
