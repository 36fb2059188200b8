// Holds a table's files against its bookmark: which are still to be applied, and whether the others are the
// ones that were.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replication/layout/bookmark.h"

namespace flatbed::replication::layout {

inline constexpr std::string_view kAfreshAdvice =
    "run --afresh applies the folder from its start, in place of the table's rows";

// Why a table cannot go on.
struct Objection {
  std::string path;
  Refusal refusal;
};

// In the order in which they are applied.
std::vector<const DataFile*> FilesAfter(const Bookmark& bookmark, const TableFiles& files);

// A file that has come or changed after its turn. Whether or not there is one, the bookmark then goes by the
// files as they are now.
std::optional<Objection> ReviewPast(const TableFiles& files, Bookmark& bookmark);

// How many applied files the table would be without if it started over. None if a new load has come.
int64_t CountLostFiles(const Bookmark& bookmark, const TableFiles& files);

}  // namespace flatbed::replication::layout
