#include "formats/delta/snapshot.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <unordered_map>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/uri.h"
#include "formats/delta/paths.h"

namespace flatbed::delta {
namespace {

TextMap TextMapOf(const Json* object) {
  TextMap map;
  if (object == nullptr) return map;
  for (const auto& [key, value] : object->get_ref<const Json::object_t&>()) {
    if (!value.is_null()) map.emplace(key, value.get<std::string>());
  }
  return map;
}

Protocol ProtocolOf(const Json& action) {
  Protocol protocol{.reader_version = IntegerOf(action.at("minReaderVersion")),
                    .writer_version = IntegerOf(action.at("minWriterVersion"))};
  if (const Json* names = FindMember(action, "readerFeatures")) names->get_to(protocol.reader_features);
  if (const Json* names = FindMember(action, "writerFeatures")) names->get_to(protocol.writer_features);
  return protocol;
}

Metadata MetadataOf(const Json& action) {
  Metadata metadata{.configuration = TextMapOf(FindMember(action, "configuration")), .whole = action.dump()};
  action.at("format").at("provider").get_to(metadata.provider);
  // Early writers left it out of a first commit, and gave it in the next.
  if (const Json* schema = FindMember(action, "schemaString")) schema->get_to(metadata.schema);
  action.at("partitionColumns").get_to(metadata.partition_columns);
  return metadata;
}

std::shared_ptr<const DeletionVector> DeletionsOf(const Json& action) {
  const Json* member = FindMember(action, "deletionVector");
  if (member == nullptr) return nullptr;
  auto deletions = std::make_shared<DeletionVector>();
  member->at("storageType").get_to(deletions->storage);
  member->at("pathOrInlineDv").get_to(deletions->place);
  if (const Json* offset = FindMember(*member, "offset")) deletions->offset = IntegerOf(*offset);
  deletions->size = IntegerOf(member->at("sizeInBytes"));
  deletions->cardinality = IntegerOf(member->at("cardinality"));
  return deletions;
}

std::string IdOf(const std::shared_ptr<const DeletionVector>& deletions) {
  if (!deletions) return "";
  return Formatted("{}{}@{}", deletions->storage, deletions->place, deletions->offset.value_or(-1));
}

class Replay {
 public:
  Replay(Snapshot& snapshot, Detail detail) : snapshot_(snapshot), detail_(detail) {}

  Status Apply(const Action& action) {
    ++serial_;
    const Json& body = action.body;
    if (action.kind == "add" || action.kind == "remove")
      return detail_ == Detail::kNoFiles ? Status::OK() : ApplyToFiles(action);
    if (action.kind == "protocol") {
      snapshot_.protocol = ProtocolOf(body);
      latest_[{"protocol", ""}] = serial_;
    } else if (action.kind == "metaData") {
      snapshot_.metadata = MetadataOf(body);
      latest_[{"metaData", ""}] = serial_;
    } else if (action.kind == "txn") {
      const auto app = body.at("appId").get<std::string>();
      snapshot_.app_versions[app] = IntegerOf(body.at("version"));
      latest_[{"txn", app}] = serial_;
    } else if (action.kind == "domainMetadata") {
      const Key key{"domain", body.at("domain").get<std::string>()};
      latest_[key] = serial_;
      if (body.at("removed").get<bool>()) latest_.erase(key);
    }
    return Status::OK();
  }

  Status Finish() {
    for (const std::string_view kind : {"protocol", "metaData"}) {
      if (!latest_.contains({kind, ""})) return DamagedTable(Formatted("its log has no {} action", kind));
    }
    snapshot_.files.reserve(files_.size());
    while (!files_.empty()) snapshot_.files.push_back(std::move(files_.extract(files_.begin()).mapped()));
    std::ranges::sort(snapshot_.files, {}, &DataFile::serial);
    if (detail_ != Detail::kActions) return Status::OK();
    for (const DataFile& file : snapshot_.files) snapshot_.live_actions.push_back(file.serial);
    for (const auto& [key, serial] : latest_) snapshot_.live_actions.push_back(serial);
    std::ranges::sort(snapshot_.live_actions);
    return Status::OK();
  }

 private:
  using Key = std::pair<std::string_view, std::string>;

  // One commit may add a file with new deletions and remove it with the old, in either order.
  Status ApplyToFiles(const Action& action) {
    const auto& uri = action.body.at("path").get_ref<const std::string&>();
    std::string path = PercentDecoded(uri);
    auto deletions = DeletionsOf(action.body);
    if (detail_ == Detail::kActions) {
      const Key tombstone{"remove", path + '\0' + IdOf(deletions)};
      latest_[tombstone] = serial_;
      if (action.kind == "add") latest_.erase(tombstone);
    }
    if (action.kind == "remove") {
      const auto found = action.is_from_checkpoint ? files_.end() : files_.find(path);
      if (found != files_.end() && IdOf(found->second.deletions) == IdOf(deletions)) files_.erase(found);
      return Status::OK();
    }
    files_[std::move(path)] = {
        .uri = uri,
        .size = IntegerOf(action.body.at("size")),
        .partition_values = Shared(TextMapOf(FindMember(action.body, "partitionValues"))),
        .deletions = std::move(deletions),
        .serial = serial_};
    if (files_.size() <= kMaxFiles) return Status::OK();
    return Refuse({ErrorCode::kLimitExceeded,
                   Formatted("the table passes the limit of {} files", WithCommas(kMaxFiles))});
  }

  // The files of a partition have one copy of its values.
  std::shared_ptr<const TextMap> Shared(TextMap values) {
    return {partitions_, &*partitions_->insert(std::move(values)).first};
  }

  Snapshot& snapshot_;
  Detail detail_;
  int64_t serial_ = -1;
  std::unordered_map<std::string, DataFile> files_;  // by path
  std::map<Key, int64_t> latest_;                    // the serials of all other live actions
  std::shared_ptr<std::set<TextMap>> partitions_ = std::make_shared<std::set<TextMap>>();
};

}  // namespace

std::string Metadata::Property(std::string_view key) const {
  const auto found = configuration.find(key);
  return found != configuration.end() ? AsciiLower(found->second) : "";
}

Result<Snapshot> LoadSnapshot(const Location& table, std::optional<int64_t> version, Detail detail) {
  Snapshot snapshot;
  ARROW_ASSIGN_OR_RAISE(snapshot.segment, FindSegment(table, version));
  if (!snapshot.exists()) return snapshot;
  Replay replay(snapshot, detail);
  ARROW_RETURN_NOT_OK(ReadSegment(table, snapshot.segment, detail != Detail::kNoFiles,
                                  std::bind_front(&Replay::Apply, &replay)));
  ARROW_RETURN_NOT_OK(replay.Finish());
  return snapshot;
}

}  // namespace flatbed::delta
