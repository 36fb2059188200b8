// The files of a folder in Replicate's layout, by table. Only names are read, so that old files cost little.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "replication/layout/data_file.h"
#include "replication/task.h"

namespace flatbed::replication::layout {

// In no order.
struct TableFiles {
  std::vector<DataFile> loads;
  std::vector<DataFile> changes;
  std::vector<std::string> strays;  // whose names are those of neither
};

struct FolderListing {
  std::map<std::string, TableFiles> tables;  // by the name of the folder for load files
  bool has_metadata = false;
  bool is_by_flatbed = false;
};

// Even while files are being published, it has all that came before any that it has.
Result<FolderListing> ListFolder(const Task& task);

// Nothing if the file is gone.
std::optional<FileFacts> FactsOf(const DataFile& file);
int64_t NowAsFileTime();

}  // namespace flatbed::replication::layout
