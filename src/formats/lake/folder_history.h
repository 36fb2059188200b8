// The commits of a folder, or of one file. A commit is staged in the journal as a folder of its files, named
// by their numbers, and its manifest. The manifest's arrival in `pending` is the one step that commits it.
// All that follows can be done again by any run: the files go to their places, the old ones are removed,
// _SUCCESS comes back, and the manifest joins the others.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "formats/lake/journal.h"

namespace flatbed::lake {

struct LiveFile {
  LoadedFile file;
  int64_t serial = 0;     // of its manifest
  std::string held_name;  // which it has until it goes to its place, if its commit is pending
};
using LiveFiles = std::map<std::string, LiveFile>;  // by path

class FolderHistory {
 public:
  // `only_file` names the target within `folder`, unless the target is the folder itself.
  FolderHistory(Location folder, std::string only_file);

  const Journal& journal() const { return journal_; }
  const std::string& only_file() const { return only_file_; }

  Status Lock();

  // These count a pending commit, and need no lock.
  Result<Manifest> Last() const;
  Result<Manifest> Read(int64_t serial) const;
  // What is left of the files from the manifests since `first`, after `last`.
  Result<LiveFiles> FilesSince(int64_t first, const Manifest& last) const;
  // Null if the file is gone.
  Result<std::shared_ptr<Object>> Open(const LiveFile& live) const;

  // Finishes a pending commit. Call it before reading the manifest on which the next is built.
  Status Settle() const;
  // For the files of the next commit, each named by its place in the manifest.
  Result<std::unique_ptr<StagedFolder>> Stage() const;
  Status Commit(StagedFolder& staged, const Manifest& manifest) const;

 private:
  std::string PendingName(std::string_view entry) const;
  Result<std::optional<Manifest>> Pending() const;
  Status PutInPlace(const Manifest& manifest) const;
  Result<bool> IsGone() const;

  std::string only_file_;
  Journal journal_;
};

}  // namespace flatbed::lake
