// Looking at a feed without running it, and making it forget (docs/feeds.md). `state` is as in RunOptions.
// Each gives lines of text for people.
#pragma once

#include <functional>
#include <string>

#include "base/status.h"
#include "definition/feed.h"

namespace flatbed {

// Its history, position and held files. It changes nothing, and may be called while the feed runs. `text` has
// what the state folder tells, even if the target cannot be reached.
Status DescribeStatus(const Feed& feed, const std::string& state, std::string& text);

struct Verified {
  void Say(std::string_view label, const std::string& finding);
  void Mismatch(const std::string& finding);

  std::string text;
  bool is_sound = true;
};
// The target against its receipts and the source.
Result<Verified> VerifyFeed(const Feed& feed, const std::string& state, int threads);

// `agrees` is given what would be forgotten, before anything is. The target keeps its rows.
Status ResetFeed(const Feed& feed, const std::string& state,
                 const std::function<bool(const std::string&)>& agrees);

}  // namespace flatbed
