#include "feed/state.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <thread>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/run.h"
#include "stores/local/local_store.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

// One step of a path, whatever the name holds.
std::string FolderNameOf(std::string_view name) {
  std::string folder;
  for (const char c : name) {
    const bool is_plain = c != '/' && c != '%' && (c < 0 || c >= ' ') && (c != '.' || !folder.empty());
    folder += is_plain ? std::string{c} : Formatted("%{:02X}", c);
  }
  return folder;
}

}  // namespace

std::string StateRootOf(const Feed& feed, const std::string& state) {
  return state.empty() ? (fs::path(feed.folder) / ".flatbed").string() : state;
}

std::string StatePathOf(const Feed& feed, const std::string& state) {
  return fs::path(StateRootOf(feed, state)) / FolderNameOf(feed.name);
}

Result<std::string> StateFolderOf(const Feed& feed, const std::string& state) {
  std::string folder = StatePathOf(feed, state);
  if (TRY(LocalStore()->Has(folder))) return folder;
  const fs::path root = fs::path(folder).parent_path();
  if (!TRY(LocalStore()->Has(root))) ARROW_RETURN_NOT_OK(LocalStore()->MakeFolders(root.parent_path()));
  for (const std::string& path : {root.string(), folder}) {
    if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) return SystemFailure("create", Printable(path));
  }
  return folder;
}

Result<std::unique_ptr<Lock>> LockState(const Feed& feed, const std::string& folder,
                                        const std::string& name) {
  using std::chrono::steady_clock;
  const std::string path = folder + "/" + name;
  for (const auto deadline = steady_clock::now() + std::chrono::seconds(2); steady_clock::now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    ARROW_ASSIGN_OR_RAISE(auto lock, LocalStore()->TryLock(path));
    if (!lock) continue;
    chmod(path.c_str(), S_IRUSR | S_IWUSR);
    return lock;
  }
  return Status::IOError("another run of the feed ", Quoted(feed.name),
                         " is under way, so this one did nothing");
}

Result<std::unique_ptr<StagedFile>> StageStateFile(const std::string& path) {
  return LocalStore()->Stage(path, {.mode = Publish::kReplace, .owner_only = true});
}

Status PublishStateFile(StagedFile& file) {
  ARROW_ASSIGN_OR_RAISE(const std::string handle, file.Seal());
  return LocalStore()->PublishStaged(handle);
}

}  // namespace flatbed
