// Which keys mean something to a feed whose mode is `replicate`. That depends on what its two ends are.
#pragma once

#include "definition/feed.h"
#include "engine/job.h"

namespace flatbed {

// `job` is located. A key that would be passed over is a mistake with its place.
Status CheckReplicationKeys(const Feed& feed, const Job& job);

}  // namespace flatbed
