#include "feed/replicate/key_checks.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "definition/options.h"
#include "definition/replication.h"

namespace flatbed {
namespace {

using Keys = std::initializer_list<std::string_view>;

constexpr std::string_view kOfLayout = "replicated files are named and stored as Replicate's layout has it";

bool IsAmong(std::string_view key, Keys keys) { return std::ranges::contains(keys, key); }

// Whether it has the topic of one of the `examples`.
template <typename Owner>
bool IsLike(const Option<Owner>& option, std::span<const Option<Owner>> all, Keys examples) {
  return std::ranges::any_of(all, [&](const Option<Owner>& each) {
    return each.topic == option.topic && IsAmong(each.key, examples);
  });
}

// Each of these gives the reason against a key, or nothing.
std::string_view AgainstOfFeed(std::string_view key, const Job& job) {
  if (IsAmong(key, {"name", "source", "target", "mode", "schedule", "alerts"})) return "";
  if (IsAmong(key, {"filter", "columns"})) return "a replica has all the rows and columns of its source";
  if (IsAmong(key, {"watermark", "lookback", "null_watermark"})) return "replication keeps its own position";
  if (key == "primary_key") return job.source_database ? "each table has the key of its source" : "";
  if (job.source_database) return "it is a key of a feed of files, and the source is a database";
  return key == "settle" ? ""
                         : "the files of a replicated folder are applied in order, and stay where they are";
}

std::string_view AgainstOfReplication(const Option<Replication>& option, const Job& job) {
  const auto is_like = [&](std::string_view key) { return IsLike(option, ReplicationOptions(), {key}); };
  if (is_like("slot"))
    return job.source_database ? "" : "it is for capturing PostgreSQL, and the source is a folder";
  if (is_like("layout"))
    return job.source_database ? "it is for reading a folder, and the source is a database" : "";
  if (is_like("changes"))
    return job.target_database ? "it is for writing files, and the target is a database" : "";
  return job.source_database && job.target_database ? "it is about files, and both ends are databases" : "";
}

std::string_view AgainstOfSource(const Option<Definition>& option, const Job& job) {
  if (IsAmong(option.key, {"name", "connection", "location", "table", "tables", "schema"})) return "";
  if (option.key == "extension" || IsLike(option, DefinitionOptions(), {"passphrase"})) return kOfLayout;
  if (option.key == "query") return "only whole tables are replicated";
  if (option.key == "parallel_tables") return "tables are loaded one after another, each on all threads";
  if (job.source_database) return "the source is a database, whose tables are taken as they are";
  if (IsLike(option, DefinitionOptions(), {"table_prefix", "partition_by"})) return "it is a key of a target";
  return IsLike(option, DefinitionOptions(), {"version"}) ? "the source is no Delta table" : "";
}

std::string_view AgainstOfTarget(const Option<Definition>& option, const Job& job) {
  const auto is_like = [&](Keys examples) { return IsLike(option, DefinitionOptions(), examples); };
  if (IsAmong(option.key, {"name", "connection", "location"})) return "";
  if (option.key == "extension" || is_like({"passphrase"})) return kOfLayout;
  if (IsAmong(option.key, {"tables", "query", "parallel_tables"})) return "it is a key of a source";
  if (IsAmong(option.key, {"duplicate_keys", "allow_shrink", "fields", "records", "record", "extra_columns",
                           "infer_types", "rules", "unique", "on_error", "max_rejects"}))
    return "a replica has the rows and columns of its source";
  if (job.target_database) {
    if (option.key == "table")
      return "each copy is named after its source; schema and table_prefix say where it goes";
    return is_like({"table_prefix"}) ? "" : "it is for writing files, and the target is a database";
  }
  if (is_like({"table", "table_prefix"})) return "it is a key of a database, and the target is a folder";
  return option.key == "partition_by" || is_like({"version"}) ? "the folder has Replicate's layout" : "";
}

template <typename Owner>
Status CheckStated(const auto& stated, std::span<const Option<Owner>> options, auto reason_against) {
  for (const Option<Owner>& option : options) {
    if (!stated.places.contains(option.key)) continue;
    if (const std::string_view reason = reason_against(option); !reason.empty())
      return Mistake("{}: {} means nothing here: {}", stated.PlaceOf(option.key), option.key, reason);
  }
  return Status::OK();
}

}  // namespace

Status CheckReplicationKeys(const Feed& feed, const Job& job) {
  ARROW_RETURN_NOT_OK(
      CheckStated(feed, FeedOptions(), [&](const auto& option) { return AgainstOfFeed(option.key, job); }));
  ARROW_RETURN_NOT_OK(CheckStated(feed, ReplicationOptions(),
                                  [&](const auto& option) { return AgainstOfReplication(option, job); }));
  ARROW_RETURN_NOT_OK(CheckStated(job.source_definition, DefinitionOptions(),
                                  [&](const auto& option) { return AgainstOfSource(option, job); }));
  ARROW_RETURN_NOT_OK(CheckStated(job.target_definition, DefinitionOptions(),
                                  [&](const auto& option) { return AgainstOfTarget(option, job); }));
  // As in a location such as hr:orders.
  if (job.target_definition.table.empty()) return Status::OK();
  return Mistake("{}: the target is a whole database, in which each copy is named after its source",
                 feed.PlaceOf("target"));
}

}  // namespace flatbed
