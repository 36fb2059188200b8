#include "stores/local/staged_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <vector>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/confinement.h"
#include "stores/local/staging.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCreate = "folder create";
constexpr std::string_view kExchange = "folder exchange";
constexpr std::string_view kMoveFiles = "folder add";

Status NotEmpty(std::string_view path) {
  return Mistake("{} exists and is not empty; --overwrite replaces it", Printable(path));
}

std::string InodeOf(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
}

// Calls `visit(relative_path, type)` for all below `folder`, a folder before what it holds. Links are not
// followed, nor staged folders.
Status Walk(const fs::path& folder, const auto& visit) {
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, error); !error && each != end(each);
       each.increment(error)) {
    if (IsStagedName(each->path().filename())) each.disable_recursion_pending();
    ARROW_RETURN_NOT_OK(
        visit(each->path().lexically_relative(folder).string(), each->symlink_status(error).type()));
  }
  return error ? Status::IOError("cannot list ", Printable(folder.string()), ": ", error.message())
               : Status::OK();
}

class FileInFolder final : public StagedFile {
 public:
  explicit FileInFolder(Descriptor file) : file_(std::move(file)) {}
  Status Write(std::string_view bytes) override { return writer_.Write(file_, bytes); }
  Result<std::string> Seal() override { return ""; }
  Result<size_t> ReadBack(int64_t offset, std::span<char> into) override {
    return file_.ReadAt(offset, into);
  }

 private:
  Descriptor file_;
  EagerWriter writer_;
};

