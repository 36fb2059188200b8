#include "replication/folder/staging.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <set>

#include "base/limits.h"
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

Result<bool> HaveSameBytes(Store& store, const std::string& a, const std::string& b) {
  ARROW_ASSIGN_OR_RAISE(const auto first, store.Open(a));
  ARROW_ASSIGN_OR_RAISE(const auto second, store.Open(b));
  if (first->size() != second->size()) return false;
  for (int64_t offset = 0; offset < first->size(); offset += kMiB) {
    ARROW_ASSIGN_OR_RAISE(const std::string of_first, first->ReadString(offset, kMiB));
    ARROW_ASSIGN_OR_RAISE(const std::string of_second, second->ReadString(offset, kMiB));
    if (of_first != of_second) return false;
  }
  return true;
}

Status InTheWay(const std::string& path) {
  return Mistake("{} is not this feed's, and has the name of its next file; move it away", Printable(path));
}

}  // namespace

Status MoveOnce(Store& store, const std::string& from, const std::string& to) {
  const bool has_both = TRY(store.Has(to)) && store.Resolved(from) != store.Resolved(to);
  return has_both && TRY(HaveSameBytes(store, from, to)) ? store.Remove(from) : store.Move(from, to);
}

Staging::~Staging() {
  for (const std::string& path : unsealed_) std::ignore = root_.store->Remove(FullPathOf(path));
}

Result<std::unique_ptr<StagedFile>> Staging::Create(const std::string& relative_path) {
  const std::string temporary = TemporaryPathOf(relative_path);
  std::string path = FullPathOf(temporary);
  const std::scoped_lock lock(mutex_);
  if (!root_.store->is_local()) {
    if (!uploads_) uploads_ = TRY(root_.store->StageFolder(root_.path, {.mode = FolderMode::kAdd}));
    return uploads_->Create(temporary);
  }
  if (!TRY(root_.store->Has(FolderOf(path)))) ARROW_RETURN_NOT_OK(root_.store->MakeFolders(FolderOf(path)));
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE), "");
  if (!file.is_open()) return SystemFailure("create", Printable(path));
  unsealed_.push_back(temporary);
  return std::make_unique<TemporaryFile>(std::move(path));
}

Result<std::string> Staging::Seal() {
  if (const auto uploads = std::move(uploads_))
    ARROW_RETURN_NOT_OK(root_.store->PublishStaged(TRY(uploads->Seal())));
  if (unsealed_.empty()) return "";
  std::vector<std::string> entries = unsealed_;
  entries.append_range(FoldersOf(unsealed_));
  ARROW_RETURN_NOT_OK(SyncAll(root_.path, entries));
  for (const std::string& path : unsealed_) {
    if (!TRY(root_.store->Has(FullPathOf(path))))
      return Status::IOError(Printable(FullPathOf(path)), " was taken away before it was published");
  }
  unsealed_.clear();
  return "";
}

Status Staging::Publish(std::span<const std::string> paths) const {
  if (paths.empty()) return Status::OK();
  if (root_.store->is_local()) return PublishLocally(paths);
  for (const std::string& path : paths) {
    const std::string from = FullPathOf(TemporaryPathOf(path));
    if (!TRY(root_.store->Has(from))) continue;
    const Status status = MoveOnce(*root_.store, from, FullPathOf(path));
    if (!status.ok()) return IsMistake(status) ? InTheWay(FullPathOf(path)) : status;
  }
  return Status::OK();
}

// With one sync for all.
Status Staging::PublishLocally(std::span<const std::string> paths) const {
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
      return InTheWay(to);
    }
  }
  return SyncAll(root_.path, FoldersOf(paths));
}

}  // namespace flatbed::replication::folder
