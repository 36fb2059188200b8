#include "agent/work/worker.h"

#include <unistd.h>

#include <condition_variable>
#include <filesystem>
#include <map>
#include <thread>

#include "agent/assembly.h"
#include "agent/wire.h"
#include "agent/work/assignment.h"
#include "agent/work/sandbox.h"
#include "base/text.h"
#include "definition/confinement.h"
#include "engine/error_json.h"
#include "feed/advice.h"
#include "stores/local/staged_entry.h"

namespace flatbed::agent {
namespace {

// What the agent says after the task.
class Orders {
 public:
  explicit Orders(Wire& wire) : wire_(wire) {}

  std::stop_token stop() const { return stop_.get_token(); }

  [[noreturn]] void Obey() {
    while (const std::optional<JsonValue> order = wire_.Receive()) {
      if (FlagMember(*order, "stop")) stop_.request_stop();
      const std::scoped_lock lock(mutex_);
      unanswered_ -= FlagMember(*order, "received") ? 1 : 0;
      answered_.notify_all();
    }
    AbandonStagedFiles();
    _exit(1);
  }

  bool HandOver(JsonValue event) {
    event["awaits_receipt"] = true;
    std::unique_lock lock(mutex_);
    ++unanswered_;
    wire_.Send(event);
    return answered_.wait(lock, stop(), [&] { return unanswered_ == 0; });
  }

 private:
  Wire& wire_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any answered_;
  int unanswered_ = 0;
};

Status ConfineTo(const JsonValue& task) {
  const JsonValue& allowed = MemberOf(task, "allowed");
  Confinement confinement{.folders = TextsMember(allowed, "folders"),
                          .hosts = TextsMember(allowed, "hosts"),
                          .commands = TextsMember(allowed, "commands")};
  for (const char* const own : {"scratch", "folder"}) confinement.folders.push_back(TextMember(task, own));
  for (const auto& [name, keys] : MemberOf(task, "connections").items()) {
    confinement.connections.push_back(TRY(AssembleConnection(name, keys)));
  }
  // Flatbed itself uses these two, for git and for gpg's keys. No user can name them.
  std::vector<std::string> writable = {TextMember(task, "cache"), "/dev/shm"};
  writable.append_range(confinement.folders);
  ARROW_RETURN_NOT_OK(EnterSandbox(writable, confinement.commands));
  Confine(std::move(confinement));
  return Status::OK();
}

Result<JsonValue> Perform(const Assignment& assignment) {
  static const std::map<std::string, Result<JsonValue> (*)(const Assignment&)> kWork = {
      {"infer", InferFromSample}, {"preview", PreviewSample}, {"lines", ReadLinesOfSample},
      {"browse", BrowsePlace},    {"test", TestConnection},   {"fetch", FetchPiece},
      {"run", RunAssignedFeed},   {"deliver", DeliverFile},   {"inspect", InspectFeed}};
  const std::string kind = TextMember(assignment.task, "kind");
  if (!kWork.contains(kind)) return Mistake("this agent is too old for a task of the kind {}", Quoted(kind));
  ARROW_RETURN_NOT_OK(ConfineTo(assignment.task));
  return kWork.at(kind)(assignment);
}

}  // namespace

void RunWorker(int threads) {
  Wire wire(kWireDescriptor);
  Orders orders(wire);
  std::optional<JsonValue> task = wire.Receive();
  if (!task) _exit(2);
  std::thread([&] { orders.Obey(); }).detach();

  const std::string folder = TextMember(*task, "folder");
  const Result<JsonValue> result = Perform({.task = *std::move(task),
                                            .folder = folder,
                                            .threads = threads,
                                            .stop = orders.stop(),
                                            .tell = std::bind_front(&Wire::Send, &wire),
                                            .hand_over = std::bind_front(&Orders::HandOver, &orders)});
  if (result.ok()) {
    wire.Send({{"type", "end"}, {"result", *result}});
  } else {
    wire.Send({{"type", "end"}, {"error", JsonSafe(WordedForFeed(result.status().message()))}});
  }
  _exit(0);  // the thread that obeys is still reading
}

}  // namespace flatbed::agent
