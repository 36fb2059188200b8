#include "formats/lake/journal.h"

#include <filesystem>
#include <ranges>
#include <thread>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/delta/paths.h"
#include "values/numbers.h"

namespace flatbed::lake {
namespace {

namespace fs = std::filesystem;

// Manifests stand on shelves, so that finding the last lists no more than one of them.
constexpr int64_t kShelfSize = 256;
constexpr std::string_view kShelves = "loads";
constexpr std::string_view kLockFile = "lock";

// Those of the entries that are named by a number and `extension`, falling.
Result<std::vector<int64_t>> NumbersIn(Store& store, const std::string& folder, std::string_view extension) {
  std::vector<int64_t> numbers;
  if (!TRY(store.Has(folder + '/'))) return numbers;
  ARROW_ASSIGN_OR_RAISE(const std::vector<ObjectInfo> entries, store.List(folder));
  for (const ObjectInfo& entry : entries) {
    const fs::path path = entry.path;
    const auto number = ParseInteger(path.stem().string());
    if (number && path.extension() == extension) numbers.push_back(*number);
  }
  std::ranges::sort(numbers, std::greater());
  return numbers;
}

}  // namespace

Journal::~Journal() {
  if (!lock_ || made_folders_.empty()) return;
  const auto entries = store().List(PathOf(name_));
  if (!entries.ok() || entries->size() > 1) return;
  std::ignore = store().Remove(PathOf(NameOf(kLockFile)));
  lock_.reset();
  for (const std::string& folder : made_folders_) std::ignore = store().Remove(folder);
}

std::string Journal::PathOf(std::string_view name) const { return delta::PathOf(target_, name); }

std::string Journal::NameOfManifest(int64_t serial) const {
  return NameOf(Formatted("{}/{}/{}.manifest", kShelves, serial / kShelfSize, serial));
}

Status Journal::Lock() {
  using namespace std::chrono_literals;
  for (const auto start = std::chrono::steady_clock::now(); !lock_;) {
    ARROW_ASSIGN_OR_RAISE(lock_, TryLock());
    if (lock_) break;
    if (std::chrono::steady_clock::now() - start >= 3s) {
      return Status::IOError("another run is loading into ", Printable(target_.path),
                             "; try again when it has ended");
    }
    std::this_thread::sleep_for(20ms);
  }
  store().ClearDeadStaging(PathOf(name_));
  return Status::OK();
}

// A run that loaded nothing removes the lock's file, and a lock on a removed file keeps nobody out.
Result<std::unique_ptr<Lock>> Journal::TryLock() {
  for (;;) {
    if (made_folders_.empty()) {
      for (fs::path path = PathOf(name_); path.has_relative_path() && !TRY(store().Has(path));
           path = path.parent_path())
        made_folders_.push_back(path);
    }
    ARROW_RETURN_NOT_OK(store().MakeFolders(PathOf(name_)));
    const std::string before = TRY(Home());
    auto lock = store().TryLock(PathOf(NameOf(kLockFile)));
    if (!lock.ok() || *lock == nullptr || (!before.empty() && before == TRY(Home()))) return lock;
    if (TRY(Home()).empty()) return nullptr;
  }
}

Result<std::string> Journal::Home() const {
  return TRY(store().Find(PathOf(NameOf(kLockFile)))).value_or(ObjectInfo()).version;
}

Result<int64_t> Journal::LastSerial() const {
  const std::string folder = PathOf(NameOf(kShelves));
  ARROW_ASSIGN_OR_RAISE(const auto shelves, NumbersIn(store(), folder, ""));
  for (const int64_t shelf : shelves) {
    ARROW_ASSIGN_OR_RAISE(const auto serials,
                          NumbersIn(store(), Formatted("{}/{}", folder, shelf), ".manifest"));
    if (!serials.empty()) return serials[0];
  }
  return 0;
}

Result<Manifest> Journal::Read(int64_t serial) const {
  if (serial == 0) return Manifest();
  const std::string name = NameOfManifest(serial);
  if (TRY(Has(name))) return ReadNamed(name);
  return Status::IOError(Printable(PathOf(name)), " is missing, which tells what was loaded; restore ", name_,
                         " with the rest of the target, or load into a new one");
}

Result<Manifest> Journal::ReadNamed(const std::string& name) const {
  ARROW_ASSIGN_OR_RAISE(const auto object, store().Open(PathOf(name)));
  ARROW_ASSIGN_OR_RAISE(const std::string text, object->ReadString(0, object->size().value_or(0)));
  Result<Manifest> manifest = Manifest::FromText(text);
  if (!manifest.ok()) return At(Printable(PathOf(name)), manifest.status());
  return manifest;
}

Status Journal::Write(const Manifest& manifest) const {
  const fs::path path = PathOf(NameOfManifest(manifest.serial));
  ARROW_RETURN_NOT_OK(store().MakeFolders(path.parent_path()));
  ARROW_ASSIGN_OR_RAISE(const auto file, store().Stage(path, {.mode = Publish::kIfAbsent}));
  ARROW_RETURN_NOT_OK(file->Write(manifest.ToText()));
  ARROW_ASSIGN_OR_RAISE(const std::string handle, file->Seal());
  return store().PublishStaged(handle);
}

Status Journal::Remove(int64_t serial) const { return store().Remove(PathOf(NameOfManifest(serial))); }

}  // namespace flatbed::lake
