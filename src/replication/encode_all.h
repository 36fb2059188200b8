// Replication rejects no rows: one that its target cannot hold stops the feed.
#pragma once

#include "batch/sink.h"

namespace flatbed::replication {

// The first row error becomes a refusal.
inline Status EncodeAll(Encoder& encoder, std::shared_ptr<arrow::RecordBatch> rows) {
  Batch batch{.rows = std::move(rows)};
  ARROW_RETURN_NOT_OK(encoder.Add(batch));
  if (batch.errors.empty()) return Status::OK();
  const RowError& error = batch.errors[0];
  return Refuse({.code = error.fault.code, .message = error.fault.message, .field = error.field});
}

}  // namespace flatbed::replication
