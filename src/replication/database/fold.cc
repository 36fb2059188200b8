#include "replication/database/fold.h"

#include "base/scratch.h"
#include "values/arrow_types.h"

namespace flatbed::replication {
namespace {

using Value = PackedValues::Value;

constexpr size_t kEntryBytes = sizeof(Fold::Entry) + 80;  // with its place in the index

Value ValueAt(const Changes& changes, size_t row, size_t column) {
  const arrow::ArrayData& values = *changes.batch.rows->column_data()[column];
  if (!IsValid(values, static_cast<int64_t>(row)))
    return {changes.IsUnsent(row, column) ? PackedValues::kUnsent : PackedValues::kNull};
  const std::string_view text = BytesAt(values, static_cast<int64_t>(row));
  return {static_cast<int32_t>(text.size()), text};
}

}  // namespace

void PackedValues::Pack(Value value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value.length), sizeof value.length).append(value.text);
}

Value PackedValues::Next() {
  const auto length = LoadAs<int32_t>(rest_.data());
  const Value value{length, rest_.substr(sizeof length, std::max(length, 0))};
  rest_.remove_prefix(sizeof length + value.text.size());
  return value;
}

Fold::Fold(const Table& table) : has_key_(table.has_key()) {
  for (size_t index = 0; index < table.columns.size(); ++index) {
    if (!has_key_ || table.columns[index].key_position > 0) key_.push_back(index);
  }
}

Result<std::string> Fold::KeyAt(const Changes& changes, size_t row, std::optional<size_t> before) const {
  std::string key;
  for (const size_t column : key_) {
    Value value = ValueAt(changes, row, column);
    if (value.length == PackedValues::kUnsent && before) value = ValueAt(changes, *before, column);
    if (value.length == PackedValues::kUnsent || (value.length == PackedValues::kNull && has_key_)) {
      return Refuse({.code = ErrorCode::kMandatory,
                     .message = "a change lacks a value by which its row is found",
                     .field = changes.table->columns[column].name});
    }
    PackedValues::Pack(value, key);
  }
  return key;
}

Fold::Entry& Fold::EntryOf(std::string key, bool is_insert) {
  Entry& fresh = entries_.emplace_back(Entry{.key = std::move(key), .is_new = is_insert});
  const auto [found, is_first] = by_key_.try_emplace(fresh.key, &fresh);
  is_first ? void(bytes_ += kEntryBytes + fresh.key.capacity()) : entries_.pop_back();
  return *found->second;
}

Status Fold::Add(const Changes& changes, size_t row) {
  const Operation operation = changes.OperationAt(row);
  if (operation == Operation::kBefore) return Status::OK();
  const bool has_before = row > 0 && changes.OperationAt(row - 1) == Operation::kBefore;
  const std::optional<size_t> before = has_before ? std::optional(row - 1) : std::nullopt;
  const std::string vacated = std::exchange(vacated_, "");
  if (has_key_ && operation != Operation::kDelete) return Update(changes, row, before);

  ARROW_ASSIGN_OR_RAISE(std::string key, KeyAt(changes, row, before));
  // Change files repeat a move as a delete of the old key, which the database may take for the new one: 1.0
  // and 1.00.
  if (key == vacated) return Status::OK();
  Entry& entry = EntryOf(std::move(key), /*is_insert=*/false);
  entry.row.clear();
  entry.count += operation == Operation::kDelete ? -1 : 1;
  if (operation != Operation::kUpdate) return Status::OK();
  if (!before)
    return Refuse({ErrorCode::kUnsupported, "an update of a table without a key needs its before image"});
  ARROW_ASSIGN_OR_RAISE(key, KeyAt(changes, *before, std::nullopt));
  --EntryOf(std::move(key), /*is_insert=*/false).count;
  return Status::OK();
}

Status Fold::Update(const Changes& changes, size_t row, std::optional<size_t> before) {
  ARROW_ASSIGN_OR_RAISE(std::string key, KeyAt(changes, row, before));
  ARROW_ASSIGN_OR_RAISE(std::string old_key, before ? KeyAt(changes, *before, std::nullopt) : key);
  const auto known = changes.batch.unsent_columns ? by_key_.find(old_key) : by_key_.end();
  const Entry* const old = known != by_key_.end() ? known->second : nullptr;
  PackedValues old_values(old != nullptr ? std::string_view(old->row) : "");
  packed_.clear();
  bool has_unsent = false;
  for (size_t column = 0; column < changes.table->columns.size(); ++column) {
    const Value old_value = old_values.empty() ? Value{PackedValues::kUnsent} : old_values.Next();
    Value value = ValueAt(changes, row, column);
    if (value.length == PackedValues::kUnsent) value = old_value;
    has_unsent |= value.length == PackedValues::kUnsent;
    PackedValues::Pack(value, packed_);
  }
  if (has_unsent && old != nullptr && old->row.empty()) return UnsentValueIsLost();
  std::string origin = !has_unsent ? "" : old != nullptr ? old->origin : old_key;

  const bool has_moved = old_key != key;
  if (has_moved) EntryOf(vacated_ = std::move(old_key), /*is_insert=*/false).row.clear();
  Entry& entry = EntryOf(std::move(key), has_moved || changes.OperationAt(row) == Operation::kInsert);
  bytes_ += packed_.size() + origin.size() - std::min(entry.row.size(), packed_.size());
  entry.row = packed_;
  entry.origin = std::move(origin);
  return Status::OK();
}

Fold Fold::Take() {
  Fold taken(key_, has_key_);
  std::swap(*this, taken);
  vacated_ = taken.vacated_;
  return taken;
}

Status UnsentValueIsLost() {
  return Refuse({ErrorCode::kDatabase,
                 "an update leaves a large value as it was, and the copy lacks the row that has it; run "
                 "--afresh, on the feed that reads PostgreSQL, loads the table again"});
}

}  // namespace flatbed::replication
