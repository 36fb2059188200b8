// The `.tmp` files of a folder on a local disk, from their making to their publication. No file holds a
// descriptor between two writes, so any number can be open. Paths are relative, and those of the published
// files.
#pragma once

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "stores/store.h"

namespace flatbed::replication::folder {

// Absolute, through any links, and without a slash at its end.
std::string FullFolderPath(const std::string& folder);

class Staging final : public StagedFolder {
 public:
  explicit Staging(Location root) : root_(std::move(root)) {}
  // Removes the files that are not sealed.
  ~Staging() override;

  const Location& root() const { return root_; }
  std::string FullPathOf(std::string_view path) const { return root_.path + '/' + std::string(path); }

  Result<std::unique_ptr<StagedFile>> Create(const std::string& relative_path) override;
  // Of the files since the last call. From then on the manifest decides what becomes of them.
  Result<std::string> Seal() override;

  // In order, and durably. It replaces no file, and passes over those that are no longer temporary.
  Status Publish(std::span<const std::string> paths) const;

 private:
  Location root_;
  std::mutex mutex_;
  std::vector<std::string> unsealed_;  // temporary paths
};

}  // namespace flatbed::replication::folder
