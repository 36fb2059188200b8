#include "stores/remote/publication.h"

#include <arrow/util/base64.h>

#include <nlohmann/json.hpp>
#include <set>

#include "stores/remote/background.h"
#include "stores/remote/hidden_names.h"

namespace flatbed::remote {
namespace {

using Json = nlohmann::json;

// Names need not be UTF-8.
std::string Text(std::string_view name) { return PercentEncoded(name, "/= "); }
std::string Name(const Json& text) { return PercentDecoded(text.get<std::string>()); }

std::string PlanKeyOf(const std::string& folder) { return Joined(folder, kPlanName); }

// Anyone who can write to the folder can write a plan, so it may touch nothing outside.
bool StaysWithin(const Publication& plan, const std::string& folder) {
  const auto is_inside = [&](const std::string& key) {
    return (folder.empty() || key.starts_with(folder + '/')) && !('/' + key + '/').contains("/../");
  };
  return plan.planned_folder == folder && !plan.files.empty() &&
         std::ranges::all_of(plan.old_files, is_inside) &&
         std::ranges::all_of(plan.files, is_inside, &Draft::key) &&
         std::ranges::all_of(plan.files, is_inside, &Draft::hidden);
}

Status FinishPlan(Driver& driver, const std::string& folder, const Entry& found) {
  std::string text(found.size, '\0');
  if (!text.empty()) ARROW_RETURN_NOT_OK(driver.Read(PlanKeyOf(folder), found.version, 0, text));
  const Publication plan = TRY(Publication::FromHandle(text));
  if (!StaysWithin(plan, folder)) return Status::IOError("its plan is of another folder");
  if (!IsOrphaned(plan.files[0].id()) && AgeOf(found.modified) < std::chrono::minutes(10))
    return Status::IOError("another run is publishing there");
  return PublishAll(driver, plan);
}

}  // namespace

std::string Publication::ToHandle() const {
  Json json = {{"name", Text(name)},
               {"replaces", mode == Publish::kReplace},
               {"files", Json::array()},
               {"old", Json::array()}};
  if (planned_folder) json["folder"] = Text(*planned_folder);
  for (const std::string& key : old_files) json["old"].push_back(Text(key));
  for (const Draft& file : files) {
    Json& each = json["files"].emplace_back(Json{
        {"key", Text(file.key)}, {"hidden", Text(file.hidden)}, {"size", file.size}, {"token", file.token}});
    if (file.bytes) each["bytes"] = arrow::util::base64_encode(*file.bytes);
  }
  return json.dump();
}

Result<Publication> Publication::FromHandle(std::string_view handle) try {
  const Json json = Json::parse(handle);
  Publication publication{.name = Name(json.at("name")),
                          .mode = json.at("replaces") ? Publish::kReplace : Publish::kIfAbsent};
  if (json.contains("folder")) publication.planned_folder = Name(json["folder"]);
  for (const Json& key : json.at("old")) publication.old_files.push_back(Name(key));
  for (const Json& each : json.at("files")) {
    Draft file{.key = Name(each.at("key")),
               .hidden = Name(each.at("hidden")),
               .size = each.at("size"),
               .token = each.at("token")};
    if (each.contains("bytes"))
      file.bytes = TRY(arrow::util::base64_decode(each["bytes"].get_ref<const std::string&>()));
    publication.files.push_back(std::move(file));
  }
  return publication;
} catch (const Json::exception&) {
  return Status::IOError("its plan is damaged");
}

Result<bool> IsPublished(Driver& driver, const Draft& file) {
  const std::optional<Entry> found = TRY(driver.Stat(file.key));
  if (!found || found->is_folder || found->size != file.size) return false;
  return driver.traits().renames ? !TRY(driver.Stat(file.hidden)) : found->draft_id == file.id();
}

Status PublishFile(Driver& driver, const Draft& file, Publish mode) {
  const Status status = file.bytes ? driver.Put(file, mode) : driver.Commit(file, mode);
  // An earlier try may have come through, though its answer did not.
  return status.ok() || IsPublished(driver, file).ValueOr(false) ? Status::OK() : status;
}

Status WritePlan(Driver& driver, const Publication& publication) {
  const std::string& folder = *publication.planned_folder;
  const std::string handle = publication.ToHandle();
  Draft plan{.key = PlanKeyOf(folder),
             .hidden = Joined(folder, NewHiddenName(kDraftEnding)),
             .size = std::ssize(handle),
             .bytes = handle};
  if (driver.traits().renames) {
    ARROW_RETURN_NOT_OK(
        driver.Put({.key = plan.hidden, .hidden = plan.hidden, .bytes = std::exchange(plan.bytes, {})},
                   Publish::kReplace));
  }
  Status status = PublishFile(driver, plan, Publish::kIfAbsent);
  if (!status.ok()) std::ignore = driver.Discard(plan.hidden);
  if (!status.ok() || publication.mode == Publish::kReplace) return status;
  // The plan keeps later writers out, but an earlier one may have come and gone.
  if (TRY(VisibleEntries(driver, folder)).size() <= 1 || TRY(IsPublished(driver, publication.files.back())))
    return Status::OK();
  return driver.Remove(plan.key) & Conflict();
}

Status PublishAll(Driver& driver, const Publication& publication) {
  const std::vector<Draft>& files = publication.files;
  if (files.empty()) return Status::OK();
  std::set<std::string> going(publication.old_files.begin(), publication.old_files.end());
  // A _SUCCESS must not vouch for a mixture.
  if (going.contains(files.back().key) && !TRY(IsPublished(driver, files.back())))
    ARROW_RETURN_NOT_OK(driver.Remove(files.back().key));
  std::set<std::string> folders;
  for (const Draft& file : files) {
    going.erase(file.key);
    if (ParentOf(file.key) != ParentOf(file.hidden)) folders.insert(ParentOf(file.key));
  }
  const std::vector<std::string> to_make(folders.begin(), folders.end());
  ARROW_RETURN_NOT_OK(
      ForAll(to_make.size(), [&](size_t index) { return driver.MakeFolders(to_make[index]); }));
  ARROW_RETURN_NOT_OK(ForAll(
      files.size() - 1, [&](size_t index) { return PublishFile(driver, files[index], publication.mode); }));
  ARROW_RETURN_NOT_OK(
      RemoveFiles(driver, publication.planned_folder.value_or(""), std::vector(going.begin(), going.end())));
  ARROW_RETURN_NOT_OK(PublishFile(driver, files.back(), publication.mode));
  return publication.planned_folder ? driver.Remove(PlanKeyOf(*publication.planned_folder)) : Status::OK();
}

Status ClearDeadWork(Driver& driver, const std::string& folder) {
  const Result<std::vector<Entry>> entries = driver.List(folder, {.prefix = std::string(kHiddenPrefix)});
  if (!entries.ok()) return UnlessNotFound(entries.status());
  if (const auto plan = std::ranges::find(*entries, kPlanName, &Entry::name); plan != entries->end())
    ARROW_RETURN_NOT_OK(FinishPlan(driver, folder, *plan));
  return ForAll(entries->size(), [&](size_t index) {
    const Entry& entry = (*entries)[index];
    const bool is_dead = IsHiddenName(entry.name, kDraftEnding) &&
                         (IsOrphaned(entry.name) || AgeOf(entry.modified) > std::chrono::days(1));
    return is_dead ? driver.Discard(Joined(folder, entry.name)) : Status::OK();
  });
}

Status RemoveFiles(Driver& driver, const std::string& root, std::span<const std::string> keys) {
  ARROW_RETURN_NOT_OK(ForAll(keys.size(), [&](size_t index) { return driver.Remove(keys[index]); }));
  std::set<std::string, std::greater<>> folders;
  for (const std::string& key : keys) {
    for (std::string above = ParentOf(key); above.size() > root.size(); above = ParentOf(above))
      folders.insert(above);
  }
  if (!driver.traits().has_folders) return Status::OK();
  for (const std::string& folder : folders) std::ignore = driver.Remove(folder);
  return Status::OK();
}

Result<std::vector<Entry>> VisibleEntries(Driver& driver, const std::string& folder) {
  Result<std::vector<Entry>> entries = driver.List(folder, {});
  if (IsNotFound(entries.status())) return std::vector<Entry>();
  if (entries.ok()) std::erase_if(*entries, [](const Entry& entry) { return IsPassing(entry.name); });
  return entries;
}

}  // namespace flatbed::remote
