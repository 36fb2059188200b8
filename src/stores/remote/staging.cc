#include "stores/remote/staging.h"

#include <sys/stat.h>

#include "base/limits.h"
#include "base/text.h"
#include "definition/store_uri.h"
#include "stores/remote/background.h"
#include "stores/remote/hidden_names.h"
#include "stores/remote/uploader.h"

namespace flatbed::remote {
namespace {

// Of small files, which wait in their handle.
constexpr int64_t kRoomOfFile = kMiB;
constexpr int64_t kRoomOfFolder = 12 * kMiB;

}  // namespace

Status Failure(std::string_view action, std::string_view path, const Status& status) {
  if (status.ok() || RefusalOf(status) != nullptr) return status;
  if (IsConflict(status)) return Mistake("{} exists; --overwrite replaces it", Printable(path));
  if (IsMistake(status)) return At(Printable(path), status);
  return Status::IOError("cannot ", action, " ", Printable(path), ": ", status.message());
}

class Staging::File final : public StagedFile {
 public:
  File(std::shared_ptr<Staging> staging, Publication publication, Draft draft)
      : staging_(std::move(staging)),
        publication_(std::move(publication)),
        clearing_([this, folder = ParentOf(draft.key)] { return ClearDeadWork(*staging_->driver_, folder); }),
        uploader_(std::in_place, *staging_->driver_, std::move(draft)) {}

  ~File() override {
    const std::string hidden = uploader_->hidden();
    const bool has_begun = uploader_->has_begun();
    uploader_.reset();
    if (staging_->Release(hidden) && has_begun) std::ignore = staging_->driver_->Discard(hidden);
  }

  Status Write(std::string_view bytes) override { return Named(uploader_->Write(bytes)); }

  Result<std::string> Seal() override {
    std::atomic<int64_t> room = kRoomOfFile;
    ARROW_RETURN_NOT_OK(Named(uploader_->Close(room)));
    publication_.files.resize(1);
    ARROW_RETURN_NOT_OK(Named(uploader_->Await().Value(publication_.files.data())));
    return publication_.ToHandle();
  }

 private:
  Status Named(const Status& status) const { return Failure("write", publication_.name, status); }

  std::shared_ptr<Staging> staging_;
  Publication publication_;
  Errand<Status> clearing_;
  std::optional<Uploader> uploader_;
};

class Staging::Folder final : public StagedFolder {
 public:
  Folder(std::shared_ptr<Staging> staging, std::string path, std::string key, FolderOptions options)
      : staging_(std::move(staging)),
        path_(std::move(path)),
        key_(std::move(key)),
        options_(std::move(options)) {}

  ~Folder() override {
    std::vector<std::string> left;
    for (const Uploader& file : files_) {
      if (staging_->Release(file.hidden()) && file.has_begun()) left.push_back(file.hidden());
    }
    files_.clear();
    std::ignore = ForAll(left.size(), [&](size_t index) { return driver_.Discard(left[index]); });
    if (is_made_ && !left.empty()) std::ignore = driver_.Remove(key_);
  }

  Status Open(bool exists) {
    const Status cleared = ClearDeadWork(driver_, hidden_folder_);
    if (exists && options_.mode != FolderMode::kAdd) {
      if (!cleared.ok() && TRY(driver_.Stat(Joined(key_, kPlanName)))) {
        if (options_.mode == FolderMode::kIfAbsent)
          return Status::IOError("a copy is half in place, and ", cleared.message(),
                                 "; --overwrite replaces it");
        ARROW_RETURN_NOT_OK(driver_.Remove(Joined(key_, kPlanName)));
      }
      std::vector<std::string> old_files;
      ARROW_RETURN_NOT_OK(AddOldFiles("", old_files));
    }
    is_made_ = !exists && driver_.traits().renames && !options_.is_recovered_by_caller;
    return is_made_ ? driver_.MakeFolders(key_) : Status::OK();
  }

  Result<std::unique_ptr<StagedFile>> Create(const std::string& relative_path) override {
    if (KeyOf(relative_path).ValueOr("") != relative_path || relative_path.empty())
      return Mistake("{} is no path within {}", Quoted(relative_path), Printable(path_));
    const std::scoped_lock lock(mutex_);
    return std::make_unique<Writer>(
        *this, files_.emplace_back(driver_, staging_->NewDraft(Joined(key_, relative_path), hidden_folder_)));
  }

