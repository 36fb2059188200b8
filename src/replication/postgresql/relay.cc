#include "replication/postgresql/relay.h"

#include <arrow/array/util.h>

#include <ranges>

#include "base/text.h"
#include "replication/in_table.h"
#include "replication/postgresql/text_rows.h"

namespace flatbed::replication {
namespace {

using pgoutput::Cell;

constexpr size_t kBatchBytes = 2 * kMiB;
// A builder keeps its memory for the next batch, which pays only for a few busy tables.
constexpr size_t kKeptBuilders = 4;

Status Unexpected(std::string_view what) { return Status::IOError("PostgreSQL sent ", what); }

}  // namespace

class Relay::Builder {
 public:
  explicit Builder(std::shared_ptr<const Table> table)
      : table_(std::move(table)), columns_(table_->columns.begin(), table_->columns.end()) {}

  const std::shared_ptr<const Table>& table() const { return table_; }

  // Each column is then put once.
  void StartRow(Operation operation, const Stamp& stamp) {
    operations_.Push(std::to_underlying(operation));
    stamps_.push_back(stamp);
    std::fill_n(masks_.Room(mask_bytes_), mask_bytes_, 0);
    masks_.Advance(mask_bytes_);
  }

  // Returns the bytes that it takes.
  size_t Put(size_t column, const Cell& cell) {
    cell.state == Cell::State::kText ? columns_[column].Append(cell.text) : columns_[column].AppendNull();
    if (cell.state == Cell::State::kUnsent) {
      arrow::bit_util::SetBit(masks_.data() + masks_.size() - mask_bytes_, static_cast<int64_t>(column));
      has_unsent_ = true;
    }
    return cell.text.size() + 2 * sizeof(int32_t);
  }

  Status HandTo(Replica& replica) {
    const auto count = std::ssize(stamps_);
    if (count == 0) return Status::OK();
    const auto array_of = [&](std::shared_ptr<arrow::DataType> type, const Pile<uint8_t>& bytes) {
      return arrow::MakeArray(arrow::ArrayData::Make(
          std::move(type), count, {nullptr, arrow::Buffer::Wrap(bytes.data(), bytes.size())}, 0));
    };
    arrow::ArrayDataVector columns;
    for (TextColumn& column : columns_) columns.push_back(column.Finish(count));
    Changes changes{.table = table_, .stamps = std::move(stamps_)};
    changes.batch.rows = arrow::RecordBatch::Make(schema_, count, std::move(columns));
    changes.batch.operations = array_of(arrow::uint8(), operations_);
    if (std::exchange(has_unsent_, false))
      changes.batch.unsent_columns =
          array_of(arrow::fixed_size_binary(static_cast<int>(mask_bytes_)), masks_);
    const Status status = replica.Add(changes);
    stamps_ = std::move(changes.stamps);
    stamps_.clear();
    operations_.Clear();
    masks_.Clear();
    return status;
  }

