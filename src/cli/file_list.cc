#include "cli/file_list.h"

#include "base/text.h"
#include "cli/commands.h"
#include "engine/browse.h"

namespace flatbed {
namespace {

std::string LineOfShown(const Shown& entry) {
  if (entry.kind == Shown::Kind::kTable) return Printable(entry.name) + '\n';
  const bool is_folder = entry.kind == Shown::Kind::kFolder;
  const std::chrono::sys_seconds modified(std::chrono::seconds(entry.modified / 1'000'000));
  return Formatted("{:>13}  {:20}  {}{}\n", is_folder ? "-" : std::to_string(entry.size),
                   entry.modified == 0 ? "-" : Formatted("{:%FT%TZ}", modified), Printable(entry.name),
                   is_folder ? "/" : "");
}

}  // namespace

Status PrintFiles(const Job& job) {
  std::string lines;
  for (const Shown& entry : TRY(Browse(job))) lines += LineOfShown(entry);
  return Print(lines);
}

}  // namespace flatbed
