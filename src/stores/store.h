// A store holds named bytes and knows nothing of records. It lists, reads ranges of one pinned version,
// and writes in two steps: stage, then publish. All methods are thread-safe.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "stores/bytes.h"

namespace flatbed {

struct ObjectInfo {
  std::string path;
  int64_t size = 0;
  std::string version;   // changes whenever the content may have
  int64_t modified = 0;  // microseconds since 1970
  bool is_folder = false;
};

// One version of a stored object, or a pipe.
class Object : public Bytes {
 public:
  virtual std::string version() const = 0;
  // Fails if what was read may not all belong to that version. Call it after the last read.
  virtual Status CheckUnchanged() const = 0;
  // How far reading has come, for progress.
  virtual int64_t read_position() const = 0;
};

enum class Publish : uint8_t { kIfAbsent, kReplace };

struct StageOptions {
  Publish mode = Publish::kIfAbsent;
  bool owner_only = false;
};

// A file that readers cannot see yet. Destroying it discards whatever was not published; if its process
// dies instead, the next Stage in the same place does. One thread writes at a time.
class StagedFile {
 public:
  virtual ~StagedFile() = default;
  virtual Status Write(std::string_view bytes) = 0;
  // Makes the bytes durable. The handle is plain text: any process may publish it while this object lives.
  virtual Result<std::string> Seal() = 0;
  // What has been written, as Bytes::ReadAt. Only of a plain file on a local disk.
  virtual Result<size_t> ReadBack(int64_t /*offset*/, std::span<char> /*into*/) {
    return Status::NotImplemented("reading back a stream");
  }
};

enum class FolderMode : uint8_t {
  kIfAbsent,  // or if empty
  kReplace,   // in one step, keeping its permissions
  kAdd,       // the files join those of the folder one by one, and replace none; it is made if it is absent
};

struct FolderOptions {
  FolderMode mode = FolderMode::kIfAbsent;
  // For kReplace: whether a file of the old folder may go, by its relative path. One that may not is a
  // mistake.
  std::function<bool(const std::string&)> may_destroy;
  // A store that cannot publish a folder at once publishes its files, the newest last, and has the next
  // writer finish what a dead one began. With this, that is left to the caller, to whom the newest file is
  // the commit.
  bool is_recovered_by_caller = false;
};

// A folder that readers cannot see yet, and that is discarded like a StagedFile.
class StagedFolder {
 public:
  virtual ~StagedFolder() = default;
  // A new file, and the folders on the way to it. A path that is absolute or has a `..` is a mistake.
  // Thread-safe. The file needs no publishing of its own, and stays when the StagedFile is destroyed.
  virtual Result<std::unique_ptr<StagedFile>> Create(const std::string& relative_path) = 0;
  // Makes all files durable. The handle is for Store::PublishStaged.
  virtual Result<std::string> Seal() = 0;
};

// Paths are relative to a folder.
struct FileChanges {
  struct Move {
    std::string from;
    std::string to;
  };

  // Each makes the folders that it needs, and replaces a file in one step. The last comes after the others.
  std::vector<Move> moves;
  // These come last, and take along the folders that they empty.
  std::vector<std::string> removals;
};

// Ends when it is destroyed, or with its process.
class Lock {
 public:
  virtual ~Lock() = default;
};

class Store {
 public:
  virtual ~Store() = default;

  // The files and folders directly in `folder`, by name.
  virtual Result<std::vector<ObjectInfo>> List(const std::string& folder) = 0;
  // Nothing if no file or folder is there.
  virtual Result<std::optional<ObjectInfo>> Find(const std::string& path) = 0;
  Result<bool> Has(const std::string& path) { return TRY(Find(path)).has_value(); }
  virtual Result<std::shared_ptr<Object>> Open(const std::string& path) = 0;
  // Starts to fetch a listed file. While the result lives, Find and Open give that version without asking the
  // server, until Unpin, a write or a failed read says otherwise. Null where asking costs little.
  virtual std::shared_ptr<Object> Pin(const ObjectInfo& /*file*/) { return nullptr; }
  virtual void Unpin(const std::string& /*path*/) {}

  // Whether its paths are those of the operating system.
  virtual bool is_local() const { return false; }
  // False where a folder is no more than the start of its files' names.
  virtual bool has_empty_folders() const { return true; }
  // The same place by an absolute path, through any links, and without a final slash.
  virtual std::string Resolved(const std::string& path) { return path; }
  // Likewise, but the same through any connection. It is for comparing and remembering, and cannot be opened.
  virtual std::string AddressOf(const std::string& path) { return Resolved(path); }
  // Whether the two paths lead to the same stored bytes, now or once one of them is written.
  virtual bool IsSameFile(const std::string& read_path, const std::string& write_path) = 0;

  // False where bytes are visible as they are written and cannot be taken back, as on standard output.
  virtual bool PublishesAtomically(const std::string& path) = 0;
  // With kIfAbsent, a path that exists is a mistake, both here and at PublishStaged.
  virtual Result<std::unique_ptr<StagedFile>> Stage(const std::string& path, StageOptions options) = 0;
  virtual Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path,
                                                            FolderOptions options) = 0;
  // Idempotent, and durable when it returns.
  virtual Status PublishStaged(const std::string& handle) = 0;
  virtual Result<bool> IsPublished(const std::string& handle) = 0;
  // Best effort: discards what dead processes have staged there.
  virtual void ClearDeadStaging(const std::string& /*folder*/) {}

  // With those above it. One that exists is fine. Durable when it returns.
  virtual Status MakeFolders(const std::string& path) = 0;
  // A file or an empty folder. One that is absent is fine.
  virtual Status Remove(const std::string& path) = 0;
  // Of a file. It replaces none: a `to` that exists is a mistake. Durable when it returns.
  virtual Status Move(const std::string& /*from*/, const std::string& /*to*/) {
    return Status::NotImplemented("moving a file in this store");
  }
  // Idempotent, since a file that is gone counts as moved or removed. Durable when it returns.
  virtual Status ChangeFiles(const std::string& /*folder*/, const FileChanges& /*changes*/) {
    return Status::NotImplemented("moving files in this store");
  }
  // Null while another holds it. `path` is a file that is made for the purpose, and stays; one to a folder.
  virtual Result<std::unique_ptr<Lock>> TryLock(const std::string& /*path*/) {
    return Status::NotImplemented("locks in this store");
  }
};

// A path within its store.
struct Location {
  std::shared_ptr<Store> store;
  std::string path;
};

// `text` is a local path, a URI, or a path that FindEndpoint or a store has given; "-" is standard input or
// output. Each path that the store gives can be located in turn.
Result<Location> Locate(const std::string& text);
// As the methods of Store. What cannot be located stays as it is.
std::string Resolved(const std::string& text);
std::string AddressOf(const std::string& text);

}  // namespace flatbed
