// The messages of a logical replication stream: keepalives, and version 1 of pgoutput with values as text.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/status.h"
#include "replication/changes.h"

namespace flatbed::replication::pgoutput {

// A position in the write-ahead log.
using Lsn = uint64_t;

// As PostgreSQL spells it: 16/B374D848.
std::string TextOf(Lsn lsn);
// 0 for any other text.
Lsn LsnOf(std::string_view text);

struct Keepalive {
  Lsn sent = 0;  // all that has committed before it has been sent
  bool wants_reply = false;
};

struct Begin {
  Lsn commit = 0;
  int64_t committed_at = 0;  // microseconds since 1970
  uint32_t transaction = 0;
};

struct Commit {
  Lsn end = 0;
};

// It comes before the first change of a table, and again whenever the table may have been altered.
struct Relation {
  struct Column {
    std::string name;
    uint32_t type = 0;
    int32_t modifier = -1;
    bool is_identity = false;
  };

  uint32_t oid = 0;
  bool has_full_identity = false;
  std::vector<Column> columns;
};

struct Cell {
  enum class State : uint8_t { kNull = 'n', kUnsent = 'u', kText = 't' };

  State state = State::kNull;
  std::string_view text;
};

struct RowChange {
  Lsn position = 0;
  Operation operation = Operation::kInsert;  // or kUpdate or kDelete
  uint32_t relation = 0;
  // Empty unless it was sent. It has nulls outside the identity, unless it is whole.
  std::span<const Cell> old_row;
  bool is_old_row_whole = false;
  std::span<const Cell> new_row;
};

struct Truncate {
  Lsn position = 0;
  std::vector<uint32_t> relations;
};

// Nothing stands for a message that is of no use here.
using Message = std::variant<std::monostate, Keepalive, Begin, Commit, Relation, RowChange, Truncate>;

class MessageDecoder {
 public:
  // The message refers to `bytes` and to the decoder, until the next call. Malformed bytes are a failure.
  Result<Message> Decode(std::string_view bytes);

 private:
  std::vector<Cell> old_row_;
  std::vector<Cell> new_row_;
};

// Tells the server that all before `durable` may go.
std::string StatusUpdate(Lsn durable, bool wants_reply);

}  // namespace flatbed::replication::pgoutput
