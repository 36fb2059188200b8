#include "feed/follow/source_folder.h"

#include <sys/stat.h>

#include <filesystem>

#include "definition/load.h"
#include "engine/described_by.h"
#include "feed/inbox.h"
#include "feed/replicate/task_of_feed.h"
#include "stores/endpoint.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

struct Extent {
  std::string folder;
  bool is_deep = false;
};

// Of a folder, a glob or a file.
Extent ExtentOf(const std::string& path) {
  std::error_code error;
  if (path.ends_with('/') || fs::is_directory(path, error)) return {.folder = path, .is_deep = true};
  const size_t cut =
      path.find_last_of('/', fs::exists(path, error) ? path.npos : path.find_first_of("*?[")) + 1;
  return {.folder = cut == 0 ? "." : path.substr(0, cut),
          .is_deep = path.find('/', cut) != path.npos || path.ends_with("**")};
}

// In Replicate's layout, a folder such as public.part or _old.orders is a table's, though an inbox leaves it
// out.
std::vector<ObjectInfo> FilesOfOddlyNamedTables(const std::string& root) {
  const auto entries_of = [](const std::string& folder) {
    const auto location = Locate(folder);
    return (location.ok() ? location->store->List(folder) : location.status())
        .ValueOr(std::vector<ObjectInfo>());
  };
  std::vector<ObjectInfo> files;
  for (const ObjectInfo& folder : entries_of(root)) {
    const std::string name = fs::path(folder.path).filename();
    if (folder.is_folder && !name.starts_with('.') && IsLeftOut(name, /*is_folder=*/true))
      files.append_range(entries_of(folder.path));
  }
  return files;
}

}  // namespace

std::optional<Instant> ArrivalOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  // Rounded up, since a file that comes in the second after a deadline is late.
  return Instant(std::chrono::seconds(status.st_ctim.tv_sec + 1));
}

Result<std::optional<SourceFolder>> SourceFolder::Of(const Feed& feed) {
  Definition definition;
  if (!feed.source.definition_file.empty()) {
    ARROW_ASSIGN_OR_RAISE(definition,
                          DescribedBy(fs::path(feed.folder) / feed.source.definition_file, Role::kSource));
  }
  ARROW_RETURN_NOT_OK(ApplyKeys(feed.source.keys, definition));
  ARROW_ASSIGN_OR_RAISE(const Endpoint end,
                        FindEndpoint(feed.source.location, feed.folder, End::kSource, definition));
  if (end.database) return std::nullopt;
  SourceFolder source;
  source.feed_ = feed;
  if (feed.mode == Mode::kReplicate) {
    ARROW_ASSIGN_OR_RAISE(replication::Task task, TaskOf(feed, {}));
    source.route_.job = std::move(task.job);
    return source;
  }
  ARROW_ASSIGN_OR_RAISE(Routes routes, RoutesOf(feed, /*threads=*/1));
  source.route_ = std::move(routes.each.at(0));
  // A Delta table changes with its log.
  if (source.route_.kind == SourceKind::kDeltaTable) source.route_.job.source += "/_delta_log/";
  return source;
}

std::vector<ObjectInfo> SourceFolder::Files(const RunOptions& options, bool with_markers) const {
  std::vector<ObjectInfo> files;
  if (feed_.mode == Mode::kReplicate) files = FilesOfOddlyNamedTables(route_.job.source);
  const auto inbox = Inbox::Open(feed_, route_, options);
  if (!inbox.ok()) return files;  // a run reports it
  for (const ListedFile& file : inbox->files()) {
    files.push_back(file.info);
    if (auto marker = with_markers ? inbox->FindMarker(file.info.path).ValueOr(std::nullopt) : std::nullopt)
      files.push_back(*std::move(marker));
  }
  return files;
}

size_t SourceFolder::Fingerprint(const RunOptions& options) const {
  size_t sum = 0;
  for (const ObjectInfo& file : Files(options, /*with_markers=*/!feed_.marker.empty()))
    sum += std::hash<std::string>()(file.path + '\n' + file.version);
  return sum;
}

std::vector<Sighting> SourceFolder::Sightings(const RunOptions& options) const {
  std::vector<Sighting> sightings;
  for (const ObjectInfo& file : Files(options, /*with_markers=*/false)) {
    const Instant modified(std::chrono::seconds(file.modified / 1'000'000));
    sightings.push_back({file.path, ArrivalOf(file.path).value_or(modified)});
  }
  return sightings;
}

std::vector<std::string> SourceFolder::Folders() const {
  if (const auto source = Locate(route_.job.source); !source.ok() || !source->store->is_local()) return {};
  const Extent within = ExtentOf(route_.job.source);
  std::vector<std::string> folders = {within.folder};
  if (!within.is_deep) return folders;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(within.folder, fs::directory_options::skip_permission_denied,
                                              error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    std::error_code gone;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory(gone)) {
      folders.push_back(entry->path());
    }
  }
  return folders;
}

}  // namespace flatbed
