#include "engine/target.h"

#include "base/text.h"
#include "databases/table_target.h"
#include "definition/complete.h"
#include "definition/load.h"
#include "formats/delta/delta.h"
#include "formats/folder/folder_sink.h"
#include "formats/lake/lake_target.h"
#include "stores/compression.h"

namespace flatbed {
namespace {

Status CheckTargetKeys(const Definition& target) {
  for (const std::string_view key : {"on_error", "max_rejects", "infer_types"}) {
    if (target.PlaceOf(key) == "--out")
      return Mistake("--out: {} is a key of the source; set it with --in", key);
  }
  return Status::OK();
}

// Settles the target's location, format and definition. A database has no format.
Result<const Format*> SettleTarget(const Job& job, bool is_of_feed, SinkRequest& target) {
  Definition& definition = target.definition;
  ARROW_RETURN_NOT_OK(CheckTargetKeys(definition));
  HandOn(job.source_definition, definition);
  if (job.target_database) {
    ARROW_RETURN_NOT_OK(Complete(definition));
    return nullptr;
  }
  ARROW_ASSIGN_OR_RAISE(target.location, Locate(job.target.value_or("")));
  const auto& [store, path] = target.location;
  if (!job.source_database && store->IsSameFile(job.source, path))
    return Mistake("{} is both the source and the target", Printable(job.source));
  if (definition.format.empty() && TRY(store->Has(path)) && TRY(IsDeltaTable(target.location)))
    definition.format = "delta";
  const std::string name = path.substr(0, path.find_last_not_of('/') + 1);
  if (path.ends_with('/') && !definition.extension.empty())
    return SettleFormat(path + "part." + definition.extension, "", /*is_target=*/true, definition);
  if (is_of_feed && definition.format.empty() && !definition.delimiter &&
      FileName::Of(name).extension.empty())
    definition.format = "parquet";
  return SettleFormat(is_of_feed ? name : path, "", /*is_target=*/true, definition);
}

}  // namespace

Result<SinkOpener> PrepareTarget(const Job& job, SinkRequest& target, std::unique_ptr<LoadTarget>& own) {
  const bool replaces = job.overwrite || (job.mode == Mode::kReplace && job.open_target != nullptr);
  target.appends = job.mode == Mode::kAppend || job.mode == Mode::kMerge;
  target.mode = replaces ? Publish::kReplace : Publish::kIfAbsent;
  target.takes_over = job.overwrite && !target.appends;
  target.merges = job.mode == Mode::kMerge;
  target.primary_key = job.primary_key;
  target.supersedes = job.supersedes;
  target.threads = job.threads;
  ARROW_ASSIGN_OR_RAISE(const Format* format, SettleTarget(job, job.open_target != nullptr, target));
  if (format != nullptr && (target.merges || !job.primary_key.empty()))
    return Mistake("a key and a merge need a table of a database, and {} is none", Printable(*job.target));
  if (target.merges && job.primary_key.empty()) return Mistake("--mode merge needs a --key");

  if (format == nullptr && job.open_target == nullptr) {
    ARROW_ASSIGN_OR_RAISE(own, OpenTableTarget(*job.target_database, target.definition));
  }
  if (LoadTarget* const held = own ? own.get() : job.open_target)
    return SinkOpener(std::bind_front(&LoadTarget::OpenSink, held));
  if (target.appends && format->access != Access::kFolder)
    return Mistake("--mode append adds to a table; for Delta, add --out format=delta");
  return SinkOpener([format](const SinkRequest& request) -> Result<std::unique_ptr<Sink>> {
    const bool is_of_files = format->access != Access::kFolder && TRY(IsFolderTarget(request));
    return is_of_files ? OpenFolderSink(request, *format) : format->open_sink(request);
  });
}

Result<std::unique_ptr<LoadTarget>> OpenLoadTarget(const Job& job) {
  SinkRequest target{.definition = job.target_definition};
  ARROW_ASSIGN_OR_RAISE(const Format* format, SettleTarget(job, /*is_of_feed=*/true, target));
  return format != nullptr ? OpenLakeTarget(target.location, target.definition, *format)
                           : OpenTableTarget(*job.target_database, target.definition);
}

}  // namespace flatbed
