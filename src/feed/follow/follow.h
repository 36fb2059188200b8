// Keeps a feed's schedule (docs/schedules.md): a run at once, and then whenever one is due or a file comes.
#pragma once

#include <functional>

#include "feed/alerts/alerted_feed.h"

namespace flatbed {

// Returns kOk once `options.stop` is requested and the load in progress has ended. It fails only with a
// mistake in the schedule. It returns early with the verdict of a run that `on_run` has heard of: a first run
// that is mistaken, or a stream that a mistake or refusal ends.
Result<Verdict> Follow(AlertedFeed& feed, RunOptions options,
                       const std::function<void(const RunReport&)>& on_run);

}  // namespace flatbed
