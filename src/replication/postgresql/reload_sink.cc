#include "replication/postgresql/reload_sink.h"

#include <arrow/array/util.h>

#include "base/limits.h"
#include "batch/passing_sink.h"
#include "engine/memory_sink.h"

namespace flatbed::replication {
namespace {

class ReloadSink final : public PassingSink {
 public:
  ReloadSink(Replica& replica, std::shared_ptr<const Table> table, std::function<Stamp()> next_stamp)
      : replica_(replica), table_(std::move(table)), next_stamp_(std::move(next_stamp)) {}

  Status Truncate() {
    ARROW_ASSIGN_OR_RAISE(const auto null, arrow::MakeArrayOfNull(arrow::utf8(), 1));
    return HandOn(Operation::kTruncate, 1, arrow::ArrayDataVector(table_->columns.size(), null->data()));
  }

  int64_t split_bytes() const override { return 2 * kMiB; }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override { return MakeMemoryEncoder(); }

  Status Append(Part& part) override {
    for (const auto& rows : static_cast<MemoryPart&>(part).batches) {
      if (rows->num_rows() > 0)
        ARROW_RETURN_NOT_OK(HandOn(Operation::kInsert, rows->num_rows(), rows->column_data()));
    }
    return Status::OK();
  }

 private:
  Status HandOn(Operation operation, int64_t count, arrow::ArrayDataVector columns) {
    Changes changes{.table = table_, .stamps = std::vector<Stamp>(count)};
    std::ranges::generate(changes.stamps, std::ref(next_stamp_));
    changes.batch.rows = arrow::RecordBatch::Make(schema_, count, std::move(columns));
    changes.batch.operations = std::make_shared<arrow::UInt8Array>(
        count, arrow::Buffer::FromString(std::string(count, static_cast<char>(operation))));
    return replica_.Add(changes);
  }

  Replica& replica_;
  std::shared_ptr<const Table> table_;
  std::shared_ptr<arrow::Schema> schema_ = table_->Schema();
  std::function<Stamp()> next_stamp_;
};

}  // namespace

Result<std::unique_ptr<Sink>> OpenReloadSink(Replica& replica, std::shared_ptr<const Table> table,
                                             std::function<Stamp()> next_stamp) {
  auto sink = std::make_unique<ReloadSink>(replica, std::move(table), std::move(next_stamp));
  ARROW_RETURN_NOT_OK(sink->Truncate());
  return sink;
}

}  // namespace flatbed::replication
