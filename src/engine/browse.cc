#include "engine/browse.h"

#include "base/uri.h"
#include "engine/database_source.h"
#include "stores/listing.h"

namespace flatbed {
namespace {

Shown ShownAs(std::string_view name, const ObjectInfo& file) {
  return {.name = std::string(name),
          .kind = file.is_folder ? Shown::Kind::kFolder : Shown::Kind::kFile,
          .size = file.is_folder ? 0 : file.size,
          .modified = file.modified};
}

Result<std::vector<Shown>> BrowseFiles(const Location& location) {
  const auto& [store, path] = location;
  const std::optional<ObjectInfo> found = TRY(store->Find(path));
  if (found && !found->is_folder) return std::vector{ShownAs(LastPart(path), *found)};
  std::vector<Shown> shown;
  if (const auto matches = found ? nullptr : TRY(Listing::Of(location, /*opens_archives=*/false))) {
    for (const ListedFile& file : matches->files()) shown.push_back(ShownAs(file.relative, file.info));
    return shown;
  }
  std::vector<ObjectInfo> entries = TRY(store->List(path));
  std::ranges::sort(entries, PrecedesByName, &ObjectInfo::path);
  for (const ObjectInfo& entry : entries) shown.push_back(ShownAs(LastPart(entry.path), entry));
  return shown;
}

}  // namespace

Result<std::vector<Shown>> Browse(const Job& job) {
  if (!job.source_database) return BrowseFiles(TRY(Locate(job.source)));
  const auto reader = TRY(ReaderOf(job));
  std::vector<Shown> shown;
  for (const ListedTable& table : TRY(reader->ListTables()))
    shown.push_back({.name = table.name.Text(), .kind = Shown::Kind::kTable});
  return shown;
}

}  // namespace flatbed
