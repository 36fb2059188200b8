#include "replication/folder/staging.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <set>

#include "base/text.h"
#include "replication/folder/names.h"
#include "stores/local/staging.h"

namespace flatbed::replication::folder {
namespace {

class TemporaryFile final : public StagedFile {
 public:
  explicit TemporaryFile(std::string path) : path_(std::move(path)) {}

  Status Write(std::string_view bytes) override {
    if (bytes.empty()) return Status::OK();
    std::string name = Printable(path_);
    const Descriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), std::move(name));
    return file.is_open() ? writer_.Write(file, bytes) : SystemFailure("write", file.name());
  }
  // All files are synced together.
  Result<std::string> Seal() override { return ""; }

 private:
  std::string path_;
  EagerWriter writer_;
};

std::string FolderOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

std::vector<std::string> FoldersOf(std::span<const std::string> paths) {
  std::set<std::string> folders;
  for (const std::string& path : paths) folders.insert(FolderOf(path));
  return {folders.begin(), folders.end()};
}

}  // namespace

std::string FullFolderPath(const std::string& folder) {
  const std::filesystem::path path = FinalPath(folder);
  return path.has_filename() ? path : path.parent_path();
}

Staging::~Staging() {
  for (const std::string& path : unsealed_) std::ignore = root_.store->Remove(FullPathOf(path));
}

Result<std::unique_ptr<StagedFile>> Staging::Create(const std::string& relative_path) {
  const std::string temporary = TemporaryPathOf(relative_path);
  std::string path = FullPathOf(temporary);
  const std::scoped_lock lock(mutex_);
  if (!root_.store->Find(FolderOf(path))) ARROW_RETURN_NOT_OK(root_.store->MakeFolders(FolderOf(path)));
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE), "");
  if (!file.is_open()) return SystemFailure("create", Printable(path));
  unsealed_.push_back(temporary);
  return std::make_unique<TemporaryFile>(std::move(path));
}

Result<std::string> Staging::Seal() {
  if (unsealed_.empty()) return "";
  std::vector<std::string> entries = unsealed_;
  entries.append_range(FoldersOf(unsealed_));
  ARROW_RETURN_NOT_OK(SyncAll(root_.path, entries));
  for (const std::string& path : unsealed_) {
    if (!root_.store->Find(FullPathOf(path)))
      return Status::IOError(Printable(FullPathOf(path)), " was taken away before it was published");
  }
  unsealed_.clear();
  return "";
}

Status Staging::Publish(std::span<const std::string> paths) const {
  if (paths.empty()) return Status::OK();
  for (const std::string& path : paths) {
    const std::string from = FullPathOf(TemporaryPathOf(path));
    const std::string to = FullPathOf(path);
    const bool is_moved = MoveIfAbsent(from.c_str(), to.c_str()) == 0;
    if (!is_moved && errno == ENOENT) continue;
    if (!is_moved && errno != EEXIST) return SystemFailure("publish", Printable(to));
    // Where a rename has to be a link, the file has both names for a time.
    if (root_.store->IsSameFile(from, to)) {
      ARROW_RETURN_NOT_OK(root_.store->Remove(from));
    } else if (!is_moved) {
      return Mistake("{} is not this feed's, and has the name of its next file; move it away", Printable(to));
    }
  }
  return SyncAll(root_.path, FoldersOf(paths));
}

}  // namespace flatbed::replication::folder
