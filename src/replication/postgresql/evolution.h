// What has become of a table. The stream names columns but not which they are, and is silent about rows that
// DDL changes; the catalogue knows both, but only of the present. Whatever the two leave in doubt is settled
// by reading the table again.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "replication/postgresql/anatomy.h"
#include "replication/postgresql/pgoutput.h"

namespace flatbed::replication {

// Why a copy that follows the stream would differ from its table.
struct Drift {
  std::string_view why;
  bool is_of_rows = false;   // which come or go, rather than change
  bool is_optional = false;  // `on_rewrite: ignore` passes over it
};

std::optional<Drift> DriftBetween(const Anatomy& before, const Anatomy& now, bool has_attached_rows);

struct Lineage {
  std::vector<int> ids;  // of each column; 0 if it is not known
  std::optional<Drift> drift;
};

// Which attributes the columns of `relation` are. It lies between `known` and `now`, in `transaction`, or is
// `now` itself if that is 0.
Lineage Trace(const pgoutput::Relation& relation, uint32_t transaction, const Table& known,
              const Anatomy& now);

// As the stream would describe the table.
pgoutput::Relation RelationOf(const Anatomy& anatomy);

}  // namespace flatbed::replication
