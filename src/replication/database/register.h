// The table `flatbed_replicas`, a stored format. It has a row for each feed that replicates to the database,
// and one for each of its copies. Whatever writes runs in the caller's transaction.
#pragma once

#include <string>
#include <vector>

#include "databases/target/dialect.h"
#include "definition/feed.h"

namespace flatbed::replication {

struct Registered {
  std::string feed;
  std::string source;
  std::string source_table;  // empty in the feed's own row, as are the next three
  std::string copy;
  std::string copy_identity;  // Dialect::Identify
  std::string version;        // the Table that the copy has
  std::string progress;

  bool IsOf(const Identity& owner) const { return feed == owner.feed && source == owner.source; }
};

class Register {
 public:
  // The dialect is bound to that table.
  explicit Register(Dialect& dialect) : dialect_(dialect) {}

  // Of all feeds; none if the table is not there.
  Result<std::vector<Registered>> Read();
  Status Create();
  Status Put(const Registered& row);
  Status Remove(const Registered& row);

 private:
  Dialect& dialect_;
};

}  // namespace flatbed::replication
