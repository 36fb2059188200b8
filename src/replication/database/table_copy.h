// The copy of one table in a database. It works in the caller's transaction, and is of no use after a
// rollback.
#pragma once

#include <memory>
#include <optional>

#include "replication/database/applier.h"

namespace flatbed::replication {

class TableCopy {
 public:
  // `table` is the version that the copy has, or null before its load.
  TableCopy(std::unique_ptr<Dialect> dialect, std::shared_ptr<const Table> table)
      : dialect_(std::move(dialect)), table_(std::move(table)) {}

  Dialect& dialect() const { return *dialect_; }
  const std::shared_ptr<const Table>& table() const { return table_; }

  // As Replica's. The copy outlives the sink.
  Result<std::unique_ptr<Sink>> OpenLoad(std::shared_ptr<const Table> table, bool may_overwrite);
  Status Add(const Changes& changes);

  size_t held_bytes() const { return fold_ ? fold_->bytes() : 0; }
  // Whether Add would leave the database alone.
  bool OnlyFolds(const Changes& changes) const;
  // Gives up the changes that it holds. The result writes them, on any thread; meanwhile, only what OnlyFolds
  // is added.
  std::move_only_function<Status()> TakeWork();

 private:
  Status CheckNothingCascades();
  Status Empty();
  Status Become(std::shared_ptr<const Table> table, bool is_empty);
  Status Bind(bool lacks_key_so_far = false);

  std::unique_ptr<Dialect> dialect_;
  std::shared_ptr<const Table> table_;
  std::optional<Applier> applier_;
  std::optional<Fold> fold_;
};

}  // namespace flatbed::replication
