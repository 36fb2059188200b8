// What can be told of a feed without its agent.
#pragma once

#include "console/api/route.h"

namespace flatbed::console {

// The arguments are a FeedInput with a `project_id`, and `secrets` are all that the feed will have. The
// result has its `references`, as PlanOf takes them, and its `source`, `target` and `mode` for people.
Result<JsonValue> CheckFeed(const Call& call, const JsonValue& secrets);

}  // namespace flatbed::console