 private:
  std::shared_ptr<const Table> table_;
  std::shared_ptr<arrow::Schema> schema_ = table_->Schema();
  std::vector<TextColumn> columns_;
  size_t mask_bytes_ = (columns_.size() + 7) / 8;
  Pile<uint8_t> operations_;
  Pile<uint8_t> masks_;
  bool has_unsent_ = false;
  std::vector<Stamp> stamps_;
};

Relay::Relay(Roster& roster, Replica& replica, Bookmark& bookmark)
    : roster_(roster), replica_(replica), bookmark_(bookmark) {}
Relay::~Relay() = default;

void Relay::Take(const pgoutput::Begin& begin) { begin_ = begin; }

void Relay::Take(pgoutput::Relation relation) {
  Channel& channel = channels_[relation.oid] = {};
  channel.relation = std::move(relation);
}

// Null for a change that is of no use, since a load has it or will have it.
Result<Relay::Channel*> Relay::ChannelOf(uint32_t relation) {
  const auto found = channels_.find(relation);
  if (found == channels_.end()) return Unexpected("a change to a table that it has not described");
  Channel& channel = found->second;
  if (!std::exchange(channel.was_sought, true) && roster_.OwnerOf(relation) == nullptr)
    ARROW_RETURN_NOT_OK(roster_.LookAtPartitioned(begin_.commit));
  Followed* const followed = channel.followed = roster_.OwnerOf(relation);
  if (followed == nullptr || !followed->table || followed->epoch != bookmark_.epoch ||
      begin_.commit < followed->loaded_at)
    return nullptr;
  if (channel.table != followed->table) {
    ARROW_RETURN_NOT_OK(roster_.LookAt(*followed, begin_.commit));
    ARROW_ASSIGN_OR_RAISE(channel.places, roster_.Reshape(*followed, channel.relation, begin_.transaction));
    channel.table = followed->table;
  }
  return &channel;
}

Result<Relay::Builder*> Relay::BuilderOf(Followed& followed) {
  std::unique_ptr<Builder>& builder = builders_[&followed];
  if (builder && builder->table() == followed.table) return builder.get();
  if (builder) ARROW_RETURN_NOT_OK(builder->HandTo(replica_));
  builder = std::make_unique<Builder>(followed.table);
  return builder.get();
}

Stamp Relay::Count(Followed& followed, pgoutput::Lsn position) {
  ++followed.changes;
  ++followed.untold_changes;
  followed.is_unsaved = true;
  held_bytes_ += 2 * sizeof(Stamp);
  Stamp stamp = bookmark_.StampAt(position, begin_.committed_at);
  stamp.transaction = begin_.transaction;
  return stamp;
}

Status Relay::Take(const pgoutput::RowChange& change) {
  ARROW_ASSIGN_OR_RAISE(const Channel* const channel, ChannelOf(change.relation));
  if (channel == nullptr) return Status::OK();
  const bool is_delete = change.operation == Operation::kDelete;
  const bool has_old_row = is_delete || !change.old_row.empty();
  const size_t width = channel->places.size();
  if ((has_old_row && change.old_row.size() != width) || (!is_delete && change.new_row.size() != width))
    return Unexpected("a row that does not fit its columns");
  const auto old_cell = [&](size_t index) {
    const bool is_known =
        has_old_row && (change.is_old_row_whole || channel->relation.columns[index].is_identity);
    return is_known ? change.old_row[index] : Cell{Cell::State::kUnsent};
  };

  ARROW_ASSIGN_OR_RAISE(Builder* const builder, BuilderOf(*channel->followed));
  const Stamp stamp = Count(*channel->followed, change.position);
  channel->followed->rows += is_delete ? -1 : change.operation == Operation::kInsert ? 1 : 0;
  if (has_old_row) {
    builder->StartRow(is_delete ? Operation::kDelete : Operation::kBefore, stamp);
    for (size_t index = 0; index < width; ++index)
      held_bytes_ += builder->Put(channel->places[index], old_cell(index));
  }
  if (!is_delete) {
    builder->StartRow(change.operation, stamp);
    size_t bytes = 0;
    for (size_t index = 0; index < width; ++index) {
      const Cell& cell = change.new_row[index];
      bytes +=
          builder->Put(channel->places[index], cell.state == Cell::State::kUnsent ? old_cell(index) : cell);
    }
    if (bytes > kMaxRecordBytes)
      return InTable(
          channel->followed->name,
          Refuse({RowTooLarge().code,
                  RowTooLarge().message + "; once the source no longer has it, run --afresh gets past it"}));
    held_bytes_ += bytes;
  }
  return held_bytes_ < kBatchBytes ? Status::OK() : Flush();
}

Status Relay::Take(const pgoutput::Truncate& truncate) {
  std::vector<Followed*> tables;
  for (const uint32_t relation : truncate.relations) {
    ARROW_ASSIGN_OR_RAISE(const Channel* const channel, ChannelOf(relation));
    if (channel != nullptr && !std::ranges::contains(tables, channel->followed))
      tables.push_back(channel->followed);
  }
  const auto is_emptied = [&](const Anatomy::Heap& heap) {
    return std::ranges::contains(truncate.relations, heap.oid);
  };
  for (Followed* const followed : tables) {
    if (followed->anatomy.is_partitioned && !std::ranges::all_of(followed->anatomy.heaps, is_emptied)) {
      ARROW_RETURN_NOT_OK(roster_.NoteDrift(
          *followed, {.why = "a partition has been truncated", .is_of_rows = true, .is_optional = true}));
      continue;
    }
    ARROW_ASSIGN_OR_RAISE(Builder* const builder, BuilderOf(*followed));
    builder->StartRow(Operation::kTruncate, Count(*followed, truncate.position));
    for (size_t column = 0; column < followed->table->columns.size(); ++column)
      held_bytes_ += builder->Put(column, {});
    followed->rows = 0;
  }
  return held_bytes_ < kBatchBytes ? Status::OK() : Flush();
}

Status Relay::Flush() {
  if (std::exchange(held_bytes_, 0) == 0) return Status::OK();
  for (const auto& builder : builders_ | std::views::values) ARROW_RETURN_NOT_OK(builder->HandTo(replica_));
  if (builders_.size() > kKeptBuilders) builders_.clear();
  return Status::OK();
}

}  // namespace flatbed::replication
