#include "agent/agent.h"

#include <unistd.h>

#include <climits>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <map>
#include <thread>

#include "agent/private_folder.h"
#include "agent/task.h"
#include "base/limits.h"
#include "feed/schedule/cron.h"

namespace flatbed::agent {
namespace {

using namespace std::chrono_literals;

class Agent {
 public:
  Agent(Link& link, const AgentOptions& options) : link_(link), options_(options) {}

  ~Agent() {
    reporter_ = {};
    for (auto& [id, each] : tasks_) each.task->Abandon();
    for (auto& [id, each] : tasks_) each.thread.join();
  }

  Status Run(const std::stop_token& stop) {
    reporter_ = std::jthread(std::bind_front(&Agent::KeepReporting, this));
    std::optional<bool> was_connected;
    while (!stop.stop_requested()) {
      const Result<JsonValue> orders = link_.Poll(Hello());
      if (IsMistake(orders.status())) return orders.status();
      if (std::exchange(was_connected, orders.ok()) != orders.ok() && options_.on_note)
        options_.on_note(orders.ok() ? "Connected" : orders.status().message() + "; trying again");
      std::unique_lock lock(mutex_);
      if (orders.ok()) Obey(*orders);
      if (!orders.ok()) changed_.wait_for(lock, stop, 1s, [] { return false; });
    }
    return Status::OK();
  }

 private:
  struct Underway {
    std::unique_ptr<Task> task;
    std::jthread thread;
    int64_t events = 0;
  };
  struct Unreported {
    JsonValue event;
    size_t bytes = 0;
  };

  JsonValue Hello() {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), HOST_NAME_MAX);
    const Result<Zone> zone = ZoneNamed("", "");
    JsonValue hello = {{"host", host.data()},         {"timezone", zone.ok() ? zone->name() : ""},
                       {"version", FLATBED_VERSION},  {"slots", std::max(2, options_.threads / 2)},
                       {"tasks", JsonValue::array()}, {"stopping", JsonValue::array()}};
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, each] : tasks_) {
      hello["tasks"].push_back(id);
      if (each.task->is_stopping()) hello["stopping"].push_back(id);
    }
    return hello;
  }

  void Obey(const JsonValue& orders) {
    for (const std::string& id : TextsMember(orders, "stop")) {
      if (tasks_.contains(id)) tasks_[id].task->Stop();
    }
    for (const JsonValue& task : MemberOf(orders, "tasks")) {
      const std::string id = TextMember(task, "id");
      Underway& underway = tasks_[id];
      underway.task = std::make_unique<Task>(task, options_.data_folder, options_.private_folder);
      underway.thread = std::jthread([this, id, &underway] {
        underway.task->Perform(link_, [&](JsonValue event) { Queue(id, underway, std::move(event)); });
      });
    }
  }

  void Queue(const std::string& id, Underway& underway, JsonValue event) {
    const size_t bytes = JsonLine(event).size();
    const std::string type = TextMember(event, "type");
    const std::scoped_lock lock(mutex_);
    // These go stale, and would pile up for as long as the console is away.
    if (is_cut_off_ && (type == "progress" || type == "lag")) return;
    event.update({{"task", id}, {"number", ++underway.events}});
    unreported_.push_back({std::move(event), bytes});
    changed_.notify_all();
  }

  void KeepReporting(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      changed_.wait_for(lock, stop, 500ms, [&] { return !unreported_.empty() && !is_cut_off_; });
      for (auto& [id, each] : tasks_) each.task->Tend();
      JsonValue events = JsonValue::array();
      for (size_t bytes = 0; events.size() < unreported_.size() && bytes < 2 * kMiB;) {
        bytes += unreported_[events.size()].bytes;
        events.push_back(unreported_[events.size()].event);
      }
      if (events.empty()) continue;
      lock.unlock();
      const bool is_reported = link_.Report(events).ok();
      lock.lock();
      is_cut_off_ = !is_reported;
      for (size_t i = 0; is_reported && i < events.size(); ++i) Settle(events[i]);
    }
  }

  // A task counts as the agent's until the console has its end, or the console would take it for lost.
  void Settle(const JsonValue& event) {
    unreported_.pop_front();
    const std::string id = TextMember(event, "task");
    if (FlagMember(event, "awaits_receipt")) tasks_[id].task->Confirm();
    if (TextMember(event, "type") == "end") tasks_.erase(id);
  }

  Link& link_;
  const AgentOptions& options_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, Underway> tasks_;
  std::deque<Unreported> unreported_;
  bool is_cut_off_ = false;
  std::jthread reporter_;
};

}  // namespace

Status RunAgent(Link& link, const AgentOptions& options, const std::stop_token& stop) {
  std::error_code ignored;
  const std::string scratch = options.data_folder + kScratchFolder;
  std::filesystem::remove_all(scratch, ignored);
  ARROW_RETURN_NOT_OK(MakePrivateFolder(scratch));
  return Agent(link, options).Run(stop);
}

}  // namespace flatbed::agent
