#include <arrow/array/array_primitive.h>
#include <arrow/array/util.h>
#include <arrow/compute/api_vector.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <mutex>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/delta/delta.h"
#include "formats/delta/features.h"
#include "formats/delta/open_file.h"
#include "formats/delta/partition_values.h"
#include "formats/delta/paths.h"
#include "formats/delta/reshape.h"

namespace flatbed {
namespace delta {
namespace {

// One version of a table. Its positions are the bytes of its data files, laid end to end.
class TableFile final : public TypedFile {
 public:
  Status Open(const SourceRequest& request) {
    table_ = {.store = request.store, .path = request.path};
    definition_ = request.definition;
    ARROW_ASSIGN_OR_RAISE(Snapshot snapshot, LoadSnapshot(table_, definition_.version, Detail::kFiles));
    if (!snapshot.exists()) {
      if (!TRY(table_.store->Has(table_.path))) return table_.store->Open(table_.path).status();
      return Refuse({ErrorCode::kWrongFormat, "this is no Delta table: it has no commits in _delta_log"});
    }
    ARROW_ASSIGN_OR_RAISE(schema_, ReadableSchema(snapshot));
    ARROW_ASSIGN_OR_RAISE(is_partition_, FindPartitionColumns(schema_, snapshot.metadata));
    files_ = std::move(snapshot.files);
    for (const DataFile& file : files_) {
      constexpr int64_t kMaxPosition = int64_t{1} << 42;
      ARROW_RETURN_NOT_OK(NameOfUri(table_, file.uri));
      if (file.size <= 0) return DamagedTable(Formatted("its log gives {} no size", Quoted(file.uri)));
      if (file.size >= kMaxPosition - starts_.back())
        return Refuse({ErrorCode::kLimitExceeded, "the table passes the limit of 4 TiB"});
      starts_.push_back(starts_.back() + file.size);
    }
    return Status::OK();
  }

  std::shared_ptr<arrow::Schema> schema() const override {
    arrow::FieldVector fields;
    for (const Column& column : schema_.columns) fields.push_back(column.field);
    return arrow::schema(std::move(fields));
  }

  Result<Split> SplitAt(int64_t begin, int64_t bytes) override {
    constexpr int64_t kExpansion = 4;  // of Parquet as it is decoded, roughly
    int64_t end = std::min(begin + std::max<int64_t>(bytes / kExpansion, 1), starts_.back());
    if (end < starts_.back()) {
      const size_t index = FileAt(end - 1);
      int64_t offset = files_[index].size;
      if (offset > kSmallFileBytes) {
        ARROW_ASSIGN_OR_RAISE(const auto file, OpenAt(index));
        offset = file->PieceFrom(end - starts_[index]).offset;
      }
      end = starts_[index] + offset;
    }
    return Split{.end = end, .is_last = end == starts_.back()};
  }

  Result<std::unique_ptr<RowReader>> MakeReader(std::span<const int> columns) const override;

 private:
  class Reader;

  size_t FileAt(int64_t position) const {
    return std::ranges::upper_bound(starts_, position) - starts_.begin() - 1;
  }

  // The splits of a large file share it, for as long as one of them is planned or read.
  Result<std::shared_ptr<const OpenFile>> OpenAt(size_t index) const {
    if (files_[index].size <= kSmallFileBytes) return OpenFile::Of(table_, files_[index], schema_);
    const std::scoped_lock lock(mutex_);
    std::erase_if(in_use_, [](const auto& entry) { return entry.second.expired(); });
    auto file = in_use_[index].lock();
    if (!file) {
      ARROW_ASSIGN_OR_RAISE(file, OpenFile::Of(table_, files_[index], schema_));
    }
    in_use_[index] = latest_ = file;
    return file;
  }

  Location table_;
  Definition definition_;
  Schema schema_;
  std::vector<bool> is_partition_;
  std::vector<DataFile> files_;
  std::vector<int64_t> starts_{0};  // of each file, and then the end

  mutable std::mutex mutex_;
  mutable std::map<size_t, std::weak_ptr<const OpenFile>> in_use_;
  mutable std::shared_ptr<const OpenFile> latest_;
};

class TableFile::Reader final : public RowReader {
 public:
  explicit Reader(const TableFile& table) : table_(table) {}

  Status Want(int index) {
    Output& output = outputs_.emplace_back(index, table_.schema_.columns[index]);
    if (table_.is_partition_[index]) {
      ARROW_ASSIGN_OR_RAISE(output.partition, PartitionParser::Make(output.column, table_.definition_));
    }
    return Status::OK();
  }

  Status Start(const Split& split, const AwaitTurn& await_turn) override {
    position_ = split.begin;
    end_ = std::min(split.end, table_.starts_.back());
    is_in_file_ = false;
    is_given_up_ = false;
    await_turn_ = [this, await_turn] { return !(is_given_up_ = !await_turn()); };
    return Status::OK();
  }

  Result<std::optional<TypedRows>> Next(int64_t wanted) override {
    while (!is_given_up_ && (is_in_file_ || position_ < end_)) {
      if (!is_in_file_) {
        ARROW_RETURN_NOT_OK(EnterFile());
        continue;
      }
      auto rows = NextOfFile(wanted);
      ARROW_RETURN_NOT_OK(file_->Blame(rows.status()));
      if (*rows && (*rows)->count > 0) return rows;
    }
    return std::nullopt;
  }

 private:
  struct Output {
    int index;
    const Column& column;
    std::optional<PartitionParser> partition;
    // In the file at hand, it is either read or has one value:
    std::optional<size_t> read_as;
    std::shared_ptr<arrow::Scalar> value;
    std::shared_ptr<arrow::Array> repeated;
  };

