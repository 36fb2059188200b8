#include "formats/delta/transaction.h"

#include <nlohmann/json.hpp>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/delta/checkpoint.h"
#include "formats/delta/paths.h"
#include "values/numbers.h"

namespace flatbed::delta {
namespace {

std::string Line(std::string_view kind, const Json& body) {
  return Formatted("{{\"{}\":{}}}\n", kind, body.dump());
}

Json ProtocolAction(const Protocol& protocol) {
  Json json = {{"minReaderVersion", protocol.reader_version}, {"minWriterVersion", protocol.writer_version}};
  if (!protocol.reader_features.empty()) json["readerFeatures"] = protocol.reader_features;
  if (!protocol.writer_features.empty()) json["writerFeatures"] = protocol.writer_features;
  return json;
}

Json MetadataAction(const Change& change, int64_t now) {
  Json json = change.base.exists() ? ParseJson(change.base.metadata.whole)
                                   : Json{{"id", RandomUuid()},
                                          {"format", {{"provider", "parquet"}, {"options", Json::object()}}},
                                          {"configuration", Json::object()},
                                          {"createdTime", now}};
  json["schemaString"] = change.schema;
  json["partitionColumns"] = change.partition_columns;
  return json;
}

Json RemovalOf(const DataFile& file, int64_t now) {
  Json json = {{"path", file.uri},
               {"deletionTimestamp", now},
               {"dataChange", true},
               {"extendedFileMetadata", true},
               {"partitionValues", *file.partition_values},
               {"size", file.size}};
  if (const auto& vector = file.deletions) {
    json["deletionVector"] = {{"storageType", vector->storage},
                              {"pathOrInlineDv", vector->place},
                              {"sizeInBytes", vector->size},
                              {"cardinality", vector->cardinality}};
    if (vector->offset) json["deletionVector"]["offset"] = *vector->offset;
  }
  return json;
}

Json AdditionOf(const NewFile& file, int64_t now) {
  Json values = Json::object();
  for (const auto& [name, value] : file.partition_values) values[name] = value ? Json(*value) : Json();
  return {{"path", UriOfName(file.name)},
          {"partitionValues", std::move(values)},
          {"size", file.size},
          {"modificationTime", now},
          {"dataChange", true},
          {"stats", file.statistics}};
}

// All but the additions.
std::string ActionsOf(const Change& change, int64_t now) {
  const Snapshot& base = change.base;
  std::string lines;
  if (!base.exists() || change.protocol != base.protocol)
    lines += Line("protocol", ProtocolAction(change.protocol));
  if (change.schema != base.metadata.schema || change.partition_columns != base.metadata.partition_columns)
    lines += Line("metaData", MetadataAction(change, now));
  if (!change.app_id.empty())
    lines += Line("txn", {{"appId", change.app_id}, {"version", change.app_version}, {"lastUpdated", now}});
  for (const DataFile& file : base.files) {
    Json removal = RemovalOf(file, now);
    for (const std::string& name : base.metadata.partition_columns)
      removal["partitionValues"].emplace(name, nullptr);
    lines += Line("remove", removal);
  }
  return lines;
}

// 0 for none, where the table wants statistics in its checkpoints in a form that Flatbed does not write.
int64_t CheckpointIntervalOf(const Metadata& metadata) {
  constexpr int64_t kUsualInterval = 10;
  if (metadata.Property("delta.checkpoint.writeStatsAsStruct") == "true" ||
      metadata.Property("delta.checkpoint.writeStatsAsJson") == "false") {
    return 0;
  }
  return ParseInteger(metadata.Property("delta.checkpointInterval")).value_or(kUsualInterval);
}

// A handle is a line of JSON, the folder's handle, the actions that all handles share, and the additions.
struct Prepared {
  static Result<Prepared> Of(std::string_view handle) try {
    const size_t head_size = std::min(handle.find('\n'), handle.size());
    const Json head = ParseJson(handle.substr(0, head_size));
    const auto take = [&](size_t size) {
      const std::string_view taken = handle.substr(0, size);
      handle.remove_prefix(taken.size());
      return taken;
    };
    take(head_size + 1);
    return Prepared{.id = head.at("id"),
                    .base_version = head.at("base_version"),
                    .is_append = head.at("is_append"),
                    .app_id = head.at("app_id"),
                    .partition_by = head.at("partition_by").dump(),
                    .checkpoint_interval = head.at("checkpoint_interval"),
                    .names = head.at("names"),
                    .folder = std::string(take(head.at("folder_size"))),
                    .actions = take(head.at("actions_size")),
                    .additions = handle};
  } catch (const Json::exception& error) {
    return Status::Invalid("this is no handle of a Delta transaction: ", CauseOf(error));
  }

