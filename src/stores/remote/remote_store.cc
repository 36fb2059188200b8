#include "stores/remote/remote_store.h"

#include "base/text.h"
#include "definition/store_uri.h"
#include "stores/remote/background.h"
#include "stores/remote/hidden_names.h"
#include "stores/remote/lease.h"
#include "stores/remote/remote_object.h"
#include "stores/remote/staging.h"

namespace flatbed::remote {
namespace {

ObjectInfo InfoOf(std::string path, const Entry& entry) {
  return {std::move(path), entry.size, entry.is_folder ? "" : entry.version, entry.modified, entry.is_folder};
}

class RemoteStore final : public Store {
 public:
  RemoteStore(std::string prefix, const Connection& connection, std::shared_ptr<Driver> driver)
      : prefix_(std::move(prefix)),
        root_(connection.path),
        address_(connection.Address()),
        driver_(std::move(driver)) {}

  Result<std::vector<ObjectInfo>> List(const std::string& folder) override {
    const std::string key = TRY(KeyAt(folder));
    Result<std::vector<Entry>> entries = driver_->List(key, {});
    if (entries.ok() && entries->empty() && !traits_.has_folders && !key.empty() && !TRY(Has(folder)))
      entries = NotFound();
    ARROW_RETURN_NOT_OK(Failure("list", folder, entries.status()));
    std::vector<ObjectInfo> files;
    std::set<std::string_view> folders;
    for (const Entry& entry : *entries) {
      if (entry.is_folder) folders.insert(entry.name);
    }
    if (folders.contains(""))
      return Status::IOError(
          Printable(folder),
          " holds names with two slashes in a row, which no path can reach; rename those files");
    for (const Entry& entry : *entries) {
      // Some tools put an empty file in the place of each folder.
      const bool is_placeholder = !entry.is_folder && entry.size == 0 && folders.contains(entry.name);
      if (!IsPassing(entry.name) && !is_placeholder)
        files.push_back(InfoOf(Joined(folder, entry.name), entry));
    }
    std::ranges::sort(files, {}, &ObjectInfo::path);
    return files;
  }

  Result<std::optional<ObjectInfo>> Find(const std::string& path) override {
    if (const auto pinned = PinnedAt(path)) return std::optional(pinned->info());
    return TRY(Examine(path)).transform(std::bind_front(InfoOf, path));
  }

  Result<std::shared_ptr<Object>> Open(const std::string& path) override {
    if (auto pinned = PinnedAt(path)) return pinned;
    const std::optional<Entry> found = TRY(Examine(path));
    if (!found) return Failure("open", path, NotFound());
    if (found->is_folder) return Mistake("{} is a folder; name a file", Printable(path));
    return std::make_shared<RemoteObject>(driver_, TRY(KeyAt(path)), InfoOf(path, *found));
  }

  std::shared_ptr<Object> Pin(const ObjectInfo& file) override {
    const Result<std::string> key = KeyAt(file.path);
    if (!key.ok()) return nullptr;
    if (auto pinned = PinnedAt(file.path); pinned && pinned->version() == file.version) return pinned;
    auto object = std::make_shared<RemoteObject>(driver_, *key, file);
    object->FetchStart();
    const std::scoped_lock lock(mutex_);
    if (pinned_.size() % 1024 == 1023)
      std::erase_if(pinned_, [](const auto& each) { return each.second.expired(); });
    pinned_[*key] = object;
    return object;
  }

  void Unpin(const std::string& path) override { UnpinKey(KeyAt(path).ValueOr("")); }

  bool has_empty_folders() const override { return traits_.has_folders; }
  std::string Resolved(const std::string& path) override {
    return prefix_ + '/' + RelativeOf(path).ValueOr(path);
  }
  std::string AddressOf(const std::string& path) override {
    return Joined(address_, RelativeOf(path).ValueOr(path));
  }
  bool IsSameFile(const std::string& read_path, const std::string& write_path) override {
    return flatbed::AddressOf(read_path) == AddressOf(write_path);
  }
  bool PublishesAtomically(const std::string& /*path*/) override { return true; }