  Result<std::string> Seal() override {
    Publication publication{
        .name = path_,
        .mode = options_.mode == FolderMode::kReplace ? Publish::kReplace : Publish::kIfAbsent};
    if (options_.mode != FolderMode::kAdd && !options_.is_recovered_by_caller && !files_.empty())
      publication.planned_folder = key_;
    for (Uploader& file : files_) ARROW_RETURN_NOT_OK(Named(file.Close(room_)));
    for (Uploader& file : files_)
      ARROW_RETURN_NOT_OK(Named(file.Await().Value(&publication.files.emplace_back())));
    if (options_.mode == FolderMode::kReplace)
      ARROW_RETURN_NOT_OK(Named(AddOldFiles("", publication.old_files)));
    return publication.ToHandle();
  }

 private:
  class Writer final : public StagedFile {
   public:
    Writer(Folder& folder, Uploader& file) : folder_(folder), file_(file) {}
    Status Write(std::string_view bytes) override { return folder_.Named(file_.Write(bytes)); }
    // The folder waits for all of its files at once.
    Result<std::string> Seal() override {
      ARROW_RETURN_NOT_OK(folder_.Named(file_.Close(folder_.room_)));
      return "";
    }

   private:
    Folder& folder_;
    Uploader& file_;
  };

  Status Named(const Status& status) const { return Failure("write", path_, status); }

  Status AddOldFiles(const std::string& within, std::vector<std::string>& keys) {
    for (const Entry& entry : TRY(VisibleEntries(driver_, Joined(key_, within)))) {
      if (options_.mode == FolderMode::kIfAbsent)
        return Mistake("the folder exists and is not empty; --overwrite replaces it");
      const std::string name = Joined(within, entry.name);
      if (entry.is_folder) {
        ARROW_RETURN_NOT_OK(AddOldFiles(name, keys));
      } else if (options_.may_destroy && options_.may_destroy(name)) {
        keys.push_back(Joined(key_, name));
      } else {
        return Mistake("the folder holds {}, which is no part of a dataset, so it is not replaced",
                       Printable(name));
      }
    }
    return Status::OK();
  }

  std::shared_ptr<Staging> staging_;
  Driver& driver_ = *staging_->driver_;
  std::string path_;
  std::string key_;
  FolderOptions options_;
  // To such a caller, a folder that exists has begun to be published.
  std::string hidden_folder_ = options_.is_recovered_by_caller ? ParentOf(key_) : key_;
  bool is_made_ = false;
  std::atomic<int64_t> room_ = kRoomOfFolder;
  std::mutex mutex_;
  std::deque<Uploader> files_;
};

Draft Staging::NewDraft(const std::string& key, const std::string& hidden_folder) {
  const std::scoped_lock lock(mutex_);
  return {.key = key,
          .hidden = *unpublished_.insert(Joined(hidden_folder, NewHiddenName(kDraftEnding))).first};
}

bool Staging::Release(const std::string& hidden) {
  const std::scoped_lock lock(mutex_);
  return unpublished_.erase(hidden) > 0;
}

Result<std::unique_ptr<StagedFile>> Staging::StageFile(const std::string& path, const std::string& key,
                                                       const std::optional<Entry>& found,
                                                       StageOptions options) {
  if (found && found->is_folder) return Mistake("{} is a folder; name a file", Printable(path));
  if (found && options.mode == Publish::kIfAbsent) return Failure("write", path, Conflict());
  Draft draft = NewDraft(key, ParentOf(key));
  if (found) draft.permissions = found->permissions;
  if (options.owner_only) draft.permissions = S_IRUSR | S_IWUSR;
  return std::make_unique<File>(shared_from_this(), Publication{.name = path, .mode = options.mode},
                                std::move(draft));
}

Result<std::unique_ptr<StagedFolder>> Staging::StageFolder(const std::string& path, const std::string& key,
                                                           const std::optional<Entry>& found,
                                                           FolderOptions options) {
  if (found && !found->is_folder) return Mistake("{} is a file, and the target is a folder", Printable(path));
  auto folder = std::make_unique<Folder>(shared_from_this(), path, key, std::move(options));
  ARROW_RETURN_NOT_OK(Failure("write", path, folder->Open(found.has_value())));
  return folder;
}

Status Staging::PublishStaged(const Publication& publication) {
  Status status = publication.planned_folder ? WritePlan(*driver_, publication) : Status::OK();
  const bool is_planned = publication.planned_folder && status.ok();
  if (status.ok()) status = PublishAll(*driver_, publication);
  // With a plan, the drafts are the next writer's to publish.
  if (status.ok() || is_planned) {
    for (const Draft& file : publication.files) Release(file.hidden);
  }
  return Failure(is_planned ? "finish" : "write", publication.name, status);
}

}  // namespace flatbed::remote
