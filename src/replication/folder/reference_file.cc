#include "replication/folder/reference_file.h"

#include <fcntl.h>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/confinement.h"
#include "stores/local/local_store.h"
#include "stores/local/staging.h"

namespace flatbed::replication::folder {
namespace {

std::string CellOf(std::string_view text) {
  if (text.find_first_of(",\"\r\n") == text.npos) return std::string(text);
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

ReferenceFile::ReferenceFile(const Task& task, const FileFormat& format, const Location& root,
                             ReferenceMark& mark)
    : folder_(root),
      name_(task.settings.reference_name.empty() ? task.owner.feed : task.settings.reference_name),
      extension_(format.definition().format == "json" ? "json" : "csv"),
      max_size_(*format.definition().max_file_size),
      mark_(mark) {
  if (!task.settings.reference_folder.empty())
    folder_ = {LocalStore(), std::filesystem::path(task.folder) / task.settings.reference_folder};
}

Status ReferenceFile::Open() {
  if (file_) return Status::OK();
  ARROW_RETURN_NOT_OK(folder_.store->MakeFolders(folder_.path));
  const std::string path = Formatted("{}/{}{:08}.{}", folder_.path, name_, mark_.counter, extension_);
  ARROW_RETURN_NOT_OK(CheckMayTouch(path));
  // One that has been taken away is not made again.
  const int create = mark_.size == 0 ? O_CREAT : 0;
  std::string name = Printable(path);
  Descriptor file(open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | create, DEFFILEMODE), std::move(name));
  if (file.is_open()) file_.emplace(std::move(file));
  return file_ || (errno == ENOENT && create == 0) ? Status::OK() : SystemFailure("open", Printable(path));
}

// False if the file is full, or is not as it was left.
Result<bool> ReferenceFile::TryAppend(std::string_view row) {
  if (mark_.size > 0 && mark_.size + std::ssize(row) > max_size_) return false;
  ARROW_RETURN_NOT_OK(Open());
  if (!file_) return false;
  ARROW_ASSIGN_OR_RAISE(const struct stat status, file_->Stat());
  std::string found(row.size(), '\0');
  ARROW_ASSIGN_OR_RAISE(const size_t size, file_->ReadAt(mark_.size, found));
  if (status.st_size < mark_.size || !row.starts_with(found.substr(0, size))) return false;
  ARROW_RETURN_NOT_OK(file_->Write(row.substr(size)));
  mark_.size += std::ssize(row);
  return true;
}

Status ReferenceFile::Append(std::string_view table, std::string_view full_path) {
  const std::string row = Formatted("{},{}\n", CellOf(table), CellOf(full_path));
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const bool is_there, TryAppend(row));
    if (is_there) return Status::OK();
    ARROW_RETURN_NOT_OK(Close());
    mark_ = {.counter = mark_.counter + 1};
  }
}

Status ReferenceFile::Close() {
  if (!file_) return Status::OK();
  ARROW_RETURN_NOT_OK(file_->Sync());
  file_.reset();
  return SyncFolder(folder_.path);
}

}  // namespace flatbed::replication::folder
