// One table as a snapshot has it, read on many connections at once. It is locked against DDL while this
// lives.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "databases/postgresql/snapshot.h"
#include "replication/postgresql/anatomy.h"
#include "replication/table.h"
#include "replication/task.h"

namespace flatbed::replication {

// Null if none are stated for the table.
const SegmentRanges* RangesOf(const Replication& settings, const TableName& table);

class TableScan {
 public:
  // Null if the table has been altered or truncated since the snapshot, which then cannot show it, or is
  // about to be. `present` is a session outside the snapshot.
  static Result<std::unique_ptr<TableScan>> Open(const Task& task, postgresql::Snapshot& snapshot,
                                                 postgresql::PostgresqlSession& present,
                                                 const TableName& name, const std::string& publication);

  const Anatomy& anatomy() const { return anatomy_; }
  // Into how many the task splits this table; 0 if it does not.
  size_t segment_count() const {
    return ranges_ != nullptr ? ranges_->boundaries.size() + 1 : task_.settings.segments;
  }

  // Gives all rows to one sink, or to one for each segment, and counts them. The sinks are prepared.
  Result<int64_t> ReadInto(const Table& table, std::vector<std::unique_ptr<Sink>> sinks);

 private:
  class Segment;

  TableScan(const Task& task, TableName name) : task_(task), name_(std::move(name)) {}
  Status FindRanges(Session& session);
  Status CountPages(Session& session);
  postgresql::Snapshot::Lease Borrow();

  const Task& task_;
  TableName name_;
  Anatomy anatomy_;
  std::string from_;
  std::vector<int64_t> first_pages_;  // of each heap and past the last, as if they lay end to end
  const SegmentRanges* ranges_ = nullptr;
  std::string range_type_;

  std::vector<postgresql::Snapshot::Lease> sessions_;
  std::mutex mutex_;
  std::vector<postgresql::PostgresqlSession*> idle_;
};

}  // namespace flatbed::replication
