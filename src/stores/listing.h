// The files that a folder, a glob or a zip archive stands for (docs/many-files.md).
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "stores/pins.h"
#include "stores/store.h"
#include "stores/zip.h"

namespace flatbed {

struct ListedFile {
  std::string name;      // for people: the path, through any archive
  std::string relative;  // to the folder, or to the part of a glob before its first wildcard
  ObjectInfo info;       // of an entry, with the archive's path and version
  std::optional<size_t> entry;
};

// The order of names in which digits compare as numbers.
bool PrecedesByName(std::string_view a, std::string_view b);

// Whether a name is that of something hidden, or of an upload in progress.
bool IsLeftOut(std::string_view name, bool is_folder);

class Listing {
 public:
  // Null if the location is one file, or a pipe. With `opens_archives`, a zip stands for its entries.
  static Result<std::shared_ptr<Listing>> Of(const Location& location, bool opens_archives);
  // For a folder to which files come and from which they go: it may be empty, and the files and folders that
  // `is_apart` names are left out.
  using IsApart = std::function<bool(const ObjectInfo&)>;
  static Result<std::shared_ptr<Listing>> OfInbox(const Location& location, const IsApart& is_apart);

  // In order of their names. Only an inbox may have none.
  const std::vector<ListedFile>& files() const { return files_; }
  // The folder or archive.
  const Location& root() const { return root_; }
  // One of files(), as it was listed or not at all. Thread-safe.
  Result<std::shared_ptr<Object>> Open(const ListedFile& file);
  // Changes only what people see.
  void SetName(size_t file, std::string name) { files_[file].name = std::move(name); }

 private:
  class Walk;

  static Result<std::shared_ptr<Listing>> Make(const Location& location, bool opens_archives,
                                               const IsApart& is_apart);
  std::shared_ptr<Object> PinFrom(size_t first);

  Location root_;
  std::vector<ListedFile> files_;
  std::mutex mutex_;
  Pins pins_;
  std::string archive_path_;
  std::shared_ptr<ZipArchive> archive_;  // the last one opened
};

}  // namespace flatbed
