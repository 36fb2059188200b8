// Agents, and what each may touch.
#include <re2/re2.h>

#include "agent/private_folder.h"
#include "base/formatted.h"
#include "base/text.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/catalogue/tokens.h"
#include "console/work/run_book.h"

namespace flatbed::console {
namespace {

constexpr const char* kAgentColumns = R"(
    x.id, x.name, x.id = 1 AS "built_in:bool", x.seen_at, x.host, x.timezone, x.version,
    iif(x.id = 1 OR EXISTS (SELECT 1 FROM tokens WHERE agent_id = x.id AND kind = 'agent'),
        'offline', 'not_enrolled') AS health,
    (SELECT count(*) FROM runs WHERE status = 'running' AND agent_id = x.id) AS running,
    iif(:caller_is_admin, x.folders, '[]') AS "folders:json",
    iif(:caller_is_admin, x.hosts, '[]') AS "hosts:json",
    iif(:caller_is_admin, x.commands, '[]') AS "commands:json")";

void AddPresence(const Call& call, JsonValue& agent) {
  Dispatcher& dispatcher = call.console.dispatcher;
  if (agent["health"] == "offline" && dispatcher.IsOnline(agent["id"])) agent["health"] = "online";
  if (const auto seen_at = dispatcher.SeenAt(agent["id"])) agent["seen_at"] = *seen_at;
}

Result<JsonValue> ListAgents(Call& call) {
  JsonValue page = TRY(PageByName(call, {kAgentColumns, "agents x"}));
  for (JsonValue& agent : page["items"]) AddPresence(call, agent);
  return page;
}

Result<JsonValue> ShowAgent(Call& call) {
  JsonValue agent = TRY(call.One(Formatted("SELECT {} FROM agents x WHERE id = :id", kAgentColumns)));
  AddPresence(call, agent);
  return agent;
}

Status CheckIsSeparate(Call& call) {
  call.subject = TRY(ShowAgent(call))["name"];
  return call.Number("id") != kBuiltInAgent ? Status::OK()
                                            : Mistake("The built-in agent is part of the console.");
}

// The agent's old key works until the token is spent.
Result<JsonValue> IssueEnrolment(Call& call) {
  ARROW_RETURN_NOT_OK(CheckIsSeparate(call));
  const JsonValue holder = {{"agent_id", call.Number("id")}};
  ARROW_RETURN_NOT_OK(RevokeTokens(call.db, kEnrolment, holder));
  return JsonValue{{"token", TRY(IssueToken(call.db, kEnrolment, holder, std::chrono::days(1)))["token"]}};
}

Result<JsonValue> CreateAgent(Call& call) {
  call.args.update(TRY(call.One("INSERT INTO agents (name) VALUES (:name) RETURNING id")));
  JsonValue agent = TRY(ShowAgent(call));
  agent.update(TRY(IssueEnrolment(call)));
  return agent;
}

Status CheckAllowed(const Call& call) {
  for (const char* const key : {"folders", "commands"}) {
    for (const std::string& path : TextsMember(call.args, key)) {
      if (!path.starts_with('/')) return Mistake("{} is no full path.", Quoted(path));
    }
  }
  static const RE2 kHost(R"(/.+|((\*\.)?[\w.-]+|\[[[:xdigit:]:.]+\])(:\d{1,5})?)");
  for (const std::string& host : TextsMember(call.args, "hosts")) {
    if (!RE2::FullMatch(host, kHost))
      return Mistake("{} is no host, such as db.example.com:5432 or *.example.com.", Quoted(host));
  }
  if (call.Number("id") != kBuiltInAgent) return Status::OK();
  return agent::FoldersApartFrom(call.console.folder, TextsMember(call.args, "folders")).status();
}

Result<JsonValue> ChangeAgent(Call& call) {
  ARROW_RETURN_NOT_OK(CheckAllowed(call));
  const JsonValue allowed = TRY(call.One(R"(
      UPDATE agents SET name = :name, folders = :folders, hosts = :hosts, commands = :commands WHERE id = :id
      RETURNING folders AS "folders:json", hosts AS "hosts:json", commands AS "commands:json")"));
  call.subject = Abridged(call.subject + ' ' + JsonLine(allowed), 4000);
  ARROW_RETURN_NOT_OK(
      RunBook(call.db, call.console.site.url()).RestartContinuous("f.agent_id = :id", call.args));
  return ShowAgent(call);
}

Result<JsonValue> DeleteAgent(Call& call) {
  ARROW_RETURN_NOT_OK(CheckIsSeparate(call));
  if (TRY(call.Any("SELECT 1 FROM feeds WHERE agent_id = :id UNION SELECT 1 FROM runs WHERE status = "
                   "'running' AND agent_id = :id")))
    return Failure(Http::kConflict, "Feeds still run on this agent. Give them another first.");
  return Done(call.Run("DELETE FROM agents WHERE id = :id"));
}

}  // namespace

ApiRoutes AgentRoutes() {
  constexpr Need kAdmin{Over::kAdministrator};
  // clang-format off
  return {
    {{"GET", "/agents", "List agents"}, {Over::kUser}, ListAgents, {.query = "q?:text", .lists = "Agent"}},
    {{"POST", "/agents", "Add an agent"}, kAdmin, CreateAgent,
     {.takes = "name:name", .gives = "...Agent token:text"}},
    {{"PUT", "/agents/{id}", "Change what an agent may touch"}, kAdmin, ChangeAgent,
     {.takes = "name:name folders:[text] hosts:[text] commands:[text]", .gives = "...Agent"}},
    {{"DELETE", "/agents/{id}", "Remove an agent"}, kAdmin, DeleteAgent},
    {{"POST", "/agents/{id}/enrolment", "Make a token that enrols an agent"}, kAdmin, IssueEnrolment,
     {.gives = "token:text"}},
  };
  // clang-format on
}

}  // namespace flatbed::console
