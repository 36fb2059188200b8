#include "cli/file_list.h"

#include "base/text.h"
#include "base/uri.h"
#include "cli/commands.h"
#include "engine/database_source.h"
#include "stores/listing.h"

namespace flatbed {
namespace {

std::string LineOf(const ObjectInfo& file, std::string_view name) {
  const std::chrono::sys_seconds modified(std::chrono::seconds(file.modified / 1'000'000));
  return Formatted("{:>13}  {:20}  {}{}\n", file.is_folder ? "-" : std::to_string(file.size),
                   file.modified == 0 ? "-" : Formatted("{:%FT%TZ}", modified), Printable(name),
                   file.is_folder ? "/" : "");
}

Result<std::string> LinesOfFiles(const Location& location) {
  const auto& [store, path] = location;
  const std::optional<ObjectInfo> found = TRY(store->Find(path));
  if (found && !found->is_folder) return LineOf(*found, LastPart(path));
  std::string lines;
  if (const auto matches = found ? nullptr : TRY(Listing::Of(location, /*opens_archives=*/false))) {
    for (const ListedFile& file : matches->files()) lines += LineOf(file.info, file.relative);
    return lines;
  }
  std::vector<ObjectInfo> entries = TRY(store->List(path));
  std::ranges::sort(entries, PrecedesByName, &ObjectInfo::path);
  for (const ObjectInfo& entry : entries) lines += LineOf(entry, LastPart(entry.path));
  return lines;
}

}  // namespace

Status PrintFiles(const Job& job) {
  if (!job.source_database) return Print(TRY(LinesOfFiles(TRY(Locate(job.source)))));
  const auto reader = TRY(ReaderOf(job));
  std::string lines;
  for (const ListedTable& table : TRY(reader->ListTables())) lines += Printable(table.name.Text()) + '\n';
  return Print(lines);
}

}  // namespace flatbed