  Status EnterFile() {
    const size_t index = table_.FileAt(position_);
    const int64_t start = table_.starts_[index];
    if (!reader_ || index != file_index_) {
      reader_.reset();
      ARROW_ASSIGN_OR_RAISE(file_, table_.OpenAt(index));
      file_index_ = index;
      ARROW_RETURN_NOT_OK(file_->Blame(Bind(table_.files_[index])));
    }
    row_ = file_->PieceFrom(position_ - start).row;
    end_row_ = file_->PieceFrom(end_ - start).row;
    position_ = table_.starts_[index + 1];
    is_in_file_ = row_ < end_row_;
    return is_in_file_ ? file_->Blame(reader_->Start({.begin = row_, .end = end_row_}, await_turn_))
                       : Status::OK();
  }

  Status Bind(const DataFile& file) {
    std::vector<int> stored;
    for (const Output& output : outputs_) {
      if (const auto place = file_->places[output.index]; place && !output.partition)
        stored.push_back(*place);
    }
    std::ranges::sort(stored);
    for (Output& output : outputs_) {
      output.read_as.reset();
      output.repeated.reset();
      if (output.partition) {
        ARROW_ASSIGN_OR_RAISE(output.value, output.partition->Parse(*file.partition_values));
      } else if (const auto place = file_->places[output.index]) {
        output.read_as = std::ranges::lower_bound(stored, *place) - stored.begin();
      } else {
        output.value = arrow::MakeNullScalar(output.column.field->type());
      }
    }
    return file_->parquet->MakeReader(stored).Value(&reader_);
  }

  Result<std::optional<TypedRows>> NextOfFile(int64_t wanted) {
    constexpr int64_t kRepeatedBytes = 4 * kMiB;
    int64_t row_bytes = 1;
    for (const auto& [name, value] : *table_.files_[file_index_].partition_values)
      row_bytes += std::ssize(value);
    ARROW_ASSIGN_OR_RAISE(auto read, reader_->Next(std::min(wanted, 1 + kRepeatedBytes / row_bytes)));
    if (!read) {
      is_in_file_ = false;
      ARROW_RETURN_NOT_OK(file_->object->CheckUnchanged());
      if (row_ == end_row_ || is_given_up_) return std::nullopt;
      return Refuse({ErrorCode::kDamagedFile, "the file has not as many rows as its footer says"});
    }
    const int64_t first_row = std::exchange(row_, row_ + read->count);
    if (file_->deleted)
      ARROW_RETURN_NOT_OK(KeepOnly(file_->deleted->Remaining(first_row, read->count), *read));

    TypedRows rows{.count = read->count};
    for (Output& output : outputs_) {
      ARROW_ASSIGN_OR_RAISE(auto array, ArrayOf(output, *read));
      ARROW_ASSIGN_OR_RAISE(array, Reshape(array, output.column, Fit::kStored));
      for (const auto& [column, cell] : read->faults) {
        if (column == output.read_as) rows.faults.emplace_back(rows.columns.size(), cell);
      }
      rows.columns.push_back(array->data());
    }
    return rows;
  }

  static Result<std::shared_ptr<arrow::Array>> ArrayOf(Output& output, const TypedRows& read) {
    if (output.read_as) return arrow::MakeArray(read.columns[*output.read_as]);
    if (!output.repeated || output.repeated->length() != read.count) {
      ARROW_ASSIGN_OR_RAISE(output.repeated, arrow::MakeArrayFromScalar(*output.value, read.count));
    }
    return output.repeated;
  }

  static Status KeepOnly(const std::vector<uint32_t>& kept, TypedRows& rows) {
    if (std::ssize(kept) == rows.count) return Status::OK();
    rows.count = std::ssize(kept);
    const arrow::UInt32Array indices(rows.count, arrow::Buffer::Wrap(kept));
    for (auto& column : rows.columns) {
      ARROW_ASSIGN_OR_RAISE(const auto taken, arrow::compute::Take(*arrow::MakeArray(column), indices));
      column = taken->data();
    }
    std::erase_if(rows.faults,
                  [&](const auto& fault) { return !std::ranges::binary_search(kept, fault.cell.row); });
    for (auto& [column, cell] : rows.faults)
      cell.row = std::ranges::lower_bound(kept, cell.row) - kept.begin();
    return Status::OK();
  }

  const TableFile& table_;
  std::vector<Output> outputs_;

  // Of the split:
  int64_t position_ = 0;
  int64_t end_ = 0;
  AwaitTurn await_turn_;
  bool is_given_up_ = false;

  // Of the file at hand:
  size_t file_index_ = 0;
  std::shared_ptr<const OpenFile> file_;
  std::unique_ptr<RowReader> reader_;
  bool is_in_file_ = false;
  int64_t row_ = 0;
  int64_t end_row_ = 0;
};

Result<std::unique_ptr<RowReader>> TableFile::MakeReader(std::span<const int> columns) const {
  auto reader = std::make_unique<Reader>(*this);
  for (const int index : columns) ARROW_RETURN_NOT_OK(reader->Want(index));
  return reader;
}

}  // namespace
}  // namespace delta

Result<bool> IsDeltaTable(const Location& location) {
  return location.store->Has(delta::PathOf(location, delta::kLogFolder) + '/');
}

Status PinDeltaVersion(SourceRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const delta::Segment segment,
                        delta::FindSegment({request.store, request.path}, request.definition.version));
  if (segment.version >= 0) request.definition.version = segment.version;
  return Status::OK();
}

Result<std::unique_ptr<Source>> OpenDeltaSource(const SourceRequest& request) {
  auto table = std::make_unique<delta::TableFile>();
  ARROW_RETURN_NOT_OK(table->Open(request));
  return OpenTypedSource(request, std::move(table));
}

}  // namespace flatbed
