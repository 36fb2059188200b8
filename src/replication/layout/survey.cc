#include "replication/layout/survey.h"

#include <map>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/many_tables.h"
#include "replication/layout/metadata.h"

namespace flatbed::replication::layout {
namespace {

// As its first .dfm has it, or else its folder.
TableName TableNameOfFolder(const std::string& folder, const TableFiles& files, const Replication& settings) {
  const std::vector<const DataFile*> all = FilesAfter({}, files);
  const auto first = std::ranges::find_if(all, &DataFile::has_metadata);
  const TableName name =
      first != all.end() ? ReadMetadata(**first, settings).ValueOr(Metadata{}).name : TableName{};
  return name.name.empty() ? TableOfFolder(folder) : name;
}

// By their folders.
Result<std::map<std::string, SourceTable>> TablesOf(const Task& task, const Progress& progress) {
  std::map<std::string, SourceTable> tables;
  for (const auto& [name, text] : progress.tables) {
    const std::optional<Bookmark> bookmark = Bookmark::Parse(text);
    if (!bookmark && task.afresh) continue;
    if (!bookmark) {
      return Mistake("the target's progress for {} is of another kind of source, or of a later Flatbed; {}",
                     Printable(name), kAfreshAdvice);
    }
    SourceTable& table = tables[bookmark->folder] = {.bookmark = *bookmark, .is_in_replica = true};
    ARROW_ASSIGN_OR_RAISE(table.name, TableName::Parse(name));
  }
  return tables;
}

}  // namespace

Result<std::vector<SourceTable>> SurveyFolder(const Task& task, const Progress& progress) {
  ARROW_ASSIGN_OR_RAISE(auto tables, TablesOf(task, progress));
  ARROW_ASSIGN_OR_RAISE(FolderListing listing, ListFolder(task));
  std::map<std::string, std::string> folders;  // by table
  for (const auto& [folder, table] : tables) folders[table.name.Text()] = folder;

  for (auto& [folder, files] : listing.tables) {
    SourceTable& table = tables[folder];
    table.files = std::move(files);
    table.needs_metadata = listing.has_metadata || table.bookmark.has_metadata;
    table.needs_settling = !table.needs_metadata && !listing.is_by_flatbed;
    if (table.is_in_replica) continue;
    table.name = TableNameOfFolder(folder, table.files, task.settings);
    table.bookmark.folder = folder;
    if (table.files.loads.empty() && table.files.changes.empty()) continue;
    const std::string name = table.name.Text();
    const std::string& path = (table.files.loads.empty() ? table.files.changes : table.files.loads)[0].path;
    if (!IsUtf8(name + folder)) {
      table.objection = {path, {ErrorCode::kInvalidEncoding, "the name of its table is not UTF-8"}};
    } else if (const auto [other, is_new] = folders.emplace(name, folder); !is_new) {
      table.objection = {path,
                         {ErrorCode::kDuplicateFile,
                          Formatted("its table {} has the folder {} already; if these are its changes, "
                                    "change_suffix says what their folder's name ends in",
                                    Printable(name), Printable(other->second))}};
    } else if (progress.tables.contains(name)) {
      table.is_in_replica = table.bookmark.starts_over = true;
    }
  }

  const Definition& source = task.job.source_definition;
  std::vector<SourceTable> selected;
  for (auto& [folder, table] : tables) {
    if (source.tables.empty() || IsSelected(source, {.name = table.name, .is_in_default_schema = true}))
      selected.push_back(std::move(table));
  }
  return selected;
}

}  // namespace flatbed::replication::layout
