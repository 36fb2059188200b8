// A feed as the engine needs it: one source and one target. A feed of many tables has a route for each.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "definition/feed.h"
#include "engine/job.h"
#include "feed/receipt.h"

namespace flatbed {

enum class SourceKind : uint8_t { kFiles, kDatabase, kDeltaTable };

struct Route {
  SourceKind kind = SourceKind::kFiles;
  Job job;  // what its loads have in common
  Mode mode = Mode::kAppend;
  Identity identity;
};

struct Routes {
  Job job;  // before it was cut into tables
  std::vector<Route> each;
};

Result<Routes> RoutesOf(const Feed& feed, int threads);
// With the definitions of both ends.
Result<Job> UnlocatedJobOf(const Feed& feed, int threads);

// Of a located end: the full path of its file, or its server's address without a user.
std::string FullNameOf(const std::string& file, const std::optional<Connection>& database);

// Or is it. Both are as AddressOf gives them.
bool LiesWithin(std::string_view path, std::string_view folder);

}  // namespace flatbed
