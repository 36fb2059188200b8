// What a handle of a remote store stands for: one file, or the files of a folder. Those are published one by
// one, the last after the others. A folder's plan, which is its handle in a file, lets the next writer
// finish.
#pragma once

#include <string>
#include <vector>

#include "stores/remote/driver.h"

namespace flatbed::remote {

struct Publication {
  std::string name;  // for messages
  Publish mode = Publish::kIfAbsent;
  std::vector<Draft> files;
  std::optional<std::string> planned_folder;
  std::vector<std::string> old_files;  // which go, unless they are replaced

  std::string ToHandle() const;
  static Result<Publication> FromHandle(std::string_view handle);
};

// These are idempotent, and give a Conflict for what is in the way.
Status PublishFile(Driver& driver, const Draft& file, Publish mode);
Status WritePlan(Driver& driver, const Publication& publication);
// With its plan, if it has one.
Status PublishAll(Driver& driver, const Publication& publication);

Result<bool> IsPublished(Driver& driver, const Draft& file);

// Finishes the plan of a dead process, and then discards the drafts of dead ones.
Status ClearDeadWork(Driver& driver, const std::string& folder);

// With the folders below `root` that this empties.
Status RemoveFiles(Driver& driver, const std::string& root, std::span<const std::string> keys);
// Without drafts and leases. A folder that does not exist has nothing.
Result<std::vector<Entry>> VisibleEntries(Driver& driver, const std::string& folder);

}  // namespace flatbed::remote
