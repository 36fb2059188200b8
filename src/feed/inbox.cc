#include "feed/inbox.h"

#include <algorithm>
#include <filesystem>

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "feed/content.h"
#include "feed/state.h"
#include "stores/endpoint.h"
#include "stores/openpgp/openpgp.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigitsInName = 12;

// Without its extensions.
std::string StemOf(const std::string& path) {
  return path.substr(0, path.find('.', path.size() - LastPart(path).size() + 1));
}

// For when its own is taken: june.csv becomes june.0123456789ab.csv.
std::string SecondNameOf(const FileFacts& file) {
  const std::string stem = StemOf(file.name);
  const std::string mark =
      file.xxh128.empty() ? std::to_string(file.modified) : file.xxh128.substr(0, kDigitsInName);
  return Formatted("{}.{}{}", stem, mark, file.name.substr(stem.size()));
}

Result<std::string> NameIn(const Location& folder, const FileFacts& file) {
  const Location place{folder.store, folder.path + "/" + file.name};
  return !TRY(place.store->Has(place.path)) || TRY(HasContent(place, file)) ? file.name : SecondNameOf(file);
}

// The feed's own files and folders, as full paths.
std::vector<std::string> OwnPaths(const Feed& feed, const Job& job, const RunOptions& options) {
  std::vector<std::string> paths = {feed.path, StateRootOf(feed, options.state),
                                    fs::path(feed.folder) / "connections.yaml"};
  for (const std::string& file : {feed.source.definition_file, feed.target.definition_file}) {
    // A sample may well be one of the files to load.
    if (file.ends_with(".yaml") || file.ends_with(".yml")) paths.push_back(fs::path(feed.folder) / file);
  }
  if (!options.report.empty()) paths.push_back(options.report);
  if (!job.target_database) paths.push_back(job.target.value_or(""));
  if (job.target_database && !job.target_database->path.empty()) {
    for (const char* end : {"", "-wal", "-shm", "-journal"}) paths.push_back(job.target_database->path + end);
  }
  std::ranges::transform(paths, paths.begin(), AddressOf);
  return paths;
}

}  // namespace

std::string NameInLedger(const ListedFile& file) {
  return IsUtf8(file.relative) ? file.relative : Printable(file.relative);
}

bool Precedes(const Feed& feed, const FileFacts& a, const FileFacts& b) {
  if (feed.order_by == OrderBy::kModified && a.modified != b.modified) return a.modified < b.modified;
  return PrecedesByName(a.name, b.name);
}

Result<Inbox> Inbox::Open(const Feed& feed, const Route& route, const RunOptions& options) {
  Inbox inbox(feed);
  std::vector<std::string> own = OwnPaths(feed, route.job, options);
  const Location source =
      TRY(openpgp::LocateDecrypted(route.job.source, route.job.source_definition.openpgp));
  inbox.archive_ =
      TRY(FolderInSameStore(source.path, feed.archive.empty() ? "archive" : feed.archive, feed.folder));
  if (inbox.after_load() == AfterLoad::kArchive || !feed.archive.empty())
    own.push_back(AddressOf(inbox.archive_));
  if (!feed.quarantine.empty()) {
    inbox.quarantine_ = TRY(FolderInSameStore(source.path, feed.quarantine, feed.folder));
    own.push_back(AddressOf(inbox.quarantine_));
  }
  if (!feed.rejects.empty()) own.push_back(AddressOf(TRY(FindFile(feed.rejects, feed.folder))));

  const auto is_apart = [&](const ObjectInfo& entry) {
    const std::string_view name = LastPart(entry.path);
    if (!entry.is_folder && !feed.marker.empty() && name.ends_with(feed.marker)) return true;
    const auto may_be = [&](const std::string& path) { return path.ends_with(name); };
    return (entry.is_folder || std::ranges::any_of(own, may_be)) &&
           std::ranges::contains(own, AddressOf(entry.path));
  };
  ARROW_ASSIGN_OR_RAISE(inbox.listing_, Listing::OfInbox(source, is_apart));
  if (inbox.listing_) {
    inbox.root_ = inbox.listing_->root();
  } else {
    const fs::path path = source.path;
    inbox.root_ = {source.store, path.has_parent_path() ? path.parent_path() : "."};
    if (const auto file = TRY(source.store->Find(source.path))) {
      inbox.single_.push_back({.name = source.path, .relative = path.filename(), .info = *file});
    } else if (source.store->has_empty_folders() &&
               (!path.has_extension() || !TRY(source.store->Has(inbox.root_.path)))) {
      return Status::IOError("the source ", Printable(source.path), " does not exist");
    }
  }
  const std::string root = AddressOf(inbox.root_.path);
  for (const std::string& folder :
       {route.job.target_database ? "" : route.job.target.value_or(""),
        inbox.after_load() == AfterLoad::kArchive ? inbox.archive_ : "", inbox.quarantine_}) {
    if (!folder.empty() && AddressOf(folder) == root) {
      return Mistake("{}: the feed both reads and writes the folder {}, and would load its own files",
                     feed.PlaceOf("source"), Printable(folder));
    }
  }
  return inbox;
}

