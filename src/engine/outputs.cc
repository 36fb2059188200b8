#include "engine/outputs.h"

#include <filesystem>

#include "base/text.h"

namespace flatbed {

Status CheckOutputsAreNotListed(const Job& job, const Location& root, std::span<const ListedFile> files) {
  namespace fs = std::filesystem;
  const fs::path folder = AddressOf(root.path);
  for (const std::string& output : {job.target.value_or(""), job.rejects, job.report}) {
    if (output.empty() || output == "-") continue;
    const std::string inside = fs::path(AddressOf(output)).lexically_relative(folder);
    if (inside.empty()) continue;
    const bool holds_the_source = inside.find_first_not_of("./") == std::string::npos;
    for (const ListedFile& file : files) {
      const std::string_view relative = file.relative;
      if (holds_the_source ||
          (relative.starts_with(inside) && (relative == inside || relative[inside.size()] == '/'))) {
        return Mistake(
            "{} is part of the source, and writing {} would destroy it; write elsewhere, or name the "
            "source's files with a glob",
            Printable(file.name), Printable(output));
      }
    }
  }
  return Status::OK();
}

}  // namespace flatbed
