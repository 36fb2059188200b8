// What PostgreSQL's catalogue says of a table at one moment. Plain data, and a part of the stored progress.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace flatbed::replication {

struct Anatomy {
  struct Attribute {
    int id = 0;
    std::string name;
    uint32_t type = 0;
    int32_t modifier = -1;
    bool is_dropped = false;
    bool is_streamed = true;          // unlike a dropped column, and some generated ones
    std::optional<std::string> fill;  // as PostgreSQL spells it
    uint32_t altered_by = 0;          // the transaction that last wrote this entry

    bool operator==(const Attribute&) const = default;
  };

  // What holds rows: the table itself, or each of its partitions.
  struct Heap {
    uint32_t oid = 0;
    std::string sql_name;
    uint32_t file = 0;         // which a rewrite or TRUNCATE changes
    uint32_t attached_by = 0;  // the transaction

    bool operator==(const Heap&) const = default;
  };

  uint32_t oid = 0;
  uint32_t membership = 0;  // in the publication; it is another each time that the table is added
  bool is_partitioned = false;
  std::vector<int> key;  // the attributes by which the stream finds a row
  std::vector<Attribute> attributes;
  std::vector<Heap> heaps;

  bool operator==(const Anatomy&) const = default;
};

}  // namespace flatbed::replication
