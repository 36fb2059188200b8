#include "replication/folder/folder_replica.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/introduced.h"
#include "replication/folder/change_files.h"
#include "replication/folder/courier.h"
#include "replication/folder/names.h"
#include "replication/folder/table_folders.h"
#include "replication/folder/table_load.h"

namespace flatbed::replication {
namespace {

using namespace folder;

Progress ProgressOf(const Manifest& manifest) {
  Progress progress{.feed = manifest.progress};
  for (const auto& [name, state] : manifest.tables()) progress.tables[name] = state.progress;
  return progress;
}

class FolderReplica final : public Replica {
 public:
  FolderReplica(const Task& task, Location root, const FileFormat& format, HeaderColumns header, Zone zone)
      : task_(task),
        root_(std::move(root)),
        output_(task, format, std::move(zone), root_, manifest_),
        changes_(output_, header, manifest_),
        courier_(task, format, root_, manifest_) {}

  Status Claim(std::span<const TableName> tables) override {
    const bool is_first = !lock_;
    if (is_first) ARROW_RETURN_NOT_OK(TakeOver());
    for (const TableName& table : tables) ARROW_RETURN_NOT_OK(folders_.Reserve(table));
    for (const TableName& table : tables) ARROW_RETURN_NOT_OK(folders_.Claim(table));
    // A failing command must not keep a feed from being reset.
    if (is_first) delivers_ = !tables.empty();
    return is_first && delivers_ ? courier_.Deliver() : Status::OK();
  }

  Result<Progress> ReadProgress() override {
    ARROW_ASSIGN_OR_RAISE(const Manifest saved, Manifest::Read(root_));
    return ProgressOf(saved);
  }

  bool keeps_rows() const override { return task_.settings.changes == ChangeStyle::kStore; }
  bool takes_segments() const override { return true; }

  Result<std::unique_ptr<Sink>> OpenLoad(std::shared_ptr<const Table> table, int segment) override {
    ARROW_RETURN_NOT_OK(folders_.Claim(table->name));
    ARROW_RETURN_NOT_OK(changes_.Check(*table));
    return loads_.try_emplace(table->name.Text(), output_, table).first->second.OpenSegment(segment);
  }

  Status Add(const Changes& changes) override {
    ARROW_RETURN_NOT_OK(FinishLoads());
    return changes_.Add(changes);
  }

  std::optional<Clock::time_point> DueAt() const override {
    const auto of_changes = changes_.DueAt();
    const auto of_command = courier_.retry_at();
    return of_changes && of_command ? std::min(of_changes, of_command) : std::max(of_changes, of_command);
  }

  Status Commit(const Progress& changed) override {
    ARROW_RETURN_NOT_OK(FinishLoads());
    ARROW_RETURN_NOT_OK(changes_.Finish());
    manifest_.progress = changed.feed;
    for (const auto& [name, progress] : changed.tables) manifest_.Update(name).progress = progress;
    ARROW_RETURN_NOT_OK(output_.Commit());
    return delivers_ ? courier_.Deliver() : Status::OK();
  }

 private:
  Status TakeOver() {
    const std::string own_folder = Formatted("{}/{}", root_.path, kOwnFolder);
    ARROW_RETURN_NOT_OK(root_.store->MakeFolders(own_folder));
    ARROW_ASSIGN_OR_RAISE(auto lock, root_.store->TryLock(own_folder + "/lock"));
    if (!lock) return Status::IOError("another run is replicating into ", Printable(root_.path));
    ARROW_ASSIGN_OR_RAISE(manifest_, Manifest::Read(root_));

    // A path need not be UTF-8, as the manifest must be.
    const Identity self{Printable(task_.owner.feed), Printable(task_.owner.source),
                        Printable(task_.owner.target)};
    const Identity owner = std::exchange(manifest_.owner, self).value_or(self);
    if (owner != self && !task_.adopt && !task_.afresh) {
      return Mistake(
          "{} has the files of {}, and this is {}; if it was renamed or moved, --adopt goes on where that "
          "one "
          "stopped; if it is another feed, give it a folder of its own, or --afresh loads everything again "
          "after "
          "that one's files",
          Printable(root_.path), Introduced(owner), Introduced(self));
    }
    ARROW_RETURN_NOT_OK(output_.staging().Publish(manifest_.published));
    if (owner != self) ARROW_RETURN_NOT_OK(manifest_.Save(root_));
    for (const std::string& name : manifest_.tables() | std::views::keys) {
      if (const auto table = TableName::Parse(name); table.ok()) ARROW_RETURN_NOT_OK(folders_.Claim(*table));
    }
    lock_ = std::move(lock);
    return Status::OK();
  }

  Status FinishLoads() {
    for (auto& [name, load] : std::exchange(loads_, {})) {
      ARROW_RETURN_NOT_OK(load.Finish());
      ARROW_RETURN_NOT_OK(folders_.RemoveStrays(name));
    }
    return Status::OK();
  }

  const Task& task_;
  Location root_;
  std::unique_ptr<Lock> lock_;  // which outlasts the temporary files
  Manifest manifest_;
  Output output_;
  TableFolders folders_{task_, output_, manifest_};
  std::map<std::string, TableLoad> loads_;  // by table
  ChangeFiles changes_;
  Courier courier_;
  bool delivers_ = false;
};

}  // namespace

Result<std::unique_ptr<Replica>> OpenFolderReplica(const Task& task) {
  const Replication& settings = task.settings;
  ARROW_ASSIGN_OR_RAISE(Location root, Locate(task.job.target.value_or("")));
  const auto found = TRY(root.store->Find(root.path));
  if ((found && !found->is_folder) || !root.store->PublishesAtomically(root.path))
    return Mistake("{} is no folder, and replicated files need one", Printable(root.path));
  root.path = root.store->Resolved(root.path);
  if (settings.change_suffix.find_first_of("/\\") != std::string::npos ||
      Printable(settings.change_suffix) != settings.change_suffix)
    return Mistake("change_suffix: {} cannot end the name of a folder", Quoted(settings.change_suffix));
  ARROW_ASSIGN_OR_RAISE(const FileFormat format, FileFormat::Of(task));
  ARROW_ASSIGN_OR_RAISE(const HeaderColumns header, HeaderColumns::Of(settings));
  ARROW_ASSIGN_OR_RAISE(Zone zone, Zone::Of({.timezone = settings.file_name_timezone,
                                             .places = {{"timezone", "file_name_timezone"}}}));
  ARROW_RETURN_NOT_OK(Courier::CheckSettings(task, root));
  return std::make_unique<FolderReplica>(task, std::move(root), format, header, std::move(zone));
}

}  // namespace flatbed::replication
