#include "replication/layout/backlog.h"

#include <algorithm>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed::replication::layout {
namespace {

auto PastOf(const std::vector<DataFile>& files, const Bookmark& bookmark) {
  return files | std::views::filter(
                     [&bookmark](const DataFile& file) { return file.has_data && bookmark.IsPast(file); });
}

// The tally tells whether the files are the same. If they are not, some have gone, which does no harm, or one
// has come, which its time shows.
const DataFile* FindNewcomer(const std::vector<DataFile>& files, const Bookmark& bookmark, Tally& known,
                             int64_t& last_arrival) {
  Tally found;
  for (const DataFile& file : PastOf(files, bookmark)) {
    if (const auto facts = file.load ? FactsOf(file) : FileFacts{}) found.Add(file, *facts);
  }
  const Tally before = std::exchange(known, found);
  if (found == before) return nullptr;
  const DataFile* newest = nullptr;
  int64_t arrival = 0;
  for (const DataFile& file : PastOf(files, bookmark)) {
    const auto facts = FactsOf(file);
    if (!facts || facts->arrived < arrival) continue;
    newest = &file;
    arrival = facts->arrived;
  }
  last_arrival = std::max(last_arrival, arrival);
  return arrival > bookmark.last_arrival || found.count > before.count ? newest : nullptr;
}

}  // namespace

std::vector<const DataFile*> FilesAfter(const Bookmark& bookmark, const TableFiles& files) {
  std::vector<const DataFile*> after;
  for (const auto* kind : {&files.loads, &files.changes}) {
    for (const DataFile& file : *kind) {
      if (bookmark.starts_over || !bookmark.IsPast(file)) after.push_back(&file);
    }
  }
  std::ranges::sort(after, [](const DataFile* a, const DataFile* b) {
    if (a->load && b->load) return *a->load < *b->load;
    return a->load || b->load ? a->load.has_value() : ChangePrecedes(a->stem, b->stem);
  });
  return after;
}

std::optional<Objection> ReviewPast(const TableFiles& files, Bookmark& bookmark) {
  int64_t last_arrival = bookmark.last_arrival;
  const DataFile* const load = FindNewcomer(files.loads, bookmark, bookmark.loads, last_arrival);
  const DataFile* const change = FindNewcomer(files.changes, bookmark, bookmark.changes, last_arrival);
  bookmark.last_arrival = last_arrival;
  const auto last = std::ranges::find(files.changes, bookmark.last_change, &DataFile::stem);
  const auto facts = last != files.changes.end() && last->has_data ? FactsOf(*last) : std::nullopt;
  const bool is_resized = facts && std::exchange(bookmark.last_change_size, facts->size) != facts->size;

  const auto objection = [](const DataFile& file, ErrorCode code, const std::string& cause) {
    return Objection{
        file.path,
        {code, Formatted("{}, so the table has stopped; {}, and run --adopt goes on without this file", cause,
                         kAfreshAdvice)}};
  };
  if (load != nullptr) {
    return objection(*load, ErrorCode::kChangedFile,
                     "this load file has come or changed after its turn, as in a reload");
  }
  if (change != nullptr) {
    return objection(*change, ErrorCode::kLateFile,
                     Formatted("the file is new, and does not come after {}, which was applied",
                               Printable(bookmark.last_change)));
  }
  if (is_resized)
    return objection(*last, ErrorCode::kChangedFile, "the file has changed since it was applied");
  return std::nullopt;
}

int64_t CountLostFiles(const Bookmark& bookmark, const TableFiles& files) {
  const bool has_new_load = std::ranges::any_of(files.loads, [&](const DataFile& file) {
    return FactsOf(file).value_or(FileFacts{}).arrived > bookmark.last_arrival;
  });
  const int64_t kept = std::ranges::distance(PastOf(files.loads, bookmark)) +
                       std::ranges::distance(PastOf(files.changes, bookmark));
  return has_new_load ? 0 : std::max<int64_t>(bookmark.load_count + bookmark.change_count - kept, 0);
}

}  // namespace flatbed::replication::layout
