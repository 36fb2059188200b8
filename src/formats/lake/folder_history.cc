#include "formats/lake/folder_history.h"

#include <filesystem>
#include <set>

#include "base/formatted.h"
#include "formats/lake/manifest.h"

namespace flatbed::lake {
namespace {

constexpr std::string_view kPending = "pending";
constexpr std::string_view kManifest = "manifest";
constexpr std::string_view kSuccess = "_SUCCESS";
constexpr std::string_view kHeldSuccess = "success";

}  // namespace

FolderHistory::FolderHistory(Location folder, std::string only_file)
    : only_file_(std::move(only_file)),
      journal_(std::move(folder),
               only_file_.empty() ? std::string(kJournalName) : Formatted("_{}.flatbed", only_file_)) {}

std::string FolderHistory::PendingName(std::string_view entry) const {
  return journal_.NameOf(Formatted("{}/{}", kPending, entry));
}

// The journal of one file lies beside it, and so outlasts it.
Result<bool> FolderHistory::IsGone() const {
  return !only_file_.empty() && !TRY(journal_.Has(only_file_)) && !TRY(journal_.Has(PendingName(kManifest)));
}

Status FolderHistory::Lock() {
  ARROW_RETURN_NOT_OK(journal_.Lock());
  if (!only_file_.empty() && journal_.store().is_local()) {
    // The file's own permissions do not cover what lies beside it.
    namespace fs = std::filesystem;
    std::error_code ignored;
    fs::permissions(journal_.PathOf(journal_.NameOf("")), fs::perms::group_all | fs::perms::others_all,
                    fs::perm_options::remove, ignored);
  }
  return Settle();
}

Result<std::optional<Manifest>> FolderHistory::Pending() const {
  const std::string name = PendingName(kManifest);
  if (!TRY(journal_.Has(name))) return std::nullopt;
  Result<Manifest> manifest = journal_.ReadNamed(name);
  if (!manifest.ok() && !TRY(journal_.Has(name))) return std::nullopt;  // a run has just finished it
  ARROW_RETURN_NOT_OK(manifest);
  return std::optional(*std::move(manifest));
}

Result<Manifest> FolderHistory::Last() const {
  if (TRY(IsGone())) return Manifest();
  ARROW_ASSIGN_OR_RAISE(std::optional<Manifest> pending, Pending());
  if (pending) return *std::move(pending);
  ARROW_ASSIGN_OR_RAISE(const int64_t serial, journal_.LastSerial());
  return journal_.Read(serial);
}

Result<Manifest> FolderHistory::Read(int64_t serial) const {
  if (!TRY(journal_.Has(journal_.NameOfManifest(serial)))) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Manifest> pending, Pending());
    if (pending && pending->serial == serial) return *std::move(pending);
  }
  return journal_.Read(serial);
}

Result<LiveFiles> FolderHistory::FilesSince(int64_t first, const Manifest& last) const {
  LiveFiles live;
  for (int64_t serial = std::max(first, last.first_live); serial <= last.serial; ++serial) {
    const bool is_pending = serial == last.serial && !TRY(journal_.Has(journal_.NameOfManifest(serial)));
    ARROW_ASSIGN_OR_RAISE(const Manifest manifest, Read(serial));
    for (const std::string& path : manifest.removed) live.erase(path);
    for (size_t index = 0; const LoadedFile& file : manifest.files)
      live[file.path] = {file, serial, is_pending ? PendingName(std::to_string(index++)) : ""};
  }
  return live;
}

Result<std::shared_ptr<Object>> FolderHistory::Open(const LiveFile& live) const {
  for (const std::string& name : {live.held_name, live.file.path}) {
    if (!name.empty() && TRY(journal_.Has(name))) return journal_.store().Open(journal_.PathOf(name));
  }
  return nullptr;
}

Status FolderHistory::Settle() const {
  if (TRY(IsGone())) {
    ARROW_ASSIGN_OR_RAISE(const int64_t last, journal_.LastSerial());
    for (int64_t serial = last; serial > 0; --serial) ARROW_RETURN_NOT_OK(journal_.Remove(serial));
  }
  ARROW_ASSIGN_OR_RAISE(const std::optional<Manifest> pending, Pending());
  if (pending) ARROW_RETURN_NOT_OK(PutInPlace(*pending));
  // In a store that publishes file by file, a commit that died before its manifest has left the others.
  Store& store = journal_.store();
  const std::string folder = journal_.PathOf(journal_.NameOf(kPending));
  if (!TRY(store.Has(folder + '/'))) return Status::OK();
  for (const ObjectInfo& file : TRY(store.List(folder))) ARROW_RETURN_NOT_OK(store.Remove(file.path));
  return store.Remove(folder);
}

Status FolderHistory::PutInPlace(const Manifest& manifest) const {
  const std::string& folder = journal_.target().path;
  Store& store = journal_.store();
  FileChanges data;
  std::set<std::string> removals(manifest.removed.begin(), manifest.removed.end());
  for (const LoadedFile& file : manifest.files) {
    data.moves.push_back({PendingName(std::to_string(data.moves.size())), file.path});
    removals.erase(file.path);
  }
  data.removals.assign(removals.begin(), removals.end());
  const size_t steps = data.moves.size() + data.removals.size();
  const bool has_success = TRY(journal_.Has(PendingName(kHeldSuccess)));
  if (steps > 1 && has_success && TRY(journal_.Has(kSuccess)))
    ARROW_RETURN_NOT_OK(store.ChangeFiles(folder, {.removals = {std::string(kSuccess)}}));
  if (steps > 0) ARROW_RETURN_NOT_OK(store.ChangeFiles(folder, data));

  FileChanges ending;
  if (has_success) ending.moves.push_back({PendingName(kHeldSuccess), std::string(kSuccess)});
  ending.moves.push_back({PendingName(kManifest), journal_.NameOfManifest(manifest.serial)});
  return store.ChangeFiles(folder, ending);
}

Result<std::unique_ptr<StagedFolder>> FolderHistory::Stage() const {
  ARROW_RETURN_NOT_OK(journal_.store().MakeFolders(journal_.PathOf(journal_.NameOf(""))));
  return journal_.store().StageFolder(journal_.PathOf(journal_.NameOf(kPending)),
                                      {.is_recovered_by_caller = true});
}

Status FolderHistory::Commit(StagedFolder& staged, const Manifest& manifest) const {
  if (only_file_.empty()) ARROW_RETURN_NOT_OK(staged.Create(std::string(kHeldSuccess)));
  ARROW_ASSIGN_OR_RAISE(const auto file, staged.Create(std::string(kManifest)));
  ARROW_RETURN_NOT_OK(file->Write(manifest.ToText()));
  ARROW_ASSIGN_OR_RAISE(const std::string handle, staged.Seal());
  Status status = journal_.store().PublishStaged(handle);
  if (!status.ok() && !journal_.store().IsPublished(handle).ValueOr(false)) return status;
  if (status.ok()) status = Settle();
  return status.ok() ? status : At("the load is committed, and the next run will finish it", status);
}

}  // namespace flatbed::lake
