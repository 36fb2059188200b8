// The `.tmp` files of a folder, from their making to their publication. No file holds a
// descriptor between two writes, so any number can be open. Paths are relative, and those of the published
// files.
#pragma once

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "stores/store.h"

namespace flatbed::replication::folder {

// As Store::Move, but it also finishes a move that died when the file had both names.
Status MoveOnce(Store& store, const std::string& from, const std::string& to);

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
  Status PublishLocally(std::span<const std::string> paths) const;

  Location root_;
  std::mutex mutex_;
  std::unique_ptr<StagedFolder> uploads_;  // of those, in a remote store
  std::vector<std::string> unsealed_;      // temporary paths
};

}  // namespace flatbed::replication::folder
