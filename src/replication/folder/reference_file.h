// The files that list each change file once. Rows are only appended. One that a dead run had appended, wholly
// or in part, is found again after the manifest's mark.
#pragma once

#include <optional>
#include <string>

#include "replication/folder/file_format.h"
#include "replication/folder/manifest.h"
#include "stores/local/descriptor.h"

namespace flatbed::replication::folder {

class ReferenceFile {
 public:
  // The mark outlives it.
  ReferenceFile(const Task& task, const FileFormat& format, const Location& root, ReferenceMark& mark);

  Status Append(std::string_view table, std::string_view full_path);
  // Makes the rows durable, as they must be before the mark is saved.
  Status Close();

 private:
  Status Open();
  Result<bool> TryAppend(std::string_view row);

  Location folder_;
  std::string name_;
  std::string extension_;
  int64_t max_size_;
  ReferenceMark& mark_;
  std::optional<Descriptor> file_;
};

}  // namespace flatbed::replication::folder