  std::string id;
  int64_t base_version;
  bool is_append;
  std::string app_id;
  std::string partition_by;
  int64_t checkpoint_interval;
  std::vector<std::string> names;
  std::string folder;
  std::string_view actions;
  std::string_view additions;
};

class Committer {
 public:
  static Result<Committer> Make(const Location& table, std::span<const std::string> handles) {
    if (handles.empty()) return Status::Invalid("a Delta transaction needs a handle");
    Committer committer;
    committer.table_ = table;
    for (const std::string& handle : handles) {
      ARROW_ASSIGN_OR_RAISE(committer.parts_.emplace_back(), Prepared::Of(handle));
    }
    committer.version_ = committer.parts_[0].base_version + 1;
    return committer;
  }

  Status Commit(std::string_view receipt) {
    for (bool are_files_there = false;; are_files_there = true) {
      ARROW_ASSIGN_OR_RAISE(const bool is_committed, CatchUp());
      if (is_committed) return Status::OK();
      Status status = conflict_.empty() ? Status::OK() : Conflict();
      if (status.ok() && !are_files_there) status = PublishFiles();
      if (status.ok()) status = PublishEntry(receipt);
      if (status.ok()) break;
      // Only a mistake says for certain that the entry is another writer's.
      if (IsMistake(status) && TRY(HasEntry())) continue;
      return Recover().status().ok() ? status : At("its files may be left", status);
    }
    // A checkpoint only saves time. The rows are committed, and a failure must not have them loaded again.
    const int64_t interval = parts_[0].checkpoint_interval;
    if (interval > 0 && version_ > 0 && version_ % interval == 0)
      std::ignore = WriteCheckpoint(table_, version_);
    return Status::OK();
  }

  Result<bool> Recover() {
    ARROW_ASSIGN_OR_RAISE(const bool is_committed, CatchUp());
    if (is_committed) return true;
    for (const Prepared& part : parts_) {
      for (const std::string& name : part.names)
        ARROW_RETURN_NOT_OK(table_.store->Remove(PathOf(table_, name)));
    }
    return false;
  }

 private:
  std::string EntryPath() const { return PathOf(table_, LogName(version_, "json")); }
  Result<bool> HasEntry() const { return table_.store->Has(EntryPath()); }

  // Moves on to the first free version, unless it meets this very transaction.
  Result<bool> CatchUp() {
    for (; TRY(HasEntry()); ++version_) {
      bool is_own = false;
      ARROW_RETURN_NOT_OK(ReadCommit(table_, version_, [&](const Action& action) {
        const Json* id = action.kind == "commitInfo" ? FindMember(action.body, "txnId") : nullptr;
        is_own |= id != nullptr && *id == parts_[0].id;
        if (const std::string_view deed = ConflictWith(action); conflict_.empty() && !deed.empty())
          conflict_ = Formatted("{} in version {}", deed, version_);
        return Status::OK();
      }));
      if (is_own) return true;
    }
    return false;
  }

  std::string_view ConflictWith(const Action& action) const {
    if (version_ == 0) return "created the table";
    if (!parts_[0].is_append) return "changed the table";
    if (action.kind == "metaData") return "changed the table's columns or properties";
    if (action.kind == "protocol") return "changed the table's protocol";
    const Json* operation = action.kind == "commitInfo" ? FindMember(action.body, "operation") : nullptr;
    if (operation != nullptr && *operation == "RESTORE" && !parts_[0].app_id.empty())
      return "restored the table";
    const bool has_app = action.kind == "txn" && !parts_[0].app_id.empty();
    return has_app && action.body.at("appId") == parts_[0].app_id ? "used the same app_id" : "";
  }

