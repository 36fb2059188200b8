// What the names in Replicate's layout say of files and folders.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "databases/session.h"

namespace flatbed::replication::layout {

// Times are nanoseconds since 1970.
struct FileFacts {
  int64_t size = 0;
  int64_t modified = 0;
  int64_t arrived = 0;  // which, unlike that, no copy or move can set back

  bool operator==(const FileFacts&) const = default;
};

// A load file or a change file, with its .dfm. Either may be there without the other.
struct DataFile {
  struct LoadNumber {
    int64_t segment = 0;
    int64_t counter = 0;  // read as hexadecimal, which keeps decimal ones in order too
    auto operator<=>(const LoadNumber&) const = default;
  };

  std::string path;  // of the .dfm, if that is alone
  std::string stem;
  std::optional<LoadNumber> load;
  bool has_data = false;
  bool has_metadata = false;
  bool is_in_change_folder = false;
  std::optional<FileFacts> listed;  // in a remote store, whose listing tells them

  std::string MetadataPath() const;
};

// "X" for X.csv, X.csv.gz and X.dfm.
std::string_view StemOf(std::string_view name);
std::optional<DataFile::LoadNumber> LoadNumberOf(std::string_view stem);
// Whether `next` is one more than `counter`, be they hexadecimal or decimal.
bool IsNextCounter(int64_t counter, int64_t next);
bool IsTimestampName(std::string_view stem);
bool IsPartitionName(std::string_view name);
// The order in which change files are applied.
bool ChangePrecedes(std::string_view stem, std::string_view other);

TableName TableOfFolder(std::string_view name);
// Whether a name in a definition or a row, which may leave out the schema, stands for the table.
bool IsNameOf(std::string_view name, const TableName& table);

}  // namespace flatbed::replication::layout
