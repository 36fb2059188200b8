#include "stores/local/file_changes.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "stores/local/staged_entry.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

Status MoveOver(const fs::path& from, const fs::path& to) {
  const std::string name = Printable(to.string());
  const Descriptor file(open(from.c_str(), O_RDONLY | O_CLOEXEC), name);
  if (!file.is_open()) return errno == ENOENT ? Status::OK() : SystemFailure("publish", name);
  if (struct stat old{}; stat(to.c_str(), &old) == 0) ARROW_RETURN_NOT_OK(InheritAccess(file, to, old));
  std::error_code error;
  fs::create_directories(to.parent_path(), error);
  if (error) return Status::IOError("cannot publish ", name, ": ", error.message());
  return std::rename(from.c_str(), to.c_str()) == 0 ? Status::OK() : SystemFailure("publish", name);
}

}  // namespace

Status ChangeLocalFiles(const std::string& folder, const FileChanges& changes) {
  const fs::path root = folder;
  std::set<std::string> changed;
  const auto note_folders_of = [&](fs::path path) {
    while (!path.empty()) changed.insert(path = path.parent_path());
  };
  for (const auto& [from, to] : changes.moves) {
    ARROW_RETURN_NOT_OK(MoveOver(root / from, root / to));
    note_folders_of(to);
  }
  for (const std::string& name : changes.removals) {
    if (unlink((root / name).c_str()) != 0 && errno != ENOENT)
      return SystemFailure("remove", Printable((root / name).string()));
    for (fs::path above = fs::path(name).parent_path(); !above.empty(); above = above.parent_path())
      rmdir((root / above).c_str());
    note_folders_of(name);
  }
  return SyncAll(root, {changed.upper_bound(""), changed.end()});
}

}  // namespace flatbed