  Status Conflict() const {
    return Status::IOError(Printable(table_.path), ": meanwhile another writer ", conflict_,
                           ", so nothing was written; run it again");
  }

  // The log's folder comes first, so that what a crash leaves is known for a table.
  Status PublishFiles() const {
    Store& store = *table_.store;
    const std::string log = PathOf(table_, kLogFolder);
    ARROW_RETURN_NOT_OK(store.MakeFolders(log));
    if (version_ == 0 && !store.has_empty_folders()) {
      const auto placeholder = TRY(store.Stage(log + "/.keep", {.mode = Publish::kReplace}));
      ARROW_RETURN_NOT_OK(store.PublishStaged(TRY(placeholder->Seal())));
    }
    for (const Prepared& part : parts_) ARROW_RETURN_NOT_OK(store.PublishStaged(part.folder));
    return Status::OK();
  }

  Status PublishEntry(std::string_view receipt) const {
    const Prepared& first = parts_[0];
    const char* const mode = first.is_append ? "Append" : version_ == 0 ? "ErrorIfExists" : "Overwrite";
    Json info = {{"timestamp", MillisecondsNow()},
                 {"operation", "WRITE"},
                 {"operationParameters", {{"mode", mode}, {"partitionBy", first.partition_by}}},
                 {"isBlindAppend", first.is_append || version_ == 0},
                 {"engineInfo", "flatbed/" FLATBED_VERSION},
                 {"txnId", first.id}};
    if (version_ > 0) info["readVersion"] = first.base_version;
    // A long one would make a line that readers refuse.
    if (!receipt.empty() && receipt.size() <= kMaxActionBytes / 16)
      info["userMetadata"] = IsUtf8(receipt) ? std::string(receipt) : Printable(receipt);

    ARROW_ASSIGN_OR_RAISE(const auto entry, table_.store->Stage(EntryPath(), {.mode = Publish::kIfAbsent}));
    ARROW_RETURN_NOT_OK(entry->Write(Line("commitInfo", info)));
    ARROW_RETURN_NOT_OK(entry->Write(first.actions));
    for (const Prepared& part : parts_) ARROW_RETURN_NOT_OK(entry->Write(part.additions));
    ARROW_ASSIGN_OR_RAISE(const std::string handle, entry->Seal());
    return table_.store->PublishStaged(handle);
  }

  Location table_;
  std::vector<Prepared> parts_;
  int64_t version_ = 0;   // the next to try
  std::string conflict_;  // what another writer did, if that rules this transaction out
};

}  // namespace

Result<std::string> PrepareTransaction(const Change& change, std::span<const NewFile> files,
                                       const std::string& folder) try {
  const int64_t now = MillisecondsNow();
  const std::string actions = ActionsOf(change, now);
  Json head = {{"id", RandomUuid()},
               {"base_version", change.base.segment.version},
               {"is_append", change.is_append},
               {"app_id", change.app_id},
               {"partition_by", change.partition_columns},
               {"checkpoint_interval", CheckpointIntervalOf(change.base.metadata)},
               {"names", Json::array()},
               {"folder_size", folder.size()},
               {"actions_size", actions.size()}};
  for (const NewFile& file : files) head["names"].push_back(file.name);
  std::string handle = head.dump() + '\n' + folder + actions;
  for (const NewFile& file : files) handle += Line("add", AdditionOf(file, now));
  return handle;
} catch (const Json::exception& error) {
  return Mistake("the Delta log cannot hold this: {}", CauseOf(error));
}

Status CommitTransaction(const Location& table, std::span<const std::string> handles,
                         std::string_view receipt) {
  ARROW_ASSIGN_OR_RAISE(Committer committer, Committer::Make(table, handles));
  return committer.Commit(receipt);
}

Result<bool> RecoverTransaction(const Location& table, std::span<const std::string> handles) {
  ARROW_ASSIGN_OR_RAISE(Committer committer, Committer::Make(table, handles));
  return committer.Recover();
}

}  // namespace flatbed::delta
