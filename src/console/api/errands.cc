#include "console/api/errands.h"

#include "console/work/plans.h"

namespace flatbed::console {

Result<JsonValue> AskAgent(const Call& call, int64_t agent, int64_t project, JsonValue task) {
  return call.console.dispatcher.Ask(
      agent, TRY(CompleteTask(call.db, call.console.vault, std::move(task), agent, project)),
      std::chrono::minutes(2));
}

Result<JsonValue> AskAboutFeed(Console& console, Db& db, int64_t feed, JsonValue task) {
  const int64_t agent = TRY(db.One("SELECT agent_id FROM feeds WHERE id = :id", {{"id", feed}}))["agent_id"];
  return console.dispatcher.Ask(agent, TRY(TaskOfFeed(db, console.vault, std::move(task), feed)),
                                std::chrono::minutes(15));
}

}  // namespace flatbed::console
