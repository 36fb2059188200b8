// Connections. Their secrets go in, and come out only to an agent that needs them.
#include "agent/assembly.h"
#include "base/formatted.h"
#include "base/text.h"
#include "console/api/access.h"
#include "console/api/errands.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/work/run_book.h"
#include "definition/options.h"
#include "definition/secrets.h"
#include "feed/reach.h"

namespace flatbed::console {
namespace {

std::string ConnectionColumns() {
  return "x.id, x.name, x.type, x.address, x.keys, x.secrets, x.revision, " + SharingColumns();
}

Status CheckConnectionName(const std::string& name) {
  const auto is_allowed = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == '-'; };
  // One letter before a colon is a Windows drive.
  if (name.size() > 1 && IsLetter(name[0]) && std::ranges::all_of(name, is_allowed)) return Status::OK();
  return Mistake("A connection's name starts with a letter, and goes on with letters, digits, _ or -.");
}

Status CheckSecretsStandApart(const JsonValue& keys, const JsonValue& secrets) {
  for (const auto& [key, value] : keys.items()) {
    if (IsSecretKey(key)) return Mistake("{} is a secret, and belongs among the secrets.", key);
    if (agent::HoldsSecret(TextMember(keys, key)))
      return Mistake("The {} holds a secret. Enter that on its own.", Printable(key));
  }
  for (const auto& [key, value] : secrets.items()) {
    if (!IsSecretKey(key)) return Mistake("{} is no secret of a connection.", Quoted(key));
  }
  return Status::OK();
}

// All that decides who is given the secrets. The connection string can say any of it.
JsonValue AddressIn(JsonValue keys, const JsonValue& secrets) {
  for (const char* const key : {"path", "drives", "datetime_as", "timeout", "retries", "ref"})
    keys.erase(key);
  keys["string"] = TextMember(secrets, "string");
  return keys;
}

// Checks the arguments `keys` and `secrets`.
Result<Connection> ConnectionStated(const Call& call, const std::string& name, const JsonValue& secrets) {
  const JsonValue& keys = MemberOf(call.args, "keys");
  ARROW_RETURN_NOT_OK(CheckSecretsStandApart(keys, MemberOf(call.args, "secrets")));
  Connection connection = TRY(agent::AssembleConnection(name, WithSecrets(keys, secrets)));
  if ((connection.machine_identity || connection.kerberos) && !call.is_admin())
    return Failure(Http::kForbidden,
                   "Only an administrator lets a connection log in as the agent's machine.");
  return connection;
}

// `old` is null for a new one.
Status PrepareConnection(Call& call, const JsonValue& old) {
  ARROW_RETURN_NOT_OK(CheckConnectionName(call.Text("name")));
  call.args["audience"] = TRY(AudienceStated(call, NumberMember(old, "audience_id")));
  const JsonValue& stated = MemberOf(call.args, "secrets");
  // Those of another key are lost, and are entered again.
  const JsonValue stored = call.console.vault.Unseal(TextMember(old, "sealed")).ValueOr(JsonValue::object());
  const JsonValue secrets = WithSecrets(stored, stated);
  const Connection connection = TRY(ConnectionStated(call, call.Text("name"), secrets));
  if (!old.is_null() && AddressIn(call.args["keys"], secrets) != AddressIn(old["keys"], stored)) {
    for (const auto& [key, secret] : stored.items()) {
      if (!stated.contains(key)) return Mistake("The address has changed, so enter the {} again.", key);
    }
  }
  call.args.update({{"type", connection.type},
                    {"address", ShownAddressOf(connection)},
                    {"secrets", NamesOfSecrets(secrets)},
                    {"sealed", call.console.vault.Seal(secrets)}});
  return Status::OK();
}

Result<JsonValue> ListConnections(Call& call) {
  return PageByName(call, {ConnectionColumns(), "connections x", OpenToCaller(call)});
}

Result<JsonValue> ShowConnection(Call& call) {
  return call.One("SELECT " + ConnectionColumns() + " FROM connections x WHERE id = :id");
}

Result<JsonValue> CreateConnection(Call& call) {
  ARROW_RETURN_NOT_OK(PrepareConnection(call, {}));
  call.args.update(TRY(call.One(R"(
      INSERT INTO connections (name, type, address, audience_id, keys, secrets, sealed)
      VALUES (:name, :type, :address, :audience, :keys, :secrets, :sealed) RETURNING id)")));
  return ShowConnection(call);
}

// An SQL condition on the feeds `f` that may name the connection {id}, in their own text or in a document's.
constexpr const char* kMayNameConnection = R"(EXISTS (
    SELECT 1 FROM connections c WHERE c.id = :id AND (c.audience_id, f.project_id) IN audience_projects
      AND ' ' || f.yaml || ' ' || coalesce((
        SELECT group_concat(v.yaml, ' ') FROM feed_documents u JOIN documents d ON d.id = u.document_id
        JOIN versions v ON v.document_id = d.id AND v.number = coalesce(u.version, d.version)
        WHERE u.feed_id = f.id), '') || ' ' GLOB '*[^-_A-Za-z0-9]' || c.name || '[^-_A-Za-z0-9]*'))";

Result<JsonValue> ChangeConnection(Call& call) {
  ARROW_RETURN_NOT_OK(TakeRevision(call, "connections"));
  ARROW_RETURN_NOT_OK(PrepareConnection(
      call, TRY(call.One("SELECT audience_id, keys, sealed FROM connections WHERE id = :id"))));
  ARROW_RETURN_NOT_OK(
      RunBook(call.db, call.console.site.url()).RestartContinuous(kMayNameConnection, call.args));
  ARROW_RETURN_NOT_OK(call.Run(R"(
      UPDATE connections SET name = :name, type = :type, address = :address, audience_id = :audience,
        keys = :keys, secrets = :secrets, sealed = :sealed WHERE id = :id)"));
  return ShowConnection(call);
}

Result<JsonValue> DeleteConnection(Call& call) {
  const JsonValue feed =
      TRY(call.db.Row(Formatted("SELECT name FROM feeds f WHERE {} LIMIT 1", kMayNameConnection), call.args));
  if (!feed.is_null())
    return Failure(Http::kConflict, Formatted("The feed {} names it.", Quoted(TextMember(feed, "name"))));
  return Done(call.Run("DELETE FROM connections WHERE id = :id"));
}

Result<JsonValue> TryConnection(Call& call, const std::string& name, const JsonValue& keys) {
  return AskAgent(call, call.Number("agent_id"), call.Number("project_id"),
                  {{"kind", "test"}, {"name", name}, {"connections", {{name, keys}}}});
}

Result<JsonValue> TestSaved(Call& call) {
  const JsonValue saved =
      TRY(call.One("SELECT name, keys, sealed FROM connections WHERE id = :id AND (:caller_is_admin OR "
                   "(audience_id, :project_id) IN audience_projects)"));
  return TryConnection(call, saved["name"],
                       WithSecrets(saved["keys"], TRY(call.console.vault.Unseal(saved["sealed"]))));
}

Result<JsonValue> TestUnsaved(Call& call) {
  const JsonValue secrets = WithSecrets(JsonValue::object(), MemberOf(call.args, "secrets"));
  ARROW_RETURN_NOT_OK(ConnectionStated(call, "connection", secrets));
  return TryConnection(call, "connection", WithSecrets(call.args["keys"], secrets));
}

}  // namespace

ApiRoutes ConnectionRoutes() {
  using enum Effect;
  constexpr Need kEdit{Over::kConnection, Role::kContributor};
  constexpr Need kTest{Over::kStatedProject, Role::kContributor};
  // clang-format off
  return {
    {{"GET", "/connections", "List connections"}, {Over::kUser}, ListConnections,
     {.query = "q?:text project?:integer", .lists = "Connection"}},
    {{"POST", "/connections", "Create a connection"}, {Over::kUser}, CreateConnection,
     {.takes = "...ConnectionInput", .gives = "...Connection"}},
    {{"GET", "/connections/{id}", "Show a connection"}, {Over::kConnection}, ShowConnection,
     {.gives = "...Connection"}},
    {{"PUT", "/connections/{id}", "Change a connection"}, kEdit, ChangeConnection,
     {.takes = "revision:integer ...ConnectionInput", .gives = "...Connection"}},
    {{"DELETE", "/connections/{id}", "Delete a connection"}, kEdit, DeleteConnection},
    {{"POST", "/connections/{id}/test", "Test a connection", kNone}, kTest, TestSaved,
     {.takes = "project_id:integer agent_id:integer", .gives = "ok:boolean message:document"}},
    {{"POST", "/connections/test", "Test a connection before it is saved", kNone}, kTest, TestUnsaved,
     {.takes = "project_id:integer agent_id:integer keys:object secrets?:{text}",
      .gives = "ok:boolean message:document"}},
  };
  // clang-format on
}

}  // namespace flatbed::console
