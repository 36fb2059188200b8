// Changes to one table, reduced to what they come to: the last state of each key, or in a table without a
// key, how many of each row have come or gone.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "replication/changes.h"

namespace flatbed::replication {

// Values end to end, each after its length in 32 bits, which is negative for one that is null or unsent.
class PackedValues {
 public:
  static constexpr int32_t kNull = -1;
  static constexpr int32_t kUnsent = -2;

  struct Value {
    int32_t length = kNull;
    std::string_view text;
  };

  explicit PackedValues(std::string_view bytes) : rest_(bytes) {}
  static void Pack(Value value, std::string& bytes);

  bool empty() const { return rest_.empty(); }
  Value Next();

 private:
  std::string_view rest_;
};

class Fold {
 public:
  // All texts are PackedValues.
  struct Entry {
    std::string key;      // or without one, the row
    std::string row;      // empty if the key has gone
    std::string origin;   // the key under which the table has the row's unsent values, if it has any
    bool is_new = false;  // it began with an insert, so the table is not likely to have it
    int64_t count = 0;    // without a key
  };

  explicit Fold(const Table& table);
  Fold(Fold&&) noexcept = default;  // and no copy, since the index points at the entries
  Fold& operator=(Fold&&) noexcept = default;

  // Any operation but kTruncate; a kBefore is only looked at along with its kUpdate.
  Status Add(const Changes& changes, size_t row);
  // Moves all that it holds into another.
  Fold Take();

  const std::deque<Entry>& entries() const { return entries_; }
  size_t bytes() const { return bytes_; }

 private:
  Fold(std::vector<size_t> key, bool has_key) : key_(std::move(key)), has_key_(has_key) {}
  Result<std::string> KeyAt(const Changes& changes, size_t row, std::optional<size_t> before) const;
  Entry& EntryOf(std::string key, bool is_insert);
  Status Update(const Changes& changes, size_t row, std::optional<size_t> before);

  std::vector<size_t> key_;  // the columns that have it, or all
  bool has_key_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string_view, Entry*> by_key_;
  std::string packed_;
  std::string vacated_;  // the key that the last change has left
  size_t bytes_ = 0;
};

// An update has left a value unsent, and the copy has no row to take it from.
Status UnsentValueIsLost();

}  // namespace flatbed::replication
