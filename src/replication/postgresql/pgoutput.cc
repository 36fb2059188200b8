#include "replication/postgresql/pgoutput.h"

#include <bit>
#include <charconv>
#include <chrono>

#include "base/formatted.h"
#include "base/scratch.h"

namespace flatbed::replication::pgoutput {
namespace {

// PostgreSQL counts from 2000.
constexpr int64_t kMicrosecondsTo2000 = 946'684'800'000'000;

// Past the end it gives zeros, and remembers that.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool is_sound() const { return is_sound_; }
  bool is_at_end() const { return rest_.empty(); }
  void Require(bool condition) { is_sound_ &= condition; }

  std::string_view Bytes(size_t count) {
    Require(count <= rest_.size());
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  template <typename T>
  T Number() {
    const std::string_view bytes = Bytes(sizeof(T));
    return is_sound_ ? std::byteswap(LoadAs<T>(bytes.data())) : 0;
  }

  std::string_view Name() {
    const std::string_view name = Bytes(rest_.find('\0'));
    Bytes(1);
    return name;
  }

 private:
  std::string_view rest_;
  bool is_sound_ = true;
};

std::span<const Cell> ReadRow(Cursor& cursor, std::vector<Cell>& cells) {
  cells.clear();
  for (auto count = cursor.Number<uint16_t>(); count > 0 && cursor.is_sound(); --count) {
    Cell& cell = cells.emplace_back(static_cast<Cell::State>(cursor.Number<char>()));
    if (cell.state == Cell::State::kText) {
      cell.text = cursor.Bytes(cursor.Number<uint32_t>());
    } else {
      cursor.Require(cell.state == Cell::State::kNull || cell.state == Cell::State::kUnsent);
    }
  }
  return cells;
}

Begin ReadBegin(Cursor& cursor) {
  return {.commit = cursor.Number<Lsn>(),
          .committed_at = static_cast<int64_t>(cursor.Number<uint64_t>() + kMicrosecondsTo2000),
          .transaction = cursor.Number<uint32_t>()};
}

Commit ReadCommit(Cursor& cursor) {
  cursor.Bytes(1 + sizeof(Lsn));  // flags, and where the record starts
  const Commit commit{.end = cursor.Number<Lsn>()};
  cursor.Bytes(sizeof(int64_t));  // the time
  return commit;
}

Relation ReadRelation(Cursor& cursor) {
  Relation relation{.oid = cursor.Number<uint32_t>()};
  cursor.Name();  // the schema
  cursor.Name();
  relation.has_full_identity = cursor.Number<char>() == 'f';
  for (auto count = cursor.Number<uint16_t>(); count > 0 && cursor.is_sound(); --count) {
    const bool is_identity = (cursor.Number<uint8_t>() & 1) != 0;
    relation.columns.push_back({.name = std::string(cursor.Name()),
                                .type = cursor.Number<uint32_t>(),
                                .modifier = cursor.Number<int32_t>(),
                                .is_identity = is_identity});
  }
  return relation;
}

Truncate ReadTruncate(Cursor& cursor, Lsn position) {
  Truncate truncate{.position = position};
  auto count = cursor.Number<uint32_t>();
  cursor.Bytes(1);  // CASCADE and RESTART IDENTITY
  for (; count > 0 && cursor.is_sound(); --count) truncate.relations.push_back(cursor.Number<uint32_t>());
  return truncate;
}

RowChange ReadRowChange(Cursor& cursor, RowChange change, std::vector<Cell>& old_row,
                        std::vector<Cell>& new_row) {
  change.relation = cursor.Number<uint32_t>();
  char part = cursor.Number<char>();
  if (part != 'N') {
    cursor.Require((part == 'K' || part == 'O') && change.operation != Operation::kInsert);
    change.is_old_row_whole = part == 'O';
    change.old_row = ReadRow(cursor, old_row);
    if (change.operation == Operation::kDelete) return change;
    part = cursor.Number<char>();
  }
  cursor.Require(part == 'N' && change.operation != Operation::kDelete);
  change.new_row = ReadRow(cursor, new_row);
  return change;
}

}  // namespace

std::string TextOf(Lsn lsn) { return Formatted("{:X}/{:X}", lsn >> 32, static_cast<uint32_t>(lsn)); }

Lsn LsnOf(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == text.npos) return 0;
  uint32_t high = 0;
  uint32_t low = 0;
  std::from_chars(text.data(), text.data() + slash, high, 16);
  std::from_chars(text.data() + slash + 1, text.data() + text.size(), low, 16);
  return Lsn{high} << 32 | low;
}

Result<Message> MessageDecoder::Decode(std::string_view bytes) {
  Cursor cursor(bytes);
  const char envelope = cursor.Number<char>();
  const auto position = cursor.Number<Lsn>();
  cursor.Bytes(sizeof(int64_t));  // the server's clock in a keepalive, and the log's end in data
  Message message;
  if (envelope == 'k') {
    message = Keepalive{.sent = position, .wants_reply = cursor.Number<char>() != 0};
  } else {
    cursor.Require(envelope == 'w');
    cursor.Bytes(sizeof(int64_t));
    switch (const char kind = cursor.Number<char>()) {
      case 'I':
      case 'U':
      case 'D':
        message = ReadRowChange(cursor, {position, static_cast<Operation>(kind)}, old_row_, new_row_);
        break;
        // clang-format off
      case 'B': message = ReadBegin(cursor); break;
      case 'C': message = ReadCommit(cursor); break;
      case 'R': message = ReadRelation(cursor); break;
      case 'T': message = ReadTruncate(cursor, position); break;
      case 'O': case 'Y': return message;  // an origin, or the name of a type
      default: cursor.Require(false);
        // clang-format on
    }
  }
  if (!cursor.is_sound() || !cursor.is_at_end())
    return Status::IOError("PostgreSQL sent a malformed replication message at ", TextOf(position));
  return message;
}

std::string StatusUpdate(Lsn durable, bool wants_reply) {
  using namespace std::chrono;
  const auto now = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
  std::string update = "r";
  // Written, flushed and applied; then the client's clock.
  for (const uint64_t number : {durable, durable, durable, static_cast<uint64_t>(now - kMicrosecondsTo2000)})
    update.append_range(std::bit_cast<std::array<char, sizeof number>>(std::byteswap(number)));
  return update + static_cast<char>(wants_reply);
}

}  // namespace flatbed::replication::pgoutput
