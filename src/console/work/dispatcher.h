// Hands work to agents, and hears how it goes. Runs are in the catalogue, and outlive the server. Errands,
// for which a user waits, are only in memory. Thread-safe.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "console/catalogue/catalogue.h"
#include "console/catalogue/vault.h"

namespace flatbed::console {

inline constexpr int64_t kBuiltInAgent = 1;

class Dispatcher {
 public:
  // An agent that is silent for `patience` is lost.
  Dispatcher(const Vault& vault, std::string url, std::chrono::seconds patience)
      : vault_(vault), url_(std::move(url)), patience_(patience) {}

  // As those of agent::Link.
  Result<JsonValue> Poll(Db& db, int64_t agent, const JsonValue& hello);
  Status Report(Db& db, int64_t agent, const JsonValue& events);

  // The task's result. Whatever it fails with is a mistake.
  Result<JsonValue> Ask(int64_t agent, JsonValue task, std::chrono::seconds patience);

  // Call after any change that may give an agent something to do.
  void Wake();
  // Nothing waits from now on.
  void Close();

  bool IsOnline(int64_t agent);
  // When it was last heard, if that was since the start.
  std::optional<std::string> SeenAt(int64_t agent);
  // Within a transaction.
  Status RecoverRunsOfSilentAgents(Db& db);

 private:
  using Steady = std::chrono::steady_clock;
  struct Presence {
    Steady::time_point heard;
    std::string seen_at;
    int64_t polls = 0;
  };
  struct Errand {
    int64_t agent = 0;
    JsonValue task;
    bool is_taken = false;
    std::optional<Result<JsonValue>> outcome;
  };

  // The number of this poll.
  Result<int64_t> Greet(Db& db, int64_t agent, const JsonValue& hello);
  Result<JsonValue> OrdersFor(Db& db, int64_t agent, const JsonValue& hello);
  Status StartRuns(Db& db, int64_t agent, int64_t slots, JsonValue& tasks);

  const Vault& vault_;
  const std::string url_;
  const std::chrono::seconds patience_;
  const Steady::time_point started_ = Steady::now();

  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t changes_ = 0;
  bool is_closed_ = false;
  std::map<int64_t, Presence> agents_;
  std::map<std::string, Errand> errands_;
};

}  // namespace flatbed::console
