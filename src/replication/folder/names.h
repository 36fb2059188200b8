// The names of folders and files in Replicate's layout. Paths are relative to the target.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "databases/session.h"
#include "definition/replication.h"

namespace flatbed::replication::folder {

inline constexpr std::string_view kOwnFolder = ".flatbed-replica";
inline constexpr std::string_view kMetadataExtension = ".dfm";

std::string LoadFolderOf(const TableName& table);
// What the table's name gains in the folder of its changes.
std::string ChangeSuffixOf(const Replication& settings);
inline std::string ChangeFolderOf(const TableName& table, const Replication& settings) {
  return LoadFolderOf(table) + ChangeSuffixOf(settings);
}

// `segment` is 0 for none, and `counter` starts at 1.
std::string LoadStem(int segment, int64_t counter, const Replication& settings);
// Of a time on the clock of the names, in milliseconds since 1970.
std::string ChangeStem(int64_t milliseconds);
std::optional<int64_t> TimeOfChangeStem(std::string_view stem);

// A file's name up to its first dot.
std::string_view StemOf(std::string_view path);
std::string MetadataPathOf(std::string_view path);
// Where a data or metadata file is until it is published.
std::string TemporaryPathOf(std::string_view path);

enum class Role : uint8_t { kForeign, kTemporary, kPublished };
// What a file of a table's folder is to the layout.
Role RoleOf(std::string_view path);

}  // namespace flatbed::replication::folder
