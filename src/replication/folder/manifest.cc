#include "replication/folder/manifest.h"

#include <nlohmann/json.hpp>
#include <ranges>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "replication/folder/names.h"

namespace flatbed::replication::folder {

// NOLINTBEGIN: the library's macros
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableState, progress, last_file, version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Delivery, path, id, schema, table, is_of_changes, has_metadata)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReferenceMark, counter, size)
// NOLINTEND

namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;
constexpr std::string_view kManifestFile = "manifest.json";
constexpr std::string_view kTablesFile = "tables.json";

std::string PathOf(const Location& root, std::string_view name) {
  return Formatted("{}/{}/{}", root.path, kOwnFolder, name);
}

Result<Json> ReadJson(const Location& root, std::string_view name) {
  ARROW_ASSIGN_OR_RAISE(const auto object, root.store->Open(PathOf(root, name)));
  ARROW_ASSIGN_OR_RAISE(const std::string text, object->ReadString(0, object->size().value_or(0)));
  return Json::parse(text);
}

Status WriteJson(const Location& root, std::string_view name, const Json& json) {
  ARROW_ASSIGN_OR_RAISE(const auto file, root.store->Stage(PathOf(root, name), {.mode = Publish::kReplace}));
  ARROW_RETURN_NOT_OK(file->Write(json.dump(-1, ' ', false, Json::error_handler_t::replace)));
  ARROW_ASSIGN_OR_RAISE(const std::string handle, file->Seal());
  return root.store->PublishStaged(handle);
}

// Files are moved, deleted and handed to a command by these paths.
bool IsOfTable(const std::string& path) {
  return std::ranges::count(path, '/') == 1 && !path.starts_with('.') && !path.starts_with('/') &&
         RoleOf(path) == Role::kPublished;
}

Status Damaged(const Location& root, std::string_view why) {
  return Status::IOError(Printable(PathOf(root, "")), " is damaged (", Printable(why),
                         "); restore it, or give the feed an empty folder");
}

}  // namespace

Result<Manifest> Manifest::Read(const Location& root) try {
  Manifest manifest;
  if (!TRY(root.store->Has(PathOf(root, kManifestFile)))) return manifest;
  ARROW_ASSIGN_OR_RAISE(const Json json, ReadJson(root, kManifestFile));
  if (json.at("format") != kFormat)
    return Mistake("{} was written by a later version of Flatbed", Printable(root.path));
  const Json& owner = json.at("owner");
  manifest.owner = Identity{owner.at("feed"), owner.at("source"), owner.at("target")};
  json.at("progress").get_to(manifest.progress);
  json.at("published").get_to(manifest.published);
  json.at("deliveries").get_to(manifest.deliveries);
  json.at("reference").get_to(manifest.reference);
  json.at("has_tables_aside").get_to(manifest.has_tables_aside_);
  json.at("tables").get_to(manifest.tables_);
  manifest.recent_.insert_range(manifest.tables_ | std::views::keys);
  if (manifest.has_tables_aside_) {
    ARROW_ASSIGN_OR_RAISE(const Json aside, ReadJson(root, kTablesFile));
    manifest.tables_.merge(aside.get<std::map<std::string, TableState>>());
  }
  if (!std::ranges::all_of(manifest.published, IsOfTable) ||
      !std::ranges::all_of(manifest.deliveries, IsOfTable, &Delivery::path))
    return Damaged(root, "it names a file that is no table's");
  return manifest;
} catch (const Json::exception& error) {
  return Damaged(root, error.what());
}

Status Manifest::Save(const Location& root) {
  Json json = {{"format", kFormat},
               {"owner", {{"feed", owner->feed}, {"source", owner->source}, {"target", owner->target}}},
               {"progress", progress},
               {"published", published},
               {"deliveries", deliveries},
               {"reference", reference},
               {"has_tables_aside", has_tables_aside_},
               {"tables", Json::object()}};
  for (const std::string& name : recent_) json["tables"][name] = tables_.at(name);
  has_unsaved_tables_ = false;
  return WriteJson(root, kManifestFile, json);
}

Status Manifest::SetTablesAside(const Location& root) {
  size_t bytes = 0;
  for (const std::string& name : recent_) bytes += tables_.at(name).progress.size();
  if (has_unsaved_tables_ || bytes < 64 * kKiB) return Status::OK();
  ARROW_RETURN_NOT_OK(WriteJson(root, kTablesFile, tables_));
  has_tables_aside_ = true;
  recent_.clear();
  return Status::OK();
}

TableState& Manifest::Update(const std::string& table) {
  has_unsaved_tables_ = true;
  recent_.insert(table);
  return tables_[table];
}

}  // namespace flatbed::replication::folder
