#include "formats/lake/lake_target.h"

#include <filesystem>

#include "base/text.h"
#include "formats/delta/delta.h"
#include "formats/folder/folder_sink.h"
#include "formats/lake/delta_target.h"
#include "formats/lake/folder_target.h"
#include "stores/compression.h"

namespace flatbed {

Result<std::unique_ptr<LoadTarget>> OpenLakeTarget(const Location& location, const Definition& definition,
                                                   const Format& format) {
  const std::string name = Printable(location.path);
  if (!location.store->PublishesAtomically(location.path))
    return Mistake("{} is a stream, which cannot keep a feed's receipts; name a folder", name);
  if (format.name == "binary")
    return Mistake("a feed loads rows, and format: binary has none; flatbed copy moves files as they are");

  const auto found = TRY(location.store->Find(location.path));
  const bool is_table = format.access == Access::kFolder;
  const bool asks_for_folder =
      is_table || TRY(IsFolderTarget({.location = location, .definition = definition}));
  if (found && !found->is_folder && asks_for_folder)
    return Mistake("{} is a file, and the target is a folder", name);
  if (is_table) return lake::OpenDeltaTarget(location, definition);
  if (TRY(IsDeltaTable(location))) return Mistake("{} is a Delta table; state format: delta, or none", name);
  if (asks_for_folder || (found ? found->is_folder : FileName::Of(location.path).extension.empty()))
    return lake::OpenFolderTarget(location, "", format);

  const std::filesystem::path file = location.store->Resolved(location.path);
  return lake::OpenFolderTarget(Location{location.store, file.parent_path()}, file.filename(), format);
}

}  // namespace flatbed
