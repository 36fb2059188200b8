#include "console/work/dispatcher.h"

#include "base/formatted.h"
#include "console/failure.h"
#include "console/work/events.h"
#include "console/work/plans.h"
#include "console/work/post.h"

namespace flatbed::console {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kErrandsAtOnce = 8;  // on one agent
constexpr size_t kMostErrands = 128;   // each holds one of the listener's threads

// A feed runs once at a time, on the agent that it has now.
constexpr const char* kStartableRuns = R"(
    SELECT min(r.id) AS id, r.feed_id, r.trigger, r.options FROM runs r CROSS JOIN feeds f ON f.id = r.feed_id
    WHERE r.status = 'queued' AND f.agent_id = :agent
      AND NOT EXISTS (SELECT 1 FROM runs WHERE feed_id = r.feed_id AND status = 'running')
    GROUP BY +r.feed_id ORDER BY 1)";

constexpr const char* kRunningOnAgent =
    "SELECT id, task, trigger, cancelling FROM runs WHERE status = 'running' AND agent_id = :agent";

Status AgentIsAway() { return Failure(Http::kUnavailable, "The agent is offline."); }

}  // namespace

Result<int64_t> Dispatcher::Greet(Db& db, int64_t agent, const JsonValue& hello) {
  const std::vector<std::string> tasks = TextsMember(hello, "tasks");
  std::unique_lock lock(mutex_);
  Presence& presence = agents_[agent];
  presence = {Steady::now(), TimeFromNow({}), presence.polls + 1};
  const int64_t poll = presence.polls;
  for (auto& [id, errand] : errands_) {
    if (errand.agent == agent && errand.is_taken && !errand.outcome && !std::ranges::contains(tasks, id))
      errand.outcome = AgentIsAway();
  }
  changed_.notify_all();
  lock.unlock();

  JsonValue values = hello;
  values.update({{"agent", agent}, {"stale", TimeFromNow(-1min)}});
  ARROW_RETURN_NOT_OK(db.Transact([&]() -> Status {
    // What it was given and does not have was lost with its process, or with an answer.
    for (const JsonValue& run : TRY(db.Rows(kRunningOnAgent, values))) {
      if (!std::ranges::contains(tasks, TextMember(run, "task")))
        ARROW_RETURN_NOT_OK(RunBook(db, url_).Recover(run["id"]));
    }
    return db.Run(R"(
        UPDATE agents SET seen_at = :now, host = :host, timezone = :timezone, version = :version
        WHERE id = :agent AND (coalesce(seen_at, '') < :stale
          OR (host, timezone, version) <> (:host, :timezone, :version)))",
                  values);
  }));
  return poll;
}

Result<JsonValue> Dispatcher::Poll(Db& db, int64_t agent, const JsonValue& hello) {
  const int64_t poll = TRY(Greet(db, agent, hello));
  const Steady::time_point deadline =
      Steady::now() + std::min<Steady::duration>(2s, Steady::duration(patience_) / 4);
  std::unique_lock lock(mutex_);
  // An earlier poll may still wait, for an agent that has since started again.
  while (!is_closed_ && agents_[agent].polls == poll) {
    const int64_t seen = changes_;
    lock.unlock();
    JsonValue orders = TRY(OrdersFor(db, agent, hello));
    if (!orders["tasks"].empty() || !orders["stop"].empty()) return orders;
    lock.lock();
    if (!changed_.wait_until(lock, deadline, [&] { return changes_ != seen; })) break;
  }
  if (is_closed_) return Failure(Http::kUnavailable, "The console is stopping.");
  return JsonValue{{"tasks", JsonValue::array()}, {"stop", JsonValue::array()}};
}

Result<JsonValue> Dispatcher::OrdersFor(Db& db, int64_t agent, const JsonValue& hello) {
  JsonValue orders = {{"tasks", JsonValue::array()}, {"stop", JsonValue::array()}};
  const std::vector<std::string> stopping = TextsMember(hello, "stopping");
  bool has_lost_run = false;
  std::vector<std::string> unknown;
  for (const std::string& task : TextsMember(hello, "tasks")) {
    const JsonValue run =
        TRY(db.Row("SELECT status, cancelling FROM runs WHERE task = :task", {{"task", task}}));
    const bool is_lost = TextMember(run, "status") == "lost";
    has_lost_run |= is_lost;
    if (std::ranges::contains(stopping, task)) continue;
    if (run.is_null()) unknown.push_back(task);
    if (is_lost || FlagMember(run, "cancelling")) orders["stop"].push_back(task);
  }
  // Its recovery would find the feed still locked.
  if (!has_lost_run && TRY(db.Any(kStartableRuns, {{"agent", agent}}))) {
    ARROW_RETURN_NOT_OK(
        db.Transact([&] { return StartRuns(db, agent, NumberMember(hello, "slots"), orders["tasks"]); }));
  }

  const std::scoped_lock lock(mutex_);
  for (const std::string& task : unknown) {
    if (!errands_.contains(task)) orders["stop"].push_back(task);
  }
  int64_t taken = std::ranges::count_if(errands_ | std::views::values, [&](const Errand& errand) {
    return errand.agent == agent && errand.is_taken && !errand.outcome;
  });
  for (auto& [id, errand] : errands_) {
    if (errand.agent != agent || errand.is_taken || taken++ >= kErrandsAtOnce) continue;
    errand.is_taken = true;
    orders["tasks"].push_back(std::move(errand.task));
  }
  return orders;
}

