// What feed/inspect.h does, for a feed whose mode is `replicate`.
#pragma once

#include "feed/inspect.h"

namespace flatbed {

// `text` has what the source tells, even if the target cannot be reached.
Status DescribeReplication(const Feed& feed, std::string& text);
Result<Verified> VerifyReplication(const Feed& feed);
// The caller holds the lock of the state folder.
Status ResetReplication(const Feed& feed, const std::function<bool(const std::string&)>& agrees);

}  // namespace flatbed
