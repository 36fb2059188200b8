// The .dfm file that describes a data file.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "replication/folder/file_format.h"

namespace flatbed::replication::folder {

// Times are microseconds since 1970.
struct DataFile {
  std::string path;  // relative to the target
  int64_t rows = 0;
  int64_t opened_at = 0;
  int64_t closed_at = 0;
  std::string previous;  // the stem of the table's file before this one

  int64_t load_files = 0;  // of the table; 0 for a change file

  std::optional<int64_t> first_committed_at;
  std::optional<int64_t> last_committed_at;
  bool ends_transaction = true;

  bool is_of_changes() const { return load_files == 0; }
};

class Describer {
 public:
  // All three outlive it.
  Describer(const Task& task, const FileFormat& format, const std::string& root);

  // `columns` are those of the file.
  std::string Describe(const DataFile& file, const Table& table, std::span<const Column> columns) const;

 private:
  const Task& task_;
  const FileFormat& format_;
  const std::string& root_;
  std::string user_;
  std::string host_;
};

}  // namespace flatbed::replication::folder
