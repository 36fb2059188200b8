#include "agent/private_folder.h"

#include <sys/stat.h>

#include "base/formatted.h"
#include "base/text.h"
#include "base/user_folders.h"
#include "feed/route.h"
#include "feed/state.h"
#include "stores/local/local_store.h"

namespace flatbed::agent {

Result<PrivateFolder> PrivateFolder::Claim(const std::string& stated, std::string_view name) {
  const std::string path = stated.empty() ? (DataFolder() / name).string() : stated;
  // A folder that has other uses keeps its permissions. What is kept in it has its own.
  const bool is_in_use = TRY(LocalStore()->Has(path)) && !TRY(LocalStore()->List(path)).empty();
  if (!is_in_use) ARROW_RETURN_NOT_OK(MakePrivateFolder(path));
  PrivateFolder folder{.path = LocalStore()->Resolved(path)};
  folder.lock = TRY(LocalStore()->TryLock(Formatted("{}/{}.lock", folder.path, name)));
  if (!folder.lock) return Status::IOError("another ", name, " is using ", Printable(path));
  return folder;
}

Result<std::vector<std::string>> FoldersApartFrom(const std::string& own,
                                                  std::span<const std::string> folders) {
  std::vector<std::string> resolved;
  for (const std::string& folder : folders) {
    const std::string& path = resolved.emplace_back(LocalStore()->Resolved(folder));
    if (LiesWithin(own, path) || LiesWithin(path, own))
      return Mistake("the folder {} cannot be allowed, since it overlaps Flatbed's own data",
                     Printable(folder));
  }
  return resolved;
}

Status MakePrivateFolder(const std::string& path) {
  ARROW_RETURN_NOT_OK(LocalStore()->MakeFolders(path));
  return chmod(path.c_str(), S_IRWXU) == 0 ? Status::OK() : SystemFailure("protect", Printable(path));
}

Result<std::optional<std::string>> ReadPrivateFile(const std::string& path) {
  const std::optional<ObjectInfo> file = TRY(LocalStore()->Find(path));
  if (!file) return std::nullopt;
  return TRY(TRY(LocalStore()->Open(path))->ReadString(0, file->size));
}

Status WritePrivateFile(const std::string& path, std::string_view bytes) {
  const auto file = TRY(StageStateFile(path));
  ARROW_RETURN_NOT_OK(file->Write(bytes));
  return PublishStateFile(*file);
}

}  // namespace flatbed::agent
