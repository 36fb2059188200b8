#include "stores/local/local_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/confinement.h"
#include "stores/local/confined_store.h"
#include "stores/local/descriptor.h"
#include "stores/local/file_changes.h"
#include "stores/local/move.h"
#include "stores/local/staged_folder.h"
#include "stores/local/staging.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

// With the time of the last change, which shows a file that was rewritten and given its old time back.
std::string ObjectVersionOf(const struct stat& status) {
  return Formatted("{}-{}.{:09}", VersionOf(status), status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

class FileObject final : public Object {
 public:
  FileObject(Descriptor file, const struct stat& status)
      : file_(std::move(file)),
        size_(status.st_size),
        version_(ObjectVersionOf(status)),
        content_version_(VersionOf(status)) {}

  Result<size_t> ReadAt(int64_t offset, std::span<char> into) override {
    if (offset >= size_) return 0;
    into = into.first(std::min<size_t>(into.size(), size_ - offset));
    ARROW_ASSIGN_OR_RAISE(const size_t count, file_.ReadAt(offset, into));
    if (count < into.size()) return Changed();
    last_read_.store(offset + static_cast<int64_t>(count), std::memory_order_relaxed);
    return count;
  }

  std::optional<int64_t> size() const override { return size_; }
  std::string version() const override { return version_; }
  int64_t read_position() const override { return last_read_.load(std::memory_order_relaxed); }

  Status CheckUnchanged() const override {
    ARROW_ASSIGN_OR_RAISE(const struct stat status, file_.Stat());
    return VersionOf(status) == content_version_ ? Status::OK() : Changed();
  }

 private:
  Status Changed() const { return Status::IOError(file_.name(), " changed while it was being read"); }

  Descriptor file_;
  int64_t size_;
  std::string version_;
  std::string content_version_;  // which stays the same if the file is renamed while it is read
  std::atomic<int64_t> last_read_ = 0;
};

class PipeObject final : public Object {
 public:
  explicit PipeObject(Descriptor pipe)
      : window_(WindowOver(std::make_unique<Reader>(std::move(pipe), received_))) {}

  Result<size_t> ReadAt(int64_t offset, std::span<char> into) override {
    return window_->ReadAt(offset, into);
  }
  std::optional<int64_t> size() const override { return std::nullopt; }
  void ReleaseBefore(int64_t offset) override { window_->ReleaseBefore(offset); }
  std::string version() const override { return ""; }
  Status CheckUnchanged() const override { return Status::OK(); }
  int64_t read_position() const override { return received_; }

 private:
  struct Reader final : Stream {
    Reader(Descriptor from, std::atomic<int64_t>& total) : pipe(std::move(from)), received(total) {}
    Result<size_t> Read(std::span<char> into) override {
      ARROW_ASSIGN_OR_RAISE(const size_t count, pipe.ReadSome(into));
      received += static_cast<int64_t>(count);
      return count;
    }
    Descriptor pipe;
    std::atomic<int64_t>& received;
  };

  std::atomic<int64_t> received_ = 0;
  std::shared_ptr<Bytes> window_;
};

// A pipe or device, which has nothing to stage. Its handle is empty.
class DirectOutput final : public StagedFile {
 public:
  explicit DirectOutput(Descriptor output) : output_(std::move(output)) {}
  Status Write(std::string_view bytes) override { return output_.Write(bytes); }
  Result<std::string> Seal() override { return ""; }

 private:
  Descriptor output_;
};

struct FileLock final : Lock {
  explicit FileLock(Descriptor locked) : file(std::move(locked)) {}
  Descriptor file;
};

bool IsStandardOutput(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

std::optional<struct stat> Examine(const std::string& path, int standard_stream) {
  struct stat status{};
  if ((path == "-" ? fstat(standard_stream, &status) : stat(path.c_str(), &status)) != 0) return std::nullopt;
  return status;
}

std::optional<ObjectInfo> InfoOf(const std::string& path) {
  const auto status = Examine(path, -1);
  if (!status || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))) return std::nullopt;
  return ObjectInfo{.path = path,
                    .size = status->st_size,
                    .version = ObjectVersionOf(*status),
                    .modified = status->st_mtim.tv_sec * 1'000'000 + status->st_mtim.tv_nsec / 1000,
                    .is_folder = S_ISDIR(status->st_mode)};
}

class Local final : public Store {
 public:
  Result<std::vector<ObjectInfo>> List(const std::string& folder) override {
    std::vector<ObjectInfo> files;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
         entry.increment(error)) {
      if (IsStagedName(entry->path().filename())) continue;
      if (auto info = InfoOf(entry->path())) files.push_back(*std::move(info));
    }
    if (error) return Status::IOError("cannot list ", Printable(folder), ": ", error.message());
    std::ranges::sort(files, {}, &ObjectInfo::path);
    return files;
  }

  Result<std::optional<ObjectInfo>> Find(const std::string& path) override { return InfoOf(path); }

  bool is_local() const override { return true; }
  std::string Resolved(const std::string& path) override {
    const fs::path full = FinalPath(path);
    return full.has_filename() ? full : full.parent_path();
  }

  Result<std::shared_ptr<Object>> Open(const std::string& path) override {
    const std::string name = path == "-" ? "standard input" : Printable(path);
    Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC), name);
    if (!file.is_open()) return SystemFailure("open", name);
    ARROW_ASSIGN_OR_RAISE(const struct stat status, file.Stat());
    if (S_ISDIR(status.st_mode)) return Mistake("{} is a folder; name a file", name);
    if (S_ISREG(status.st_mode) && lseek(file.fd(), 0, SEEK_CUR) == 0) {
      return std::make_shared<FileObject>(std::move(file), status);
    }
    return std::make_shared<PipeObject>(std::move(file));
  }

  bool IsSameFile(const std::string& read_path, const std::string& write_path) override {
    const auto read = Examine(read_path, STDIN_FILENO);
    const auto write = Examine(write_path, STDOUT_FILENO);
    if (!read || !write) return !read && !write && FinalPath(read_path) == FinalPath(write_path);
    return S_ISREG(read->st_mode) && read->st_dev == write->st_dev && read->st_ino == write->st_ino;
  }

  bool PublishesAtomically(const std::string& path) override {
    if (IsStandardOutput(path) || path == "/dev/stderr") return false;
    const auto status = Examine(path, -1);
    return !status || S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);
  }

  Result<std::unique_ptr<StagedFile>> Stage(const std::string& path, StageOptions options) override {
    if (PublishesAtomically(path)) return StageBeside(path, options);
    const std::string name = IsStandardOutput(path) ? "standard output" : Printable(path);
    Descriptor output(
        IsStandardOutput(path) ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC),
        name);
    if (!output.is_open()) return SystemFailure("open", name);
    return std::make_unique<DirectOutput>(std::move(output));
  }

  Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path, FolderOptions options) override {
    if (!PublishesAtomically(path))
      return Mistake("{} is a stream, and cannot be a folder of files", Printable(path));
    return StageLocalFolder(path, std::move(options));
  }

  Status PublishStaged(const std::string& handle) override {
    if (handle.empty()) return Status::OK();
    return IsFolderHandle(handle) ? PublishFolder(handle) : RenameStaged(handle);
  }

  Result<bool> IsPublished(const std::string& handle) override {
    return handle.empty() || (IsFolderHandle(handle) ? WasFolderPublished(handle) : WasRenamed(handle));
  }

  void ClearDeadStaging(const std::string& folder) override { ClearDeadEntries(folder); }

  Status MakeFolders(const std::string& path) override {
    fs::path folder;
    for (const fs::path& name : fs::path(path)) {
      folder /= name;
      if (mkdir(folder.c_str(), ACCESSPERMS) == 0) {
        ARROW_RETURN_NOT_OK(SyncFolder(folder / ".."));
      } else if (errno != EEXIST) {
        return SystemFailure("create", Printable(folder.string()));
      }
    }
    return Status::OK();
  }

  Status Remove(const std::string& path) override {
    return std::remove(path.c_str()) == 0 || errno == ENOENT ? Status::OK()
                                                             : SystemFailure("remove", Printable(path));
  }

  Status Move(const std::string& from, const std::string& to) override { return MoveLocalFile(from, to); }

  Status ChangeFiles(const std::string& folder, const FileChanges& changes) override {
    return ChangeLocalFiles(folder, changes);
  }

  Result<std::unique_ptr<Lock>> TryLock(const std::string& path) override {
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE), Printable(path));
    if (!file.is_open()) return SystemFailure("open", file.name());
    if (flock(file.fd(), LOCK_EX | LOCK_NB) == 0) return std::make_unique<FileLock>(std::move(file));
    if (errno == EWOULDBLOCK) return nullptr;
    return SystemFailure("lock", file.name());
  }
};

}  // namespace

std::shared_ptr<Store> LocalStore() {
  static const std::shared_ptr<Store> kStore = std::make_shared<Local>();
  static const std::shared_ptr<Store> kConfined = Confined(kStore);
  return ConfinementOfProcess() == nullptr ? kStore : kConfined;
}

}  // namespace flatbed
