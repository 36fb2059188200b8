#include "replication/layout/succession.h"

#include "base/formatted.h"
#include "base/text.h"
#include "replication/layout/backlog.h"

namespace flatbed::replication::layout {
namespace {

const Metadata::Own* OwnOf(const Metadata* metadata) {
  return metadata != nullptr && metadata->own ? &*metadata->own : nullptr;
}

}  // namespace

std::optional<Refusal> ObjectionTo(const DataFile& file, const Metadata* metadata, const Bookmark& before) {
  if (before.IsPast(file)) {
    return Refusal{
        ErrorCode::kDuplicateFile,
        Formatted("another file of the table is named {} too; remove one of them", Printable(file.stem))};
  }
  const Metadata::Own* const own = OwnOf(metadata);
  const bool is_load_over = before.change_count > 0 ||
                            (own != nullptr && own->load_files > 0 && before.load_count >= own->load_files);
  if (!file.load || !is_load_over) return std::nullopt;
  return Refusal{ErrorCode::kLateFile,
                 Formatted("this load file has come after {}, as in a reload, so the table has stopped; {}",
                           Printable(before.last_file()), kAfreshAdvice)};
}

std::string FindGap(const DataFile& file, const Metadata* metadata, const Bookmark& before) {
  const Metadata::Own* const own = OwnOf(metadata);
  if (own == nullptr || file.load) return "";
  // Segments are published in an order of their own, and a load is only applied whole.
  const auto load = LoadNumberOf(own->previous_file);
  const bool follows = load ? before.change_count == 0 && before.IsPast({.load = load})
                            : own->previous_file == before.last_change;
  if (follows) return "";
  if (!own->previous_file.empty() && !before.IsPast({.stem = own->previous_file, .load = load}))
    return own->previous_file;
  return Formatted("the file that follows {}", before.last_file());
}

bool IsContinued(const DataFile& file, const Metadata* metadata, const Bookmark& before) {
  const Metadata::Own* const own = OwnOf(metadata);
  return own != nullptr && (file.load ? before.load_count + 1 < own->load_files : !own->ends_transaction);
}

}  // namespace flatbed::replication::layout
