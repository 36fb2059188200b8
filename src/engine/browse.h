// What lies at a job's source: the entries of a folder, the matches of a pattern, one file, or the tables of
// a database.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/job.h"

namespace flatbed {

struct Shown {
  enum class Kind : uint8_t { kFile, kFolder, kTable };

  std::string name;  // as stored, so not always UTF-8; of a match, from the pattern's folder on
  Kind kind = Kind::kFile;
  int64_t size = 0;      // of a file
  int64_t modified = 0;  // microseconds since 1970, or 0 if unknown
};

// By name.
Result<std::vector<Shown>> Browse(const Job& job);

}  // namespace flatbed
