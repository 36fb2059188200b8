// Delta Lake tables.
#pragma once

#include "formats/format.h"

namespace flatbed {

Result<bool> IsDeltaTable(const Location& location);
// States the latest version, so that every pass of a job reads the same rows whatever is committed meanwhile.
Status PinDeltaVersion(SourceRequest& request);

Result<std::unique_ptr<Source>> OpenDeltaSource(const SourceRequest& request);
Result<std::unique_ptr<Sink>> OpenDeltaSink(const SinkRequest& request);

}  // namespace flatbed