std::string Inbox::PathOf(const std::string& name) const {
  return store().is_local() ? (fs::path(root_.path) / name).lexically_normal().string()
                            : Joined(root_.path, name);
}

Result<std::optional<ObjectInfo>> Inbox::FindMarker(const std::string& path) const {
  for (const std::string& stem : {path, fs::path(path).replace_extension().string(), StemOf(path)}) {
    if (auto marker = TRY(store().Find(stem + feed_.marker))) return marker;
  }
  return std::nullopt;
}

AfterLoad Inbox::after_load() const {
  return feed_.after_load.value_or(feed_.archive.empty() ? AfterLoad::kLeave : AfterLoad::kArchive);
}

// It goes before its file, since one that was left behind would vouch for the next upload of that name.
Status Inbox::RemoveMarker(const std::string& path) const {
  if (feed_.marker.empty()) return Status::OK();
  const std::optional<ObjectInfo> marker = TRY(FindMarker(path));
  if (!marker) return Status::OK();
  const std::string start = marker->path.substr(0, marker->path.size() - feed_.marker.size()) + ".";
  if (start == path + ".") return store().Remove(marker->path);
  for (const ListedFile& other : files()) {
    const bool may_share_it = other.info.path.starts_with(start) && other.info.path != path;
    if (may_share_it && TRY(store().Has(other.info.path))) return Status::OK();
  }
  return store().Remove(marker->path);
}

Status Inbox::Send(const std::string& path, const FileFacts& file, const std::string& folder) const {
  std::string to;
  if (!folder.empty()) to = folder + "/" + TRY(NameIn(At(folder), file));
  // A copy that is there already came with an earlier delivery, or with a move that was cut short.
  const bool is_moved = !to.empty() && !TRY(HasContent(At(to), file));
  if (is_moved) ARROW_RETURN_NOT_OK(store().MakeFolders(fs::path(to).parent_path()));
  store().Unpin(path);
  const std::optional<ObjectInfo> now = TRY(store().Find(path));
  if (!now || now->version != file.version) return Status::OK();
  ARROW_RETURN_NOT_OK(RemoveMarker(path));
  return is_moved ? store().Move(path, to) : store().Remove(path);
}

Status Inbox::Dismiss(const std::string& path, const FileFacts& file) const {
  if (after_load() == AfterLoad::kLeave) return Status::OK();
  return Send(path, file, after_load() == AfterLoad::kArchive ? archive_ : "");
}

Result<std::optional<std::string>> Inbox::FindInArchive(const FileFacts& file) const {
  for (const std::string& name : {SecondNameOf(file), file.name}) {
    if (std::string path = archive_ + "/" + name; TRY(HasContent(At(path), file))) return std::optional(path);
  }
  return std::nullopt;
}

Result<std::string> Inbox::NameInQuarantine(const FileFacts& file) const {
  return NameIn(At(quarantine_), file);
}

Status Inbox::Quarantine(const std::string& path, const FileFacts& file) const {
  return Send(path, file, quarantine_);
}

}  // namespace flatbed
