// Whether a file is the one that comes next in its table, by its name and by what its .dfm says of others.
#pragma once

#include <optional>
#include <string>

#include "replication/layout/bookmark.h"
#include "replication/layout/metadata.h"

namespace flatbed::replication::layout {

// `before` has passed all the files before this one, and `metadata` may be null.

// Why the file can never be applied after those.
std::optional<Refusal> ObjectionTo(const DataFile& file, const Metadata* metadata, const Bookmark& before);
// The file that should have come before it, for a message; empty if none is known to be missing.
std::string FindGap(const DataFile& file, const Metadata* metadata, const Bookmark& before);
// Whether its load or its last transaction goes on in the next file.
bool IsContinued(const DataFile& file, const Metadata* metadata, const Bookmark& before);

}  // namespace flatbed::replication::layout
