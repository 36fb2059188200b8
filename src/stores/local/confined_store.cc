#include "stores/local/confined_store.h"

#include <filesystem>

#include "definition/confinement.h"
#include "stores/local/staged_entry.h"

namespace flatbed {
namespace {

Status CheckMayPublish(const std::string& handle) {
  const StagedHandle paths = StagedHandle::FromText(handle);
  return handle.empty() ? Status::OK() : CheckMayTouch(paths.target) & CheckMayTouch(paths.staged);
}

class ConfinedStore final : public Store {
 public:
  explicit ConfinedStore(std::shared_ptr<Store> local) : local_(std::move(local)) {}

  Result<std::vector<ObjectInfo>> List(const std::string& path) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->List(path);
  }

  Result<std::optional<ObjectInfo>> Find(const std::string& path) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->Find(path);
  }

  Result<std::shared_ptr<Object>> Open(const std::string& path) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->Open(path);
  }

  bool is_local() const override { return true; }
  std::string Resolved(const std::string& path) override { return local_->Resolved(path); }
  bool IsSameFile(const std::string& read_path, const std::string& write_path) override {
    return local_->IsSameFile(read_path, write_path);
  }
  bool PublishesAtomically(const std::string& path) override { return local_->PublishesAtomically(path); }

  Result<std::unique_ptr<StagedFile>> Stage(const std::string& path, StageOptions options) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->Stage(path, options);
  }

  Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path, FolderOptions options) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->StageFolder(path, std::move(options));
  }

  Status PublishStaged(const std::string& handle) override {
    ARROW_RETURN_NOT_OK(CheckMayPublish(handle));
    return local_->PublishStaged(handle);
  }

  Result<bool> IsPublished(const std::string& handle) override {
    ARROW_RETURN_NOT_OK(CheckMayPublish(handle));
    return local_->IsPublished(handle);
  }

  void ClearDeadStaging(const std::string& folder) override {
    if (CheckMayTouch(folder).ok()) local_->ClearDeadStaging(folder);
  }

  Status MakeFolders(const std::string& path) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->MakeFolders(path);
  }

  Status Remove(const std::string& path) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->Remove(path);
  }

  Status Move(const std::string& from, const std::string& to) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(from) & CheckMayTouch(to));
    return local_->Move(from, to);
  }

  Status ChangeFiles(const std::string& folder, const FileChanges& changes) override {
    const std::filesystem::path root = folder;
    ARROW_RETURN_NOT_OK(CheckMayTouch(folder));
    for (const auto& [from, to] : changes.moves)
      ARROW_RETURN_NOT_OK(CheckMayTouch(root / from) & CheckMayTouch(root / to));
    for (const std::string& name : changes.removals) ARROW_RETURN_NOT_OK(CheckMayTouch(root / name));
    return local_->ChangeFiles(folder, changes);
  }

  Result<std::unique_ptr<Lock>> TryLock(const std::string& path) override {
    ARROW_RETURN_NOT_OK(CheckMayTouch(path));
    return local_->TryLock(path);
  }

 private:
  std::shared_ptr<Store> local_;
};

}  // namespace

std::shared_ptr<Store> Confined(std::shared_ptr<Store> local) {
  return std::make_shared<ConfinedStore>(std::move(local));
}

}  // namespace flatbed
