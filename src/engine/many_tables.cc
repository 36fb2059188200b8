#include "engine/many_tables.h"

#include <fnmatch.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "databases/reading/selection.h"
#include "databases/target/dialect.h"
#include "engine/database_source.h"
#include "formats/folder/folder_sink.h"
#include "stores/compression.h"
#include "stores/listing.h"

namespace flatbed {
namespace {

bool Matches(std::string pattern, const std::string& name) {
  // Only * and ? are special.
  for (size_t at = 0; (at = pattern.find_first_of("[\\", at)) != pattern.npos; at += 2)
    pattern.insert(at, "\\");
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// A pattern passes over views, partitions and Flatbed's own books, which can still be named.
bool Selects(const TableName& pattern, const ListedTable& table) {
  const bool is_in_schema =
      pattern.schema.empty()
          ? table.is_in_default_schema
          : Matches(pattern.schema, table.name.schema.empty() ? "main" : table.name.schema);
  if (!is_in_schema || pattern.name == table.name.name) return is_in_schema;
  return !table.repeats_rows && !IsFlatbedsOwn(table.name.name) && Matches(pattern.name, table.name.name);
}

Result<TableName> PatternOf(const Definition& source, const std::string& text) {
  ARROW_ASSIGN_OR_RAISE(TableName pattern, TableName::Parse(text));
  if (pattern.schema.empty()) pattern.schema = source.schema;
  return pattern;
}

size_t ParallelismOf(const Job& job, size_t count) {
  if (job.source_definition.tables.empty()) return 1;
  // SQLite takes one writer at a time.
  if (job.target_database && job.target_database->type == "sqlite") return 1;
  const int64_t stated =
      std::max(job.source_definition.parallel_tables, job.target_definition.parallel_tables);
  return std::clamp<size_t>(count, 1, stated);
}

void AimAtTable(const TableName& table, Job& job) {
  Definition& definition = job.target_definition;
  definition.table = NameInTarget(table, job).Text();
  *job.target += ":" + definition.table;
}

Status AimAtFolder(const TableName& table, TablePlace place, Job& job) {
  Definition& definition = job.target_definition;
  if (definition.format.empty() && !definition.delimiter && definition.fields.empty() &&
      definition.extension.empty())
    definition.format = "parquet";
  Definition settled = definition;
  ARROW_ASSIGN_OR_RAISE(const Format* format,
                        SettleFormat("table." + definition.extension, "", /*is_target=*/true, settled));
  // A name must not lead out of the folder, nor look like a pattern or an extension.
  std::string name = definition.table_prefix + table.name;
  std::ranges::replace_if(
      name, [](char c) { return (c >= 0 && c < ' ') || std::string_view("/\\.:*?[").contains(c); }, '_');
  const bool is_folder = place == TablePlace::kFolder || format->access == Access::kFolder ||
                         !definition.partition_by.empty() || definition.max_file_size ||
                         definition.max_file_rows;
  job.target =
      Joined(*job.target, name + (is_folder ? "/" : ExtensionOfFiles({.definition = definition}, *format)));
  return Status::OK();
}

Status CheckTarget(const Job& job) {
  if (!job.target_definition.table.empty())
    return Mistake("each of many tables keeps its name; to change them, state table_prefix or schema");
  if (job.target == "-" || job.target == "")
    return Mistake("many tables need a database or a folder as their target");
  if (!job.target || job.target_database || job.target->ends_with('/')) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const Location location, Locate(*job.target));
  const auto found = TRY(location.store->Find(location.path));
  if (found ? found->is_folder : FileName::Of(location.path).extension.empty()) return Status::OK();
  return Mistake("many tables need a database or a folder as their target, and {} is a file",
                 Printable(*job.target));
}

Result<std::vector<ListedTable>> ListFilesAsTables(const Job& job,
                                                   std::map<std::string, std::string>& files) {
  const auto [store, folder] = TRY(Locate(job.source));
  const std::string ending = '.' + AsciiLower(job.source_definition.extension);
  std::vector<ListedTable> tables;
  for (const ObjectInfo& file : TRY(store->List(folder))) {
    const std::string_view name = LastPart(file.path);
    if (file.is_folder || IsLeftOut(name, /*is_folder=*/false) || !AsciiLower(name).ends_with(ending))
      continue;
    const std::string table(name.substr(0, name.size() - ending.size()));
    if (!files.emplace(table, file.path).second)
      return Mistake("{} and {} would be the same table", Printable(files[table]), Printable(file.path));
    tables.push_back({.name = {.name = table}, .is_in_default_schema = true});
  }
  return tables;
}

Status FindKey(const TableName& table, Job& job) {
  if (job.mode != Mode::kMerge || !job.primary_key.empty()) return Status::OK();
  if (job.reader) job.primary_key = TRY(job.reader->PrimaryKeyOf(table));
  if (!job.primary_key.empty()) return Status::OK();
  return Mistake("{} has no primary key to merge by; state a key, or leave the table out",
                 Quoted(table.Text()));
}

}  // namespace

Result<std::vector<TableName>> SelectTables(const Definition& source,
                                            const std::vector<ListedTable>& tables) {
  std::vector<TableName> selected;
  std::vector<bool> is_taken(tables.size());
  for (const std::string& text : source.tables) {
    ARROW_ASSIGN_OR_RAISE(const TableName pattern, PatternOf(source, text));
    bool is_met = false;
    for (size_t index = 0; index < tables.size(); ++index) {
      if (!Selects(pattern, tables[index])) continue;
      if (!is_taken[index]) selected.push_back(tables[index].name);
      is_met = is_taken[index] = true;
    }
    if (!is_met) return At(source.PlaceOf("tables"), NoSuchTable(pattern, tables));
  }
  return selected;
}

TableName NameInTarget(const TableName& table, const Job& job) {
  const Definition& keys = job.target_definition;
  const bool keeps_schema = keys.schema.empty() && job.target_database->type != "sqlite";
  return {keeps_schema ? table.schema : keys.schema, keys.table_prefix + table.name};
}

bool IsSelected(const Definition& source, const ListedTable& table) {
  return std::ranges::any_of(source.tables, [&](const std::string& text) {
    const Result<TableName> pattern = PatternOf(source, text);
    return pattern.ok() && Selects(*pattern, table);
  });
}

Result<std::vector<TableJob>> JobsOfTables(const Job& job, TablePlace place) {
  if (!job.source_database && job.source_definition.extension.empty())
    return Mistake("{}: tables is a key of a database, or of a folder with an extension",
                   job.source_definition.PlaceOf("tables"));
  ARROW_RETURN_NOT_OK(CheckTarget(job));
  Job model = job;
  if (job.source_database) model.reader = TRY(ReaderOf(job));
  std::map<std::string, std::string> files;  // by their tables
  const std::vector<ListedTable> listed =
      TRY(model.reader ? model.reader->ListTables() : ListFilesAsTables(job, files));
  ARROW_ASSIGN_OR_RAISE(const std::vector<TableName> tables, SelectTables(job.source_definition, listed));
  model.source_definition.tables.clear();
  model.threads = std::max(1, job.threads / static_cast<int>(ParallelismOf(job, tables.size())));

  std::vector<TableJob> jobs;
  std::map<std::string, std::string> sources;  // by their targets
  for (const TableName& table : tables) {
    Job& each = jobs.emplace_back(table, model).job;
    if (model.reader) each.source_definition.table = table.Text();
    each.source = model.reader ? each.source + ":" + table.Text() : files.at(table.name);
    ARROW_RETURN_NOT_OK(FindKey(table, each));
    if (!each.target) continue;
    if (each.target_database) AimAtTable(table, each);
    if (!each.target_database) ARROW_RETURN_NOT_OK(AimAtFolder(table, place, each));
    // SQLite ignores the letter case of names.
    const bool is_sqlite = each.target_database && each.target_database->type == "sqlite";
    if (const auto [other, is_new] =
            sources.emplace(is_sqlite ? AsciiLower(*each.target) : *each.target, table.Text());
        !is_new) {
      return Mistake("{} and {} would both go to {}; copy them apart, with a table_prefix",
                     Quoted(other->second), Quoted(table.Text()), Printable(*each.target));
    }
  }
  for (const TableJob& each : jobs) {
    if (!sources.contains(each.job.source)) continue;
    return Mistake(
        "{} is both a source and a target; give the target a schema or a table_prefix, and keep it "
        "out of tables",
        Printable(each.job.source));
  }
  if (job.target && !job.target_database) {
    ARROW_ASSIGN_OR_RAISE(const Location folder, Locate(*job.target));
    ARROW_RETURN_NOT_OK(folder.store->MakeFolders(folder.path));
  }
  return jobs;
}

void ForEachTable(const Job& job, size_t count, const std::function<void(size_t index)>& run) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) run(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < ParallelismOf(job, count))
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace flatbed