  Result<std::unique_ptr<StagedFile>> Stage(const std::string& path, StageOptions options) override {
    const std::string key = TRY(KeyToWrite(path));
    if (key == root_ || path.ends_with('/')) return Mistake("{} is a folder; name a file", Printable(path));
    const Result<std::optional<Entry>> found = driver_->Stat(key);
    ARROW_RETURN_NOT_OK(Failure("write", path, found.status()));
    return staging_->StageFile(path, key, *found, options);
  }

  Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path, FolderOptions options) override {
    const std::string key = TRY(KeyToWrite(path));
    return staging_->StageFolder(path, key, TRY(Examine(Resolved(path))), std::move(options));
  }

  Status PublishStaged(const std::string& handle) override {
    const Publication publication = TRY(Publication::FromHandle(handle));
    ARROW_RETURN_NOT_OK(CheckMayWrite(publication.name));
    for (const Draft& file : publication.files) UnpinKey(file.key);
    return staging_->PublishStaged(publication);
  }

  Result<bool> IsPublished(const std::string& handle) override {
    const Publication publication = TRY(Publication::FromHandle(handle));
    return publication.files.empty() ? true : remote::IsPublished(*driver_, publication.files.back());
  }

  void ClearDeadStaging(const std::string& folder) override {
    if (const auto key = KeyToWrite(folder); key.ok()) std::ignore = ClearDeadWork(*driver_, *key);
  }

  Status MakeFolders(const std::string& path) override {
    return Failure("create", path, driver_->MakeFolders(TRY(KeyToWrite(path))));
  }

  Status Remove(const std::string& path) override {
    return Failure("remove", path, driver_->Remove(TRY(KeyToWrite(path))));
  }

  Status Move(const std::string& from, const std::string& to) override {
    const Status status = MoveFile(from, to, Publish::kIfAbsent);
    if (IsConflict(status))
      return Mistake("cannot move {} to {}, which exists", Printable(from), Printable(to));
    return Failure("move", from, status);
  }

  Status ChangeFiles(const std::string& folder, const FileChanges& changes) override {
    const auto move = [&](size_t index) {
      const std::string from = Joined(folder, changes.moves[index].from);
      const std::string to = Joined(folder, changes.moves[index].to);
      ARROW_RETURN_NOT_OK(MakeFolders(ParentOf(to)));
      const Status status = MoveFile(from, to, Publish::kReplace);
      return status.ok() || !Has(from).ValueOr(true) ? Status::OK() : Failure("publish", to, status);
    };
    if (const size_t count = changes.moves.size(); count > 0) {
      ARROW_RETURN_NOT_OK(ForAll(count - 1, move));
      ARROW_RETURN_NOT_OK(move(count - 1));
    }
    std::vector<std::string> keys;
    keys.reserve(changes.removals.size());
    for (const std::string& name : changes.removals) keys.push_back(TRY(KeyToWrite(Joined(folder, name))));
    return Failure("remove files of", folder, RemoveFiles(*driver_, TRY(KeyAt(folder)), keys));
  }

  Result<std::unique_ptr<Lock>> TryLock(const std::string& path) override {
    Result<std::unique_ptr<Lease>> lease = Lease::Try(driver_, ParentOf(TRY(KeyToWrite(path))));
    ARROW_RETURN_NOT_OK(Failure("lock", path, lease.status()));
    if (*lease == nullptr) return nullptr;
    if (!TRY(Has(path))) {
      // Its version tells this folder from one that is made in its place.
      const auto file = TRY(Stage(path, {}));
      ARROW_RETURN_NOT_OK(file->Write(NewHiddenName("\n")));
      ARROW_RETURN_NOT_OK(PublishStaged(TRY(file->Seal())));
    }
    const std::scoped_lock lock(mutex_);
    terms_[Resolved(ParentOf(path))] = (*lease)->term();
    return *std::move(lease);
  }

 private:
  Result<std::string> RelativeOf(const std::string& path) const {
    if (!path.starts_with(prefix_)) return Mistake("{} is not in {}", Quoted(path), Printable(prefix_));
    return KeyOf(std::string_view(path).substr(prefix_.size()));
  }
  Result<std::string> KeyAt(const std::string& path) const { return Joined(root_, TRY(RelativeOf(path))); }

