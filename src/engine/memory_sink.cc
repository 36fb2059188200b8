#include "engine/memory_sink.h"

#include <arrow/util/byte_size.h>

#include "base/formatted.h"
#include "base/limits.h"

namespace flatbed {
namespace {

class MemoryEncoder final : public Encoder {
 public:
  Status Add(Batch& batch) override {
    part_->rows += batch.rows->num_rows();
    part_->size += arrow::util::TotalBufferSize(*part_->batches.emplace_back(batch.rows));
    return Status::OK();
  }
  size_t held_bytes() const override { return part_->size; }
  Result<std::unique_ptr<Part>> Seal() override {
    return std::exchange(part_, std::make_unique<MemoryPart>());
  }

 private:
  std::unique_ptr<MemoryPart> part_ = std::make_unique<MemoryPart>();
};

class MemorySink final : public Sink {
 public:
  MemorySink(arrow::RecordBatchVector& batches, size_t most_bytes)
      : batches_(batches), most_bytes_(most_bytes) {}

  int64_t split_bytes() const override { return kMiB; }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override { return MakeMemoryEncoder(); }

  Status Append(Part& part) override {
    batches_.append_range(static_cast<MemoryPart&>(part).batches);
    bytes_ += part.bytes();
    if (bytes_ <= most_bytes_) return Status::OK();
    return Refuse(
        {ErrorCode::kLimitExceeded, Formatted("its rows pass the limit of {} MiB", most_bytes_ / kMiB)});
  }

  Result<std::string> Prepare() override { return ""; }
  Status Commit(std::span<const std::string> /*handles*/, std::string_view /*receipt*/) override {
    return Status::OK();
  }
  Result<bool> Recover(std::span<const std::string> /*handles*/) override { return false; }

 private:
  arrow::RecordBatchVector& batches_;
  size_t most_bytes_;
  size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> MakeMemoryEncoder() { return std::make_unique<MemoryEncoder>(); }

std::unique_ptr<Sink> OpenMemorySink(arrow::RecordBatchVector& batches, size_t most_bytes) {
  batches.clear();
  return std::make_unique<MemorySink>(batches, most_bytes);
}

}  // namespace flatbed
