// Rows that are kept in memory as they are: a sink for a small table, and its parts for other sinks.
#pragma once

#include <arrow/record_batch.h>

#include <memory>

#include "batch/sink.h"

namespace flatbed {

struct MemoryPart final : Part {
  size_t bytes() const override { return size; }

  arrow::RecordBatchVector batches;
  size_t size = 0;
};

// Seals MemoryParts.
std::unique_ptr<Encoder> MakeMemoryEncoder();

// Empties `batches` and appends to it. Past `most_bytes` it refuses the file.
std::unique_ptr<Sink> OpenMemorySink(arrow::RecordBatchVector& batches, size_t most_bytes);

}  // namespace flatbed
