#include "replication/folder/header_columns.h"

#include <ranges>

#include "base/text.h"
#include "values/digits.h"
#include "values/zone.h"

namespace flatbed::replication::folder {
namespace {

constexpr std::array<std::string_view, 7> kNames = {"change_seq",      "change_oper", "change_mask",
                                                    "stream_position", "operation",   "transaction_id",
                                                    "timestamp"};
constexpr std::string_view kHexDigits = "0123456789ABCDEF";
constexpr size_t kTimeDigits = 16;
constexpr size_t kSequenceDigits = 35;
constexpr size_t kTimestampSize = 26;
constexpr uint32_t kEightDigits = 100'000'000;

std::string_view WordOf(Operation operation) {
  switch (operation) {
      // clang-format off
    case Operation::kInsert:   return "INSERT";
    case Operation::kUpdate:   return "UPDATE";
    case Operation::kDelete:   return "DELETE";
    case Operation::kBefore:   return "BEFOREIMAGE";
    case Operation::kTruncate: return "TRUNCATE";
      // clang-format on
  }
  std::unreachable();
}

char* PutHex(uint32_t value, char* out) {
  for (int shift = 28; shift >= 0; shift -= 4) *out++ = kHexDigits[value >> shift & 15];
  return out;
}

// 2027-03-09 14:05:07.120000
void PutTimestamp(int64_t microseconds, char* out) {
  const int64_t seconds = FloorDivide(microseconds, 1'000'000);
  const int64_t day = FloorDivide(seconds, kSecondsPerDay);
  out = digits::PutDate(day, out);
  *out++ = ' ';
  out = digits::PutTime(seconds - day * kSecondsPerDay, 0, out);
  *out++ = '.';
  digits::PutLast(6, digits::Eight(microseconds - seconds * 1'000'000), out);
}

}  // namespace

Result<HeaderColumns> HeaderColumns::Of(const Replication& settings) {
  HeaderColumns header;
  header.settings_ = &settings;
  for (const std::string& name : settings.header_columns) {
    const auto found = std::ranges::find(kNames, name);
    if (found == kNames.end())
      return Mistake("header_columns: expected {}, not {}", OneOf(kNames), Quoted(name));
    header.chosen_.set(found - kNames.begin());
  }
  if (header.chosen_.none()) header.chosen_.set();
  if (settings.changes == ChangeStyle::kApply) header.chosen_.reset();
  return header;
}

Result<std::vector<Column>> HeaderColumns::Before(const Table& table) const {
  const auto mask_bytes = static_cast<int>(size() + table.columns.size() + 7) / 8;
  std::array<Column, kCount> all = {
      {{.type = "STRING", .length = kSequenceDigits},
       {.type = "STRING", .length = 1},
       {.type = "BYTES", .length = std::max(mask_bytes, 128)},
       {.type = "STRING", .length = 128},
       {.type = "STRING", .length = 12},
       {.type = "STRING", .length = 32},
       {.type = "DATETIME", .scale = 6, .sql_type = "timestamp with time zone"}}};
  std::vector<Column> columns;
  for (size_t index = 0; index < kCount; ++index) {
    if (!chosen_[index]) continue;
    all[index].name = settings_->header_prefix + std::string(kNames[index]);
    if (std::ranges::contains(table.columns, all[index].name, &Column::name)) {
      return Mistake("the column {} has the name of a header column; state another header_prefix",
                     Quoted(all[index].name));
    }
    columns.push_back(all[index]);
  }
  columns.append_range(table.columns);
  return columns;
}

// From numbers below 16, two to a byte, with the byte of the first columns first.
void HeaderColumns::SpellDigits(std::string& digits) const {
  while (!digits.empty() && digits.back() == 0 && digits[digits.size() - 2] == 0)
    digits.resize(digits.size() - 2);
  if (settings_->mask_order == MaskOrder::kNumber) {
    std::ranges::reverse(digits);
    for (size_t at = 0; at < digits.size(); at += 2) std::swap(digits[at], digits[at + 1]);
  }
  for (char& digit : digits) digit = kHexDigits[digit];
}

void HeaderColumns::SpellTimes(const Stamp& stamp) {
  times_ = {stamp.sequenced_at, stamp.committed_at};
  PutTimestamp(stamp.sequenced_at, timestamp_.data());
  std::copy_if(timestamp_.begin(), timestamp_.begin() + kTimestampSize, sequence_.begin(), IsDigit);
  PutTimestamp(stamp.committed_at, timestamp_.data());
}

void HeaderColumns::Put(Operation operation, const Stamp& stamp, std::string_view mask, HeldRows& rows) {
  if (times_ != std::pair(stamp.sequenced_at, stamp.committed_at)) SpellTimes(stamp);
  if (chosen_[kSeq]) {
    const uint64_t high = stamp.sequence / kEightDigits;
    char* out = digits::PutLast(3, digits::Eight(high / kEightDigits), &sequence_[kTimeDigits]);
    out = digits::PutLast(8, digits::Eight(high % kEightDigits), out);
    digits::PutLast(8, digits::Eight(stamp.sequence % kEightDigits), out);
    rows.Put(std::string_view(sequence_.data(), kSequenceDigits));
  }
  const auto letter = static_cast<char>(operation);
  if (chosen_[kOper]) rows.Put(std::string_view(&letter, 1));
  if (chosen_[kMask]) rows.Put(mask.empty() ? std::nullopt : std::optional(mask));
  std::array<char, 17> hex{};
  if (chosen_[kPosition]) {
    *PutHex(stamp.position >> 32, hex.data()) = '/';
    rows.Put(std::string_view(hex.data(), PutHex(static_cast<uint32_t>(stamp.position), &hex[9])));
  }
  if (chosen_[kOperation]) rows.Put(WordOf(operation));
  if (chosen_[kTransaction]) rows.Put(std::string_view(hex.data(), PutHex(stamp.transaction, hex.data())));
  if (chosen_[kTimestamp]) rows.Put(std::string_view(timestamp_.data(), kTimestampSize));
}

}  // namespace flatbed::replication::folder
