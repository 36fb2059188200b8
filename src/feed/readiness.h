// Tells a file that has arrived from one that is still being written (docs/feeds.md).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "feed/inbox.h"
#include "feed/loader.h"

namespace flatbed {

enum class Readiness : uint8_t { kReady, kUnsettled, kUnmarked, kGone };

// A file that the ledger does not have in this version.
struct Arrival {
  std::string path;
  FileFacts facts;  // without its content, until that is read
  Readiness readiness = Readiness::kReady;
  // Among the files that the target has lost. They were accepted once, and are not judged again.
  std::optional<size_t> owed_place;
  bool is_in_archive = false;
};

// Sets the readiness of each. If the run may wait, it does so once, for all.
Status AwaitReadiness(Run& run, const Inbox& inbox, const Definition& source, std::vector<Arrival>& arrivals);

}  // namespace flatbed
