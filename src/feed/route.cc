#include "feed/route.h"

#include <filesystem>

#include "base/text.h"
#include "definition/load.h"
#include "engine/described_by.h"
#include "engine/many_tables.h"
#include "formats/delta/delta.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

Result<Definition> DefinitionOf(const FeedEnd& end, const Feed& feed, Role role) {
  Definition definition{.folder = feed.folder};
  if (!end.definition_file.empty()) {
    ARROW_ASSIGN_OR_RAISE(definition, DescribedBy(fs::path(feed.folder) / end.definition_file, role));
  }
  ARROW_RETURN_NOT_OK(ApplyKeys(end.keys, definition));
  return definition;
}

Status CheckHasLocation(const FeedEnd& end, const Definition& definition, const Feed& feed,
                        std::string_view key) {
  if (end.location == "-") return Mistake("{}: a feed's {} cannot be a stream", feed.PlaceOf(key), key);
  if (!end.location.empty() || !definition.connection.empty() || !definition.location.empty())
    return Status::OK();
  return Mistake("{}: the {} needs a location or a connection", feed.PlaceOf(key), key);
}

// Who logs in does not make it another database.
std::string WithoutUser(std::string url) {
  const size_t start = url.find("://") + 3;
  const size_t at = url.rfind('@', url.find_first_of("/?", start));
  return at != std::string::npos && at >= start ? url.erase(start, at + 1 - start) : url;
}

// Paths are relative only if the target lies in the feed's folder, and so moves with it. Otherwise a copy of
// that folder would pass for the same feed.
Identity IdentityOf(const Feed& feed, const Job& job) {
  const std::string home = AddressOf(feed.folder);
  const std::string target = job.target_database ? job.target_database->path : job.target.value_or("");
  const bool is_portable = !target.empty() && LiesWithin(AddressOf(target), home);
  const auto name_of = [&](const std::string& file, const std::optional<Connection>& database,
                           const Definition& definition) {
    std::string name = FullNameOf(file, database);
    if (is_portable && name.starts_with('/') && LiesWithin(name, home))
      name = fs::path(name).lexically_relative(home);
    if (database) name += ":" + (definition.query.empty() ? definition.table : "(query)");
    return IsUtf8(name) ? name : Printable(name);
  };
  return {.feed = IsUtf8(feed.name) ? feed.name : Printable(feed.name),
          .source = name_of(job.source, job.source_database, job.source_definition),
          .target = name_of(job.target.value_or(""), job.target_database, job.target_definition)};
}

Result<SourceKind> KindOf(const Job& job) {
  if (job.source_database) return SourceKind::kDatabase;
  ARROW_ASSIGN_OR_RAISE(const Location source, Locate(job.source));
  const std::string& format = job.source_definition.format;
  return format == "delta" || (format.empty() && TRY(IsDeltaTable(source))) ? SourceKind::kDeltaTable
                                                                            : SourceKind::kFiles;
}

Status CheckKeysApply(const Feed& feed, const Route& route) {
  for (const std::string_view key : {"settle", "marker", "order_by", "on_changed", "on_duplicate", "on_late",
                                     "after_load", "archive", "quarantine"}) {
    if (route.kind != SourceKind::kFiles && feed.places.contains(key))
      return Mistake("{}: {} is a key of a feed of files, and the source is a table", feed.PlaceOf(key), key);
  }
  if (route.mode == Mode::kMerge && !route.job.target_database) {
    return Mistake("{}: a merge needs a table of a database, and {} is none", feed.PlaceOf("primary_key"),
                   Printable(route.job.target.value_or("")));
  }
  if (route.identity.source == route.identity.target)
    return Mistake("{}: {} is both the source and the target", feed.PlaceOf("target"), route.identity.target);
  return Status::OK();
}

Result<Route> RouteOf(const Feed& feed, Job job) {
  Route route{.job = std::move(job)};
  ARROW_ASSIGN_OR_RAISE(route.kind, KindOf(route.job));
  const bool has_key = !route.job.primary_key.empty();
  if (feed.mode == Mode::kMerge && !has_key)
    return Mistake("{}: merge needs a primary_key", feed.PlaceOf("mode"));
  if (!feed.mode && !has_key && route.kind != SourceKind::kFiles && feed.watermark.field.empty()) {
    return Mistake(
        "{}: with no primary_key and no watermark, state the mode: replace keeps a copy of the source, and "
        "append adds all its rows on every run",
        feed.PlaceOf("source"));
  }
  route.job.mode = route.mode = feed.mode.value_or(has_key ? Mode::kMerge : Mode::kAppend);
  route.identity = IdentityOf(feed, route.job);
  ARROW_RETURN_NOT_OK(CheckKeysApply(feed, route));
  return route;
}

}  // namespace

Result<Job> UnlocatedJobOf(const Feed& feed, int threads) {
  Job job{.transformations = {.filters = feed.filters,
                              .columns = feed.columns,
                              .are_columns_whole = !feed.columns.empty()},
          .mode = feed.mode,
          .primary_key = feed.primary_key,
          .threads = threads};
  ARROW_ASSIGN_OR_RAISE(job.source_definition, DefinitionOf(feed.source, feed, Role::kSource));
  ARROW_ASSIGN_OR_RAISE(job.target_definition, DefinitionOf(feed.target, feed, Role::kTarget));
  ARROW_RETURN_NOT_OK(CheckHasLocation(feed.source, job.source_definition, feed, "source"));
  ARROW_RETURN_NOT_OK(CheckHasLocation(feed.target, job.target_definition, feed, "target"));
  return job;
}

Result<Routes> RoutesOf(const Feed& feed, int threads) {
  ARROW_ASSIGN_OR_RAISE(Job job, UnlocatedJobOf(feed, threads));
  ARROW_RETURN_NOT_OK(LocateSource(feed.source.location, feed.folder, job));
  ARROW_RETURN_NOT_OK(LocateTarget(feed.target.location, feed.folder, job));
  Routes routes{.job = job};
  std::vector<TableJob> jobs = {{.job = job}};
  if (!job.source_definition.tables.empty()) {
    ARROW_ASSIGN_OR_RAISE(jobs, JobsOfTables(job, TablePlace::kFolder));
  }
  for (TableJob& each : jobs) {
    ARROW_ASSIGN_OR_RAISE(routes.each.emplace_back(), RouteOf(feed, std::move(each.job)));
  }
  return routes;
}

std::string FullNameOf(const std::string& file, const std::optional<Connection>& database) {
  if (database && database->path.empty()) return WithoutUser(database->Address());
  return AddressOf(database ? database->path : file);
}

bool LiesWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

}  // namespace flatbed
