#include "replication/folder/table_folders.h"

#include "base/text.h"
#include "replication/folder/names.h"
#include "stores/local/staged_entry.h"

namespace flatbed::replication::folder {

std::set<std::string> TableFolders::FoldersOf(const TableName& table) const {
  return {LoadFolderOf(table), ChangeFolderOf(table, task_.settings)};
}

Status TableFolders::Reserve(const TableName& table) {
  for (const std::string& folder : FoldersOf(table)) {
    const std::string& holder = tables_.try_emplace(folder, table.Text()).first->second;
    if (holder == table.Text()) continue;
    return Mistake("{} and {} would share the folder {}; state another change_suffix", Printable(holder),
                   Printable(table.Text()), Printable(folder));
  }
  return Status::OK();
}

Status TableFolders::Claim(const TableName& table) {
  const std::string name = table.Text();
  if (strays_.contains(name)) return Status::OK();
  ARROW_RETURN_NOT_OK(Reserve(table));
  Store& store = *output_.staging().root().store;
  std::map<Role, std::vector<std::string>> paths;
  for (const std::string& folder : FoldersOf(table)) {
    const std::string path = output_.staging().FullPathOf(folder);
    if (!TRY(store.Has(path + '/'))) continue;
    ARROW_ASSIGN_OR_RAISE(const std::vector<ObjectInfo> files, store.List(path));
    for (const ObjectInfo& file : files) {
      if (!file.is_folder) paths[RoleOf(file.path)].push_back(file.path);
    }
  }

  std::vector<std::string>& published = paths[Role::kPublished];
  for (const std::string& path : published) output_.NoteName(table, path);
  if (const auto state = manifest_.tables().find(name); state != manifest_.tables().end()) {
    output_.NoteName(table, state->second.last_file);
    published = {};
  }
  if (!published.empty() && !task_.overwrite) {
    return Mistake(
        "{} is a file that this feed did not write; run --overwrite once to let it replace those of {}",
        Printable(published[0]), Printable(name));
  }
  for (const std::string& path : paths[Role::kTemporary]) ARROW_RETURN_NOT_OK(store.Remove(path));
  strays_[name] = std::move(published);
  return Status::OK();
}

Status TableFolders::RemoveStrays(const std::string& table) {
  std::set<std::filesystem::path> folders;
  for (const std::string& path : std::exchange(strays_[table], {})) {
    ARROW_RETURN_NOT_OK(output_.staging().root().store->Remove(path));
    if (output_.staging().root().store->is_local()) folders.insert(std::filesystem::path(path).parent_path());
  }
  for (const std::filesystem::path& folder : folders) ARROW_RETURN_NOT_OK(SyncFolder(folder));
  return Status::OK();
}

}  // namespace flatbed::replication::folder
