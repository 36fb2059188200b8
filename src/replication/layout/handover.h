// Gives one table's rows to a replica: as its first load, in place of its rows, or as changes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "replication/layout/change_rows.h"
#include "replication/replica.h"

namespace flatbed::replication::layout {

class Handover {
 public:
  enum class Start : uint8_t { kFirstLoad, kReload, kChanges };

  Handover(Replica& replica, Start start) : replica_(replica), start_(start), committed_start_(start) {}

  Status Add(const ChangeRows& rows);
  Status Commit(const TableName& table, std::string progress);
  // As in Replica.
  Status Discard();

 private:
  Status Begin(const std::shared_ptr<const Table>& table);
  Status Load(const ChangeRows& rows);
  Status EndLoad();

  Replica& replica_;
  Start start_;
  Start committed_start_;
  std::shared_ptr<const Table> loaded_;
  std::unique_ptr<Sink> load_;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace flatbed::replication::layout
