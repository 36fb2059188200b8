// The load files of one table. The sinks of its segments may work at the same time.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "replication/folder/output.h"

namespace flatbed::replication::folder {

class TableLoad {
 public:
  TableLoad(Output& output, std::shared_ptr<const Table> table) : output_(output), table_(std::move(table)) {}

  // The load outlives the sink.
  Result<std::unique_ptr<Sink>> OpenSegment(int segment);
  // Hands the files to the output, once every sink has been prepared.
  Status Finish();

 private:
  class SegmentSink;
  struct Segment {
    std::vector<DataFile> files;
    bool is_whole = false;
  };

  Output& output_;
  std::shared_ptr<const Table> table_;
  std::map<int, Segment> segments_;
};

}  // namespace flatbed::replication::folder
