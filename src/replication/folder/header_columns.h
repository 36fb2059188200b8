// The columns that stand before a table's own in a file of stored changes.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "definition/replication.h"
#include "replication/changes.h"
#include "replication/folder/held_rows.h"

namespace flatbed::replication::folder {

class HeaderColumns {
 public:
  // None with `changes: apply`.
  static Result<HeaderColumns> Of(const Replication& settings);

  size_t size() const { return chosen_.count(); }
  bool tells_operation() const { return chosen_[kOper] || chosen_[kOperation]; }
  bool has_mask() const { return chosen_[kMask]; }

  // These and then the table's. A name that is among both is a mistake.
  Result<std::vector<Column>> Before(const Table& table) const;

  // A change_mask, of the table's columns for which `is_set(column)`. It is empty if there are none.
  void SpellMask(size_t columns, auto is_set, std::string& text) const {
    const size_t first = size();
    text.assign(2 * ((first + columns + 7) / 8), 0);
    for (size_t column = 0; column < columns; ++column) {
      const size_t bit = first + column;
      text[(bit / 4) ^ 1] |= is_set(column) ? 1 << bit % 4 : 0;
    }
    SpellDigits(text);
  }

  void Put(Operation operation, const Stamp& stamp, std::string_view mask, HeldRows& rows);

 private:
  enum Index : uint8_t { kSeq, kOper, kMask, kPosition, kOperation, kTransaction, kTimestamp, kCount };

  void SpellDigits(std::string& digits) const;
  void SpellTimes(const Stamp& stamp);

  const Replication* settings_ = nullptr;
  std::bitset<kCount> chosen_;

  // The times of the last row, which the next is likely to share. The arrays have room for stray digits.
  std::optional<std::pair<int64_t, int64_t>> times_;
  std::array<char, 48> sequence_{};
  std::array<char, 40> timestamp_{};
};

}  // namespace flatbed::replication::folder
