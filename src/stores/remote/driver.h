// The requests that one kind of remote store can make. remote_store.h builds a Store on them, so adding a
// store is a Driver, a line in mounts.cc, and an entry in the conformance tests.
//
// A key is a path from the root of the bucket or server, without a slash at either end. All methods are
// thread-safe, and try again where that is safe. Their failures do not name the key.
#pragma once

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/uri.h"
#include "stores/store.h"

namespace flatbed::remote {

inline Status NotFound() { return Status::KeyError("no such file or folder"); }
inline bool IsNotFound(const Status& status) { return status.IsKeyError(); }
inline Status Conflict() { return Status::AlreadyExists("it exists"); }
inline bool IsConflict(const Status& status) { return status.IsAlreadyExists(); }
inline Status Replaced() { return Status::Cancelled("it changed while it was being read"); }
inline bool IsReplaced(const Status& status) { return status.IsCancelled(); }
inline Status UnlessNotFound(const Status& status) { return IsNotFound(status) ? Status::OK() : status; }
// With the server's own reason.
inline Status Denied(std::string_view reason) {
  return Status::IOError("the credentials are refused: ", reason);
}

// A size that a server fails to give must not pass for that of an empty file.
inline Result<int64_t> CountIn(std::string_view text) {
  int64_t count = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr == end && count >= 0) return count;
  return Status::IOError("the server's reply lacks a number");
}

struct Entry {
  std::string name;  // in a listing
  int64_t size = 0;
  std::string version;
  int64_t modified = 0;  // microseconds since 1970
  bool is_folder = false;
  std::optional<int> permissions;
  std::string draft_id;  // of the draft that it was, where the store remembers that
};

// A file on its way to its key.
struct Draft {
  std::string key;
  std::string hidden;  // a key of its own (hidden_names.h), for its bytes or for a note on where they are
  std::optional<int> permissions;
  int64_t size = 0;
  std::string token;                 // from Upload::Finish
  std::optional<std::string> bytes;  // in place of an upload

  std::string id() const { return std::string(LastPart(hidden)); }
};

inline constexpr size_t kLeastPartBytes = 8 * kMiB;

class Upload {
 public:
  virtual ~Upload() = default;
  // Parts are numbered from 0. There is at least one, and all but the last have at least kLeastPartBytes.
  virtual Status Send(int64_t number, int64_t offset, std::string_view bytes) = 0;
  virtual Result<std::string> Finish() = 0;
};

struct Traits {
  bool has_folders = true;
  // A file is written under its hidden key and renamed. Otherwise Put and Commit are atomic.
  bool renames = true;
  // Read fails for a version that is gone. Otherwise only Stat can tell, afterwards.
  bool pins_versions = false;
  bool takes_parts_at_once = false;
  bool is_read_only = false;
};

class Driver {
 public:
  virtual ~Driver() = default;
  virtual Traits traits() const = 0;

  // Without real folders, only files need be found.
  virtual Result<std::optional<Entry>> Stat(const std::string& key) = 0;
  // In any order. It may leave out the names that do not start with `prefix`, and stop after `enough`.
  struct Filter {
    std::string prefix;
    std::optional<int> enough;
  };
  virtual Result<std::vector<Entry>> List(const std::string& folder, const Filter& filter) = 0;
  // All of `into`, which is not empty.
  virtual Status Read(const std::string& key, const std::string& version, int64_t offset,
                      std::span<char> into) = 0;

  // The draft's own bytes, straight to its key.
  virtual Status Put(const Draft& /*draft*/, Publish /*mode*/) { return Unable(); }
  virtual Result<std::unique_ptr<Upload>> Begin(const Draft& /*draft*/) { return Unable(); }
  virtual Status Commit(const Draft& draft, Publish mode) { return Rename(draft.hidden, draft.key, mode); }
  // What an upload has left, even if another process began it.
  virtual Status Discard(const std::string& hidden) { return Remove(hidden); }

  // Into a folder that exists.
  virtual Status Rename(const std::string& /*from*/, const std::string& /*to*/, Publish /*mode*/) {
    return Unable();
  }
  // Within the server, and atomic. It replaces a file.
  virtual Status Copy(const std::string& /*from*/, const Entry& /*found*/, const std::string& /*to*/) {
    return Unable();
  }
  virtual Status MakeFolders(const std::string& /*key*/) { return Status::OK(); }
  // A file or an empty folder. One that is absent is fine.
  virtual Status Remove(const std::string& /*key*/) { return Unable(); }

 protected:
  static Status Unable() { return Status::NotImplemented("this store cannot do that"); }
};

}  // namespace flatbed::remote