  Status CheckMayWrite(const std::string& path) {
    if (traits_.is_read_only) return Mistake("{} is in a store that can only be read", Printable(path));
    const std::scoped_lock lock(mutex_);
    for (const auto& [folder, held] : terms_) {
      if (const auto term = held.lock(); term && term->HasLapsed())
        return Status::IOError("the lock on ", Printable(folder),
                               " was not renewed in time, and another run may hold it");
    }
    return Status::OK();
  }

  Result<std::string> KeyToWrite(const std::string& path) {
    ARROW_RETURN_NOT_OK(CheckMayWrite(path));
    Unpin(path);
    return KeyAt(path);
  }

  void UnpinKey(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    pinned_.erase(key);
  }

  std::shared_ptr<RemoteObject> PinnedAt(const std::string& path) {
    const std::string key = KeyAt(path).ValueOr("");
    std::unique_lock lock(mutex_);
    const auto found = pinned_.find(key);
    auto object = found != pinned_.end() ? found->second.lock() : nullptr;
    lock.unlock();
    return object && !object->has_failed() && !path.ends_with('/') ? object : nullptr;
  }

  // A path that ends in a slash can only be a folder's.
  Result<std::optional<Entry>> Examine(const std::string& path) {
    const std::string key = TRY(KeyAt(path));
    const bool is_of_folder = path.ends_with('/') || key.empty();
    const auto examine = [&]() -> Result<std::optional<Entry>> {
      if (traits_.has_folders || !is_of_folder) {
        std::optional<Entry> found = TRY(driver_->Stat(key));
        if (found || traits_.has_folders)
          return is_of_folder && found && !found->is_folder ? std::nullopt : found;
      }
      if (TRY(driver_->List(key, {.enough = 1})).empty() && !key.empty()) return std::nullopt;
      return std::optional(Entry{.is_folder = true});
    };
    Result<std::optional<Entry>> found = examine();
    ARROW_RETURN_NOT_OK(Failure("look for", path, found.status()));
    return found;
  }

  Status MoveFile(const std::string& from, const std::string& to, Publish mode) {
    const std::string from_key = TRY(KeyToWrite(from));
    const std::string to_key = TRY(KeyToWrite(to));
    if (traits_.renames) return driver_->Rename(from_key, to_key, mode);
    const std::optional<Entry> found = TRY(driver_->Stat(from_key));
    if (!found) return NotFound();
    if (mode == Publish::kIfAbsent && TRY(driver_->Stat(to_key))) return Conflict();
    Status status = driver_->Copy(from_key, *found, to_key);
    if (status.IsNotImplemented()) status = CopyThroughHere(from, to, mode);
    ARROW_RETURN_NOT_OK(status);
    // A file that has come in its place meanwhile stays.
    return TRY(driver_->Stat(from_key)).value_or(Entry()).version == found->version
               ? driver_->Remove(from_key)
               : Status::OK();
  }

  Status CopyThroughHere(const std::string& from, const std::string& to, Publish mode) {
    // One at a time, since each waits for other tasks in the background.
    const std::scoped_lock lock(copy_mutex_);
    const auto source = TRY(Open(from));
    const auto target = TRY(Stage(to, {.mode = mode}));
    for (BytesCursor cursor(source, 0);;) {
      const std::string_view piece = TRY(cursor.Peek());
      if (piece.empty()) break;
      ARROW_RETURN_NOT_OK(target->Write(piece));
      cursor.Consume(piece.size());
    }
    ARROW_RETURN_NOT_OK(source->CheckUnchanged());
    return PublishStaged(TRY(target->Seal()));
  }

  std::string prefix_;
  std::string root_;
  std::string address_;
  std::shared_ptr<Driver> driver_;
  Traits traits_ = driver_->traits();
  std::shared_ptr<Staging> staging_ = std::make_shared<Staging>(driver_);
  std::mutex copy_mutex_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<RemoteObject>> pinned_;      // by key
  std::map<std::string, std::weak_ptr<const Lease::Term>> terms_;  // by folder
};

}  // namespace

std::shared_ptr<Store> OpenRemoteStore(std::string prefix, const Connection& connection,
                                       std::shared_ptr<Driver> driver) {
  return std::make_shared<RemoteStore>(std::move(prefix), connection, std::move(driver));
}

}  // namespace flatbed::remote
