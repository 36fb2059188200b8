// Writes text whose definition has `records`. The rows become the type that `record` names, and each type
// that stands once is written before or after them, with its counts and sums computed (docs/records.md).
#pragma once

#include <memory>

#include "batch/sink.h"
#include "formats/format.h"
#include "formats/text/style.h"

namespace flatbed {

Result<std::unique_ptr<Sink>> OpenRecordsSink(const SinkRequest& request, const MakeStyle& make_style);

}  // namespace flatbed
