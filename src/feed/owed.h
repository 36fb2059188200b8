// Finds the files again that a restored or dropped target has lost.
#pragma once

#include <vector>

#include "feed/book.h"
#include "feed/readiness.h"

namespace flatbed {

// Marks the arrivals that are owed, and puts those of the archive before them. Returns the files that are
// nowhere to be found.
Result<std::vector<FileFacts>> FindOwed(const Feed& feed, const Book& book, const Inbox& inbox,
                                        std::vector<Arrival>& arrivals);

}  // namespace flatbed
