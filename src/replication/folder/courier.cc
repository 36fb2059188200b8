#include "replication/folder/courier.h"

#include "base/formatted.h"
#include "base/text.h"
#include "replication/folder/names.h"
#include "replication/folder/staging.h"

namespace flatbed::replication::folder {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = Replica::Clock;

std::string ArchiveOf(const Task& task) {
  return Resolved(fs::path(task.folder) / task.settings.archive_folder);
}

}  // namespace

Status Courier::CheckSettings(const Task& task, const Location& root) {
  const Replication& settings = task.settings;
  const bool archives = settings.after_command == AfterCommand::kArchive;
  if (settings.after_command != AfterCommand::kLeave && settings.post_command.empty())
    return Mistake("after_command needs a post_command");
  if (archives == settings.archive_folder.empty())
    return Mistake("after_command: archive and archive_folder need each other");
  if (archives && !root.store->is_local())
    return Mistake("after_command: archive needs a target on a local disk");
  if (settings.reference_file && settings.reference_folder.empty() && !root.store->is_local())
    return Mistake(
        "a reference_file grows line by line, so beside a remote target it needs a local reference_folder");
  if (archives && ArchiveOf(task) == root.path) return Mistake("archive_folder is the target itself");
  if (settings.reference_file && settings.after_command == AfterCommand::kDelete)
    return Mistake("with after_command: delete, a reference_file would list files that are gone");
  if (!settings.reference_file && !(settings.reference_folder + settings.reference_name).empty())
    return Mistake("reference_folder and reference_name need reference_file: true");
  if (settings.reference_name.contains('/'))
    return Mistake("reference_name has a slash; the folder is stated with reference_folder");
  return PostCommand::CheckIsAllowed(task);
}

Courier::Courier(const Task& task, const FileFormat& format, Location root, Manifest& manifest)
    : task_(task),
      root_(std::move(root)),
      archive_(ArchiveOf(task)),
      manifest_(manifest),
      command_(task),
      reference_(task, format, root_, manifest.reference) {}

Status Courier::Deliver() {
  if (has_given_up_ || retry_at_ > Clock::now()) return Status::OK();
  retry_at_.reset();
  Status status;
  bool is_saved = true;
  for (Clock::time_point save_at = Clock::now() + 1s; !manifest_.deliveries.empty();) {
    const Result<bool> is_done = DeliverOne(manifest_.deliveries.front());
    status = is_done.status();
    if (!is_done.ValueOr(false)) break;
    manifest_.deliveries.pop_front();
    pause_ = {};
    is_saved = Clock::now() >= save_at;
    if (!is_saved) continue;
    ARROW_RETURN_NOT_OK(Save());
    save_at = Clock::now() + 1s;
  }
  return is_saved ? status : status & Save();
}

Status Courier::Save() {
  ARROW_RETURN_NOT_OK(reference_.Close());
  return manifest_.Save(root_);
}

Result<bool> Courier::DeliverOne(const Delivery& file) {
  const Replication& settings = task_.settings;
  const std::string path = root_.path + '/' + file.path;
  // One that is gone was taken by its command, or after it.
  if (!settings.post_command.empty() && TRY(root_.store->Has(path))) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<std::string> trouble, command_.Run(file, path));
    if (trouble) {
      Postpone(file, *trouble);
      return false;
    }
  }
  ARROW_RETURN_NOT_OK(PutAway(file.path));
  if (file.has_metadata) ARROW_RETURN_NOT_OK(PutAway(MetadataPathOf(file.path)));
  if (settings.reference_file && file.is_of_changes) {
    const bool is_archived = settings.after_command == AfterCommand::kArchive;
    ARROW_RETURN_NOT_OK(reference_.Append(file.table, is_archived ? archive_ + '/' + file.path : path));
  }
  return true;
}

void Courier::Postpone(const Delivery& file, const std::string& trouble) {
  if (task_.follows) {
    pause_ = std::clamp(2 * pause_, 1s, 60s);
    retry_at_ = Clock::now() + pause_;
    task_.note(Formatted("{}; it is tried again in {}", trouble, Counted(pause_.count(), "second")));
    return;
  }
  has_given_up_ = true;
  FileReport report{.file = file.path};
  report.Conclude(Status::IOError(trouble, "; the next run tries it again, and later files wait for it"));
  task_.tell(std::move(report));
}

Status Courier::PutAway(const std::string& path) {
  Store& store = *root_.store;
  const std::string from = root_.path + '/' + path;
  if (task_.settings.after_command == AfterCommand::kLeave || !TRY(store.Has(from))) return Status::OK();
  if (task_.settings.after_command == AfterCommand::kDelete) return store.Remove(from);
  const std::string to = archive_ + '/' + path;
  ARROW_RETURN_NOT_OK(store.MakeFolders(fs::path(to).parent_path()));
  return MoveOnce(store, from, to);
}

}  // namespace flatbed::replication::folder
