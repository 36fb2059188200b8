// The rules for a file that is changed, a duplicate or late (docs/feeds.md). They look at the ledger alone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "feed/book.h"
#include "feed/content.h"

namespace flatbed {

struct Ruling {
  enum class Action : uint8_t { kLoad, kSkip, kHold };

  Action action = Action::kLoad;
  Fault why{ErrorCode::kHeldBack, ""};  // if it is skipped or held
  int64_t lines_loaded = 0;             // if it continues a loaded file
  std::vector<int64_t> supersedes;
};

// The feed as if each of its on_ keys that has this choice stated it.
Feed WithAnswer(Feed feed, std::string_view choice);

class Judge {
 public:
  Judge(const Feed& feed, const Book& book) : feed_(feed), book_(book) {}

  // The content is not that of the ledger's latest file of its name, and was read beside that one's.
  Ruling RuleOn(const Content& content);

 private:
  Ruling RuleOnChanged(const Content& content, const Entry& older) const;
  Ruling RuleOnDuplicate(const FileFacts& file) const;
  Ruling RuleOnLate(const FileFacts& file);

  const Feed& feed_;
  const Book& book_;
  const Entry* newest_ = nullptr;  // in the feed's order, among the first `entries_seen_` that were loaded
  size_t entries_seen_ = 0;
};

}  // namespace flatbed