class LocalStagedFolder final : public StagedFolder {
 public:
  LocalStagedFolder(std::string path, FolderOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  Status Open() {
    const std::string entry = path_.substr(0, std::max<size_t>(path_.find_last_not_of('/') + 1, 1));
    const fs::path& target = handle_.target = FinalPath(entry);
    if (!target.has_filename()) handle_.target = target.parent_path();
    struct stat old{};
    // By the path as given, so that the kernel can refuse a link that another user has planted.
    const bool exists = stat(entry.c_str(), &old) == 0;
    if (!exists && errno != ENOENT) return SystemFailure("create", Printable(path_));
    if (exists && !S_ISDIR(old.st_mode))
      return Mistake("{} is a file, and the target is a folder", Printable(entry));
    if (CheckMayTouch(target.parent_path()).ok()) ClearDeadEntries(target.parent_path());
    ClearDeadEntries(target);
    ARROW_RETURN_NOT_OK(CheckOldFolder());

    const bool adds = options_.mode == FolderMode::kAdd;
    const bool is_inside = exists && (adds || !CanRenameTarget());
    if (is_inside && !adds && has_old_files_) {
      return Mistake(
          "{} cannot be replaced in one step, since it is a mount point, the working folder, or in a "
          "read-only folder; name a folder inside it",
          Printable(path_));
    }
    handle_.action = adds || is_inside                       ? kMoveFiles
                     : options_.mode == FolderMode::kReplace ? kExchange
                                                             : kCreate;
    ARROW_ASSIGN_OR_RAISE(entry_,
                          StagedEntry::Create(is_inside ? target : target.parent_path(),
                                              S_IFDIR | (exists ? S_IRWXU : ACCESSPERMS), Printable(path_)));
    handle_.staged = entry_->path();
    return exists && !is_inside ? InheritAccess(entry_->descriptor(), target, old) : Status::OK();
  }

  Result<std::unique_ptr<StagedFile>> Create(const std::string& relative_path) override {
    const fs::path relative = relative_path;
    if (relative.is_absolute() || std::ranges::contains(relative, fs::path("..")) ||
        relative_path.contains('\0')) {
      return Mistake("{} is not a path within {}", Quoted(relative_path), Printable(path_));
    }
    const std::string name = Printable((path_ / relative).string());
    const int root = entry_->descriptor().fd();
    const auto hold = HoldOffSignals();
    for (size_t end = 0; (end = relative_path.find('/', end + 1)) != std::string::npos;) {
      if (mkdirat(root, relative_path.substr(0, end).c_str(), ACCESSPERMS) != 0 && errno != EEXIST) {
        return SystemFailure("create", name);
      }
    }
    Descriptor file(openat(root, relative.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE), name);
    if (!file.is_open()) return SystemFailure("create", name);
    const std::scoped_lock lock(mutex_);
    last_file_ = relative_path;
    return std::make_unique<FileInFolder>(std::move(file));
  }

  Result<std::string> Seal() override {
    std::vector<std::string> paths;
    ARROW_RETURN_NOT_OK(Walk(handle_.staged, [&](std::string path, fs::file_type /*type*/) {
      paths.push_back(std::move(path));
      return Status::OK();
    }));
    ARROW_RETURN_NOT_OK(SyncAll(handle_.staged, paths));
    ARROW_RETURN_NOT_OK(CheckOldFolder());
    handle_.version = handle_.action == kMoveFiles ? WitnessOf(last_file_) : InodeOf(handle_.staged);
    return handle_.ToText();
  }

 private:
  // The file that is moved last, in hexadecimal since a name may hold a line break.
  static std::string WitnessOf(std::string_view path) {
    std::string digits;
    for (const char c : path) digits += Formatted("{:02x}", static_cast<uint8_t>(c));
    return digits;
  }

  Status CheckOldFolder() {
    if (options_.mode == FolderMode::kAdd || InodeOf(handle_.target).empty()) return Status::OK();
    return Walk(handle_.target, [&](const std::string& path, fs::file_type type) {
      if (IsStagedName(fs::path(path).filename())) {
        if (!CanRenameTarget()) return Status::OK();
        return Mistake("another file is being written into {}; put --rejects and --report outside it",
                       Printable(path_));
      }
      has_old_files_ = true;
      if (options_.mode == FolderMode::kIfAbsent) return NotEmpty(path_);
      const bool may_go =
          type == fs::file_type::directory ||
          (type == fs::file_type::regular && options_.may_destroy && options_.may_destroy(path));
      return may_go
                 ? Status::OK()
                 : Mistake(
                       "{} holds {}, which is no part of a dataset; --overwrite would destroy it, so move it "
                       "or name another folder",
                       Printable(path_), Printable(path));
    });
  }

  bool CanRenameTarget() const {
    struct statx status{};
    statx(AT_FDCWD, handle_.target.c_str(), 0, 0, &status);
    std::error_code error;
    return (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0 &&
           !fs::equivalent(handle_.target, ".", error) &&
           access(handle_.target.parent_path().c_str(), W_OK) == 0 &&
           CheckMayTouch(handle_.target.parent_path()).ok();
  }

  std::string path_;
  FolderOptions options_;
  StagedHandle handle_;
  std::unique_ptr<StagedEntry> entry_;
  bool has_old_files_ = false;
  std::mutex mutex_;
  std::string last_file_;
};

Status MoveFiles(const StagedHandle& folder) {
  const std::string last = DecodeHex(folder.version).value_or("");
  const auto move = [&](const std::string& path, fs::file_type type) {
    const fs::path to = folder.target / path;
    const bool is_done = type == fs::file_type::directory
                             ? mkdir(to.c_str(), ACCESSPERMS) == 0 || errno == EEXIST
                             : MoveIfAbsent((folder.staged / path).c_str(), to.c_str()) == 0;
    return is_done ? Status::OK() : SystemFailure("publish", Printable(to.string()));
  };
  std::vector<std::string> paths;
  ARROW_RETURN_NOT_OK(move("", fs::file_type::directory));
  ARROW_RETURN_NOT_OK(Walk(folder.staged, [&](const std::string& path, fs::file_type type) {
    if (type == fs::file_type::directory) paths.push_back(path);
    return path == last ? Status::OK() : move(path, type);
  }));
  if (last.empty()) return Status::OK();
  ARROW_RETURN_NOT_OK(SyncAll(folder.target, paths));
  ARROW_RETURN_NOT_OK(move(last, fs::file_type::regular));
  return SyncFolder((folder.target / last).parent_path());
}

// An old folder takes the staged name, and is removed like any other that has it.
Status Rename(const StagedHandle& folder) {
  const std::string name = folder.target;
  if (std::rename(folder.staged.c_str(), name.c_str()) == 0) return Status::OK();
  if (errno != ENOTEMPTY && errno != EEXIST) return SystemFailure("publish", Printable(name));
  if (folder.action == kCreate) return NotEmpty(name);
  return renameat2(AT_FDCWD, folder.staged.c_str(), AT_FDCWD, name.c_str(), RENAME_EXCHANGE) == 0
             ? Status::OK()
             : SystemFailure("replace in one step", Printable(name));
}

}  // namespace

Result<std::unique_ptr<StagedFolder>> StageLocalFolder(const std::string& path, FolderOptions options) {
  auto folder = std::make_unique<LocalStagedFolder>(path, std::move(options));
  ARROW_RETURN_NOT_OK(folder->Open());
  return folder;
}

bool IsFolderHandle(const std::string& handle) { return handle.starts_with("folder "); }

Status PublishFolder(const std::string& handle) {
  const StagedHandle folder = StagedHandle::FromText(handle);
  if (!WasFolderPublished(handle)) {
    const auto hold = HoldOffSignals();
    ARROW_RETURN_NOT_OK(folder.action == kMoveFiles ? MoveFiles(folder) : Rename(folder));
  }
  // One of a confined process's own folders was there before, and what lies above it cannot be opened.
  return CheckMayTouch(folder.target.parent_path()).ok() ? SyncFolder(folder.target.parent_path())
                                                         : Status::OK();
}

bool WasFolderPublished(const std::string& handle) {
  const StagedHandle folder = StagedHandle::FromText(handle);
  if (folder.action != kMoveFiles) return InodeOf(folder.target) == folder.version;
  const std::string last = DecodeHex(folder.version).value_or("");
  const std::string published = InodeOf(folder.target / last);
  const std::string staged = last.empty() ? "" : InodeOf(folder.staged / last);
  return !published.empty() && (staged.empty() || staged == published);
}

}  // namespace flatbed
