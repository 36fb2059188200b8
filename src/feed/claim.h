// Whether a feed may write to its target. Where going on could double rows, leave a gap or destroy another's
// rows, it stops and asks (docs/feeds.md).
#pragma once

#include <string>

#include "definition/introduced.h"
#include "feed/book.h"
#include "feed/run.h"

namespace flatbed {

// Records the answers that the options give. A question that they leave open is a mistake.
Status Claim(Book& book, const RunOptions& options, const std::string& run);

// A feed with this one's name or source, which it may be a copy of. Null unless this one is new to the
// target.
const Account* FindKin(const Book& book);

}  // namespace flatbed
