#include "feed/judge.h"

#include "base/formatted.h"
#include "base/text.h"
#include "feed/inbox.h"

namespace flatbed {
namespace {

using Action = Ruling::Action;

Ruling Changed(std::string_view how) {
  return {Action::kHold,
          {ErrorCode::kChangedFile, Formatted("the file has changed since it was loaded{}", how)}};
}

Ruling ByRule(OnOddFile rule, ErrorCode code, const std::string& finding, std::string_view key) {
  if (rule == OnOddFile::kLoad) return {};
  if (rule == OnOddFile::kSkip) return {Action::kSkip, {code, finding}};
  return {Action::kHold, {code, Formatted("{0}; remove it, or state {1}: skip or {1}: load", finding, key)}};
}

}  // namespace

Feed WithAnswer(Feed feed, std::string_view choice) {
  if (choice == "load") feed.on_duplicate = feed.on_late = OnOddFile::kLoad;
  if (choice == "skip") feed.on_duplicate = feed.on_late = OnOddFile::kSkip;
  if (choice == "append") feed.on_changed = OnChanged::kAppend;
  if (choice == "supersede") feed.on_changed = OnChanged::kSupersede;
  return feed;
}

Ruling Judge::RuleOn(const Content& content) {
  if (book_.route().mode != Mode::kAppend) return RuleOnLate(content.facts);
  // The name of a file that was archived or deleted is free for a new one, but not for the same rows again.
  const Entry* const older = book_.account().Find(content.facts.name);
  const bool is_changed =
      older != nullptr && older->has_rows &&
      (!older->is_to_go || content.starts_with_older || feed_.on_changed == OnChanged::kSupersede);
  return is_changed ? RuleOnChanged(content, *older) : RuleOnDuplicate(content.facts);
}

Ruling Judge::RuleOnChanged(const Content& content, const Entry& older) const {
  Ruling ruling;
  switch (feed_.on_changed) {
    case OnChanged::kRefuse:
      // A watermark tells the new rows from the old.
      if (!feed_.watermark.field.empty() && !feed_.places.contains("on_changed")) return ruling;
      return Changed(
          "; on_changed: append loads the rows added at its end, and on_changed: supersede puts its rows in "
          "place of the old ones");
    case OnChanged::kAppend:
      if (!content.starts_with_older)
        return Changed(", and not just by rows at its end, as on_changed: append needs");
      if (content.continues_its_last_line) return Changed(", and the last line that was loaded has grown");
      ruling.lines_loaded = older.lines;
      break;
    case OnChanged::kSupersede:
      for (const Entry* part = &older; part != nullptr; part = part->continues)
        ruling.supersedes.insert(ruling.supersedes.begin(), part->receipt);
      break;
  }
  return ruling;
}

Ruling Judge::RuleOnDuplicate(const FileFacts& file) const {
  const Account& own = book_.account();
  for (const Account& account : book_.ledger().accounts()) {
    const Entry* const twin = &account == &own || !own.is_afresh ? account.FindContent(file.xxh128) : nullptr;
    if (twin == nullptr) continue;
    const std::string by = &account == &own ? "" : " by the feed " + Quoted(account.identity.feed);
    return ByRule(
        feed_.on_duplicate, ErrorCode::kDuplicateFile,
        Formatted("the file has the same content as {}, which was loaded{}", Printable(twin->file.name), by),
        "on_duplicate");
  }
  return {};
}

Ruling Judge::RuleOnLate(const FileFacts& file) {
  const std::deque<Entry>& entries = book_.account().entries();
  for (; entries_seen_ < entries.size(); ++entries_seen_) {
    const Entry& entry = entries[entries_seen_];
    if (entry.is_loaded() && (newest_ == nullptr || !Precedes(feed_, entry.file, newest_->file)))
      newest_ = &entry;
  }
  if (newest_ == nullptr || !Precedes(feed_, file, newest_->file)) return {};
  return ByRule(
      feed_.on_late, ErrorCode::kLateFile,
      Formatted("the file comes before {}, which was loaded, so its rows may be older than the target's",
                Printable(newest_->file.name)),
      "on_late");
}

}  // namespace flatbed
