#include <filesystem>

#include "base/text.h"
#include "engine/job.h"
#include "stores/endpoint.h"

namespace flatbed {
namespace {

std::string TableNamedAfterSource(const Job& job) {
  const Definition& source = job.source_definition;
  if (const auto table = TableName::Parse(source.table); job.source_database && table.ok())
    return table->name;
  if (!source.name.empty() || job.source_database || job.source == "-") return source.name;
  const std::filesystem::path path = job.source;
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename();
  return name.find_first_of("*?[") == std::string::npos ? name.substr(0, name.find('.')) : "";
}

}  // namespace

Status LocateSource(const std::string& location, const std::string& folder, Job& job) {
  ARROW_ASSIGN_OR_RAISE(Endpoint end, FindEndpoint(location, folder, End::kSource, job.source_definition));
  job.source = std::move(end.name);
  job.source_database = std::move(end.database);
  if (job.source_database && !job.source_definition.table.empty())
    job.source += ":" + job.source_definition.table;
  return Status::OK();
}

Status LocateTarget(const std::string& location, const std::string& folder, Job& job) {
  Definition& definition = job.target_definition;
  ARROW_ASSIGN_OR_RAISE(Endpoint end, FindEndpoint(location, folder, End::kTarget, definition));
  job.target = std::move(end.name);
  job.target_database = std::move(end.database);
  if (!job.target_database || !job.source_definition.tables.empty()) return Status::OK();
  if (!definition.query.empty() || !definition.tables.empty())
    return Mistake("query and tables are keys of a source; a target takes a table");
  if (definition.table.empty()) {
    const std::string name = TableNamedAfterSource(job);
    if (name.empty())
      return Mistake("{}: name the target's table, as in table=payroll", Printable(*job.target));
    definition.table = TableName{.name = definition.table_prefix + name}.Text();
  }
  *job.target += ":" + definition.table;
  if (job.source_database && job.source == job.target && definition.schema == job.source_definition.schema)
    return Mistake("{} is both the source and the target", Printable(job.source));
  return Status::OK();
}

}  // namespace flatbed
