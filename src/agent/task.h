// One of the console's tasks on an agent, and the worker process that does it.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "agent/link.h"
#include "agent/wire.h"

namespace flatbed::agent {

// Within the data folder. Each task has a folder in it while it lasts.
inline constexpr const char* kScratchFolder = "/.scratch";

class Task {
 public:
  // `own` is the private folder that holds `data_folder`, or is it.
  Task(JsonValue task, std::string data_folder, std::string own)
      : task_(std::move(task)), data_folder_(std::move(data_folder)), own_(std::move(own)) {}

  // Returns once the worker has gone. `tell` hears its events, of which the last is always an end.
  void Perform(Link& link, const std::function<void(JsonValue)>& tell);

  // These are thread-safe.
  // The worker has a while to finish its load, after which Tend abandons it.
  void Stop();
  void Tend();
  void Abandon();
  // The console has an event that the worker waits for.
  void Confirm();
  bool is_stopping();

 private:
  Status Prepare(Link& link, const std::string& scratch);
  Result<JsonValue> Supervise(const std::string& scratch, const std::function<void(JsonValue)>& tell);

  JsonValue task_;
  std::string data_folder_;
  std::string own_;
  const bool follows_ = FlagMember(task_, "follows");

  std::mutex mutex_;
  std::optional<Wire> wire_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

}  // namespace flatbed::agent
