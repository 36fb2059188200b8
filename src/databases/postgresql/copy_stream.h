// The rows of a query, as the tuples or lines of a COPY.
#pragma once

#include <memory>
#include <string>

#include "databases/postgresql/snapshot.h"
#include "databases/reading/row_stream.h"

namespace flatbed::postgresql {

enum class CopyFormat : uint8_t { kBinary, kText };

// Unless the stream is read to its end, the session is good for nothing more.
Result<std::unique_ptr<RowStream>> OpenCopyStream(Snapshot::Lease session, const std::string& query,
                                                  CopyFormat format = CopyFormat::kBinary);

}  // namespace flatbed::postgresql
