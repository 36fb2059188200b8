// The folder, glob or single file from which a feed takes its files, and the folders to which they go. What
// the feed writes itself is never among them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "feed/route.h"
#include "feed/run.h"
#include "stores/listing.h"

namespace flatbed {

// What the ledger calls a listed file.
std::string NameInLedger(const ListedFile& file);
// In the feed's order.
bool Precedes(const Feed& feed, const FileFacts& a, const FileFacts& b);

class Inbox {
 public:
  // Lists it. The feed outlives it.
  static Result<Inbox> Open(const Feed& feed, const Route& route, const RunOptions& options);

  // In order of their names, and without markers.
  const std::vector<ListedFile>& files() const { return listing_ ? listing_->files() : single_; }
  // It decrypts what it opens, if the source has keys.
  Store& store() const { return *root_.store; }
  // Of a file that has that name in the ledger, for people.
  std::string PathOf(const std::string& name) const;
  Location At(const std::string& path) const { return {root_.store, path}; }
  Result<std::optional<ObjectInfo>> FindMarker(const std::string& path) const;

  AfterLoad after_load() const;
  // Archives or deletes the file and its marker, unless it is no longer that version.
  Status Dismiss(const std::string& path, const FileFacts& file) const;
  // The path of that content in the archive, if it is there.
  Result<std::optional<std::string>> FindInArchive(const FileFacts& file) const;

  // The name that the file is to have in the quarantine.
  Result<std::string> NameInQuarantine(const FileFacts& file) const;
  std::string PathInQuarantine(const std::string& name) const { return quarantine_ + "/" + name; }
  Status Quarantine(const std::string& path, const FileFacts& file) const;

 private:
  explicit Inbox(const Feed& feed) : feed_(feed) {}
  Status Send(const std::string& path, const FileFacts& file, const std::string& folder) const;
  Status RemoveMarker(const std::string& path) const;

  const Feed& feed_;
  Location root_;
  std::shared_ptr<Listing> listing_;
  std::vector<ListedFile> single_;
  std::string archive_;
  std::string quarantine_;
};

}  // namespace flatbed
