#include "feed/owed.h"

#include <algorithm>
#include <unordered_map>

#include "feed/content.h"

namespace flatbed {

Result<std::vector<FileFacts>> FindOwed(const Feed& feed, const Book& book, const Inbox& inbox,
                                        std::vector<Arrival>& arrivals) {
  const Account& account = book.account();
  if (account.owed.empty()) return std::vector<FileFacts>();
  std::unordered_map<std::string_view, Arrival*> by_name;
  for (Arrival& arrival : arrivals) by_name[arrival.facts.name] = &arrival;
  const bool replaces = book.route().mode == Mode::kReplace;

  std::vector<Arrival> archived;
  std::vector<FileFacts> missing;
  for (size_t place = 0; place < account.owed.size(); ++place) {
    const FileFacts& file = account.owed[place];
    const auto found = by_name.find(file.name);
    Arrival* const namesake = found != by_name.end() ? found->second : nullptr;
    if (namesake != nullptr && !namesake->owed_place) {
      const Result<Content> content = ReadContent(inbox.At(namesake->path), file.name, &file);
      if (content.ok() && content->facts.xxh128 == file.xxh128) namesake->owed_place = place;
      if (content.ok() && (content->facts.xxh128 == file.xxh128 || content->starts_with_older)) continue;
    }
    const auto is_newer = [&](const FileFacts& other) { return Precedes(feed, file, other); };
    if (replaces && (namesake != nullptr || std::ranges::any_of(arrivals, is_newer, &Arrival::facts) ||
                     std::ranges::any_of(account.entries(), is_newer, &Entry::file)))
      continue;
    if (const auto path = TRY(inbox.FindInArchive(file))) {
      archived.push_back({.path = *path, .facts = file, .owed_place = place, .is_in_archive = true});
    } else if (namesake == nullptr || feed.on_changed != OnChanged::kSupersede) {
      missing.push_back(file);
    }
  }
  arrivals.insert_range(arrivals.begin(), archived);
  return missing;
}

}  // namespace flatbed