Status Dispatcher::StartRuns(Db& db, int64_t agent, int64_t slots, JsonValue& tasks) {
  const auto takes_slot = [](const JsonValue& run) { return run["trigger"] != "continuous"; };
  slots -= std::ranges::count_if(TRY(db.Rows(kRunningOnAgent, {{"agent", agent}})), takes_slot);
  for (JsonValue& run : TRY(db.Rows(kStartableRuns, {{"agent", agent}}))) {
    if (takes_slot(run) && slots <= 0) continue;
    Result<JsonValue> task = TaskOfFeed(db, vault_,
                                        {{"id", RandomText(16)},
                                         {"kind", "run"},
                                         {"options", run["options"]},
                                         {"follows", !takes_slot(run)},
                                         {"has_mail", TRY(HasMail(db))}},
                                        run["feed_id"]);
    if (IsMistake(task.status())) {
      ARROW_RETURN_NOT_OK(RunBook(db, url_).Fail(run["id"], task.status().message()));
      Wake();
      continue;
    }
    ARROW_RETURN_NOT_OK(task);
    run.update({{"agent", agent}, {"task", (*task)["id"]}, {"versions", (*task)["versions"]}});
    ARROW_RETURN_NOT_OK(db.Run(R"(
        UPDATE runs SET status = 'running', started_at = :now, agent_id = :agent, task = :task,
          versions = :versions
        WHERE id = :id)",
                               run));
    ARROW_RETURN_NOT_OK(db.Run("UPDATE feeds SET may_hold_slot = 1 WHERE id = :feed_id AND captures", run));
    tasks.push_back(*std::move(task));
    slots -= takes_slot(run) ? 1 : 0;
  }
  return Status::OK();
}

Status Dispatcher::Report(Db& db, int64_t agent, const JsonValue& events) {
  std::vector<const JsonValue*> of_runs;
  for (const JsonValue& event : events) {
    const std::scoped_lock lock(mutex_);
    const auto errand = errands_.find(TextMember(event, "task"));
    if (errand == errands_.end()) {
      of_runs.push_back(&event);
    } else if (errand->second.agent == agent && TextMember(event, "type") == "end") {
      errand->second.outcome = event.contains("result") ? Result<JsonValue>(event["result"])
                                                        : MistakeWithMessage(TextMember(event, "error"));
    }
  }
  const auto record = [&] {
    RunBook book(db, url_);
    for (const JsonValue* event : of_runs) ARROW_RETURN_NOT_OK(RecordEvent(db, book, agent, *event));
    return Status::OK();
  };
  Status status = of_runs.empty() ? Status::OK() : db.Transact(record);
  Wake();
  return status;
}

Result<JsonValue> Dispatcher::Ask(int64_t agent, JsonValue task, std::chrono::seconds patience) {
  if (!IsOnline(agent)) return AgentIsAway();
  const std::string id = task["id"] = RandomText(16);
  const Steady::time_point deadline = Steady::now() + patience;
  std::unique_lock lock(mutex_);
  if (errands_.size() >= kMostErrands)
    return Failure(Http::kUnavailable, "The agents are busy. Try again soon.");
  const Errand& errand = errands_[id] = {.agent = agent, .task = std::move(task)};
  ++changes_;
  changed_.notify_all();
  const auto is_away = [&] {
    return is_closed_ || (agent != kBuiltInAgent && agents_[agent].heard + patience_ < Steady::now());
  };
  while (!errand.outcome && !is_away() && Steady::now() < deadline) changed_.wait_for(lock, 1s);
  Result<JsonValue> outcome = errand.outcome.value_or(
      is_away() ? AgentIsAway()
                : Failure(Http::kUnavailable, Formatted("The agent did not finish in {}.", patience)));
  errands_.erase(id);
  return outcome;
}

void Dispatcher::Wake() {
  const std::scoped_lock lock(mutex_);
  ++changes_;
  changed_.notify_all();
}

void Dispatcher::Close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  ++changes_;
  changed_.notify_all();
}

bool Dispatcher::IsOnline(int64_t agent) {
  const std::scoped_lock lock(mutex_);
  return agent == kBuiltInAgent ||
         (agents_.contains(agent) && Steady::now() <= agents_[agent].heard + patience_);
}

std::optional<std::string> Dispatcher::SeenAt(int64_t agent) {
  const std::scoped_lock lock(mutex_);
  return agents_.contains(agent) ? std::optional(agents_[agent].seen_at) : std::nullopt;
}

Status Dispatcher::RecoverRunsOfSilentAgents(Db& db) {
  // Agents work on while the console is away, and need a while to find it again.
  if (Steady::now() < started_ + patience_) return Status::OK();
  RunBook book(db, url_);
  const JsonValue runs = TRY(db.Rows(R"(
      SELECT r.id, r.agent_id, r.task, a.name AS agent, f.name AS feed
      FROM runs r JOIN agents a ON a.id = r.agent_id JOIN feeds f ON f.id = r.feed_id
        WHERE r.status = 'running')"));
  for (const JsonValue& run : runs) {
    if (IsOnline(run["agent_id"])) continue;
    const std::string text = Formatted(
        "The agent {} fell silent during a run. The feed goes on when the agent is back, or is given "
        "another.\n",
        TextMember(run, "agent"));
    ARROW_RETURN_NOT_OK(book.MailAbout(
        run["id"],
        {{"id", run["task"]}, {"subject", TextMember(run, "feed") + ": the agent is lost"}, {"text", text}},
        {}));
    ARROW_RETURN_NOT_OK(book.Recover(run["id"]));
  }
  return Status::OK();
}

}  // namespace flatbed::console
