#include "feed/alerts/alert_folder.h"

#include <sys/stat.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "base/text.h"
#include "feed/state.h"
#include "stores/local/local_store.h"
#include "stores/local/staged_entry.h"

namespace flatbed {
namespace {

using Json = nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr const char* kLockName = "alerts.lock";

int64_t SecondsOf(Instant instant) { return instant.time_since_epoch().count(); }
Instant InstantOf(const Json& seconds) { return Instant(std::chrono::seconds(seconds.get<int64_t>())); }

Status Write(const std::string& path, Json json) {
  json["version"] = kFormatVersion;
  ARROW_ASSIGN_OR_RAISE(const auto file, StageStateFile(path));
  ARROW_RETURN_NOT_OK(file->Write(json.dump(2) + "\n"));
  return PublishStateFile(*file);
}

Status ReadWith(const std::string& path, const std::function<void(const Json&)>& take) {
  ARROW_ASSIGN_OR_RAISE(const auto file, LocalStore()->Open(path));
  ARROW_ASSIGN_OR_RAISE(const std::string text, file->ReadString(0, file->size().value_or(0)));
  try {
    const Json json = Json::parse(text);
    if (json.at("version").get<int>() > kFormatVersion)
      return Mistake("{} was written by a later Flatbed; upgrade this one", Printable(path));
    take(json);
    return Status::OK();
  } catch (const Json::exception&) {
    return Status::IOError(Printable(path), " is damaged");
  }
}

}  // namespace

AlertFolder::AlertFolder(const std::string& feed_state_folder)
    : folder_(feed_state_folder), outbox_(feed_state_folder + "/outbox") {}

Result<std::unique_ptr<Lock>> AlertFolder::TryLock() const {
  const std::string path = folder_ + "/" + kLockName;
  auto lock = LocalStore()->TryLock(path);
  chmod(path.c_str(), S_IRUSR | S_IWUSR);
  return lock;
}

Result<std::unique_ptr<Lock>> AlertFolder::AwaitLock(const Feed& feed) const {
  return LockState(feed, folder_, kLockName);
}

Result<AlertMemory> AlertFolder::Recall() const {
  AlertMemory memory;
  const std::string path = folder_ + "/alerts.json";
  if (!LocalStore()->Has(path).ValueOr(false)) return memory;
  ARROW_RETURN_NOT_OK(ReadWith(path, [&](const Json& json) {
    memory.alerts_raised = json.at("alerts_raised");
    for (const auto& [key, time] : json.at("told").items()) memory.told[key] = InstantOf(time);
    for (const auto& [key, each] : json.at("deadlines").items())
      memory.deadlines[key] = {.checked = InstantOf(each.at("checked")), .came = InstantOf(each.at("came"))};
  }));
  return memory;
}

Status AlertFolder::Remember(const AlertMemory& memory) const {
  Json json = {
      {"alerts_raised", memory.alerts_raised}, {"told", Json::object()}, {"deadlines", Json::object()}};
  for (const auto& [key, time] : memory.told) json["told"][key] = SecondsOf(time);
  for (const auto& [key, each] : memory.deadlines)
    json["deadlines"][key] = {{"checked", SecondsOf(each.checked)}, {"came", SecondsOf(each.came)}};
  return Write(folder_ + "/alerts.json", std::move(json));
}

Result<std::vector<std::string>> AlertFolder::NamesOfLetters() const {
  std::vector<std::string> names;
  if (!TRY(LocalStore()->Has(outbox_))) return names;
  ARROW_ASSIGN_OR_RAISE(const std::vector<ObjectInfo> files, LocalStore()->List(outbox_));
  for (const ObjectInfo& file : files) names.push_back(std::filesystem::path(file.path).filename());
  return names;
}

Result<Letter> AlertFolder::Read(const std::string& name) const {
  Letter letter{.name = name};
  ARROW_RETURN_NOT_OK(ReadWith(outbox_ + "/" + name, [&](const Json& json) {
    letter.alert = {.id = json.at("id"),
                    .time = InstantOf(json.at("time")),
                    .subject = json.at("subject"),
                    .text = json.at("text"),
                    .json = json.at("json")};
    json.at("reached").get_to(letter.reached);
  }));
  return letter;
}

Status AlertFolder::Keep(const Letter& letter) const {
  if (mkdir(outbox_.c_str(), S_IRWXU) == 0) ARROW_RETURN_NOT_OK(SyncFolder(folder_));
  const Alert& alert = letter.alert;
  return Write(outbox_ + "/" + letter.name, {{"id", alert.id},
                                             {"time", SecondsOf(alert.time)},
                                             {"subject", alert.subject},
                                             {"text", alert.text},
                                             {"json", alert.json},
                                             {"reached", letter.reached}});
}

Status AlertFolder::Remove(const std::string& name) const {
  return LocalStore()->Remove(outbox_ + "/" + name);
}

}  // namespace flatbed
