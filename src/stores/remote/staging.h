// The staged files and folders of a remote store.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "stores/remote/publication.h"

namespace flatbed::remote {

// "cannot ACTION PATH: " before a driver's failure. A conflict is the user's mistake.
Status Failure(std::string_view action, std::string_view path, const Status& status);

class Staging : public std::enable_shared_from_this<Staging> {
 public:
  explicit Staging(std::shared_ptr<Driver> driver) : driver_(std::move(driver)) {}

  // `path` is for messages, and `found` is what is at the key now.
  Result<std::unique_ptr<StagedFile>> StageFile(const std::string& path, const std::string& key,
                                                const std::optional<Entry>& found, StageOptions options);
  Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path, const std::string& key,
                                                    const std::optional<Entry>& found, FolderOptions options);
  Status PublishStaged(const Publication& publication);

 private:
  class File;
  class Folder;

  Draft NewDraft(const std::string& key, const std::string& hidden_folder);
  // Whether it was still its writer's to discard.
  bool Release(const std::string& hidden);

  std::shared_ptr<Driver> driver_;
  std::mutex mutex_;
  std::set<std::string> unpublished_;  // hidden keys
};

}  // namespace flatbed::remote
