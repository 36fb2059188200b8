#include "console/work/plans.h"

#include "base/text.h"

namespace flatbed::console {
namespace {

bool Mentions(std::string_view text, std::string_view name) {
  const auto is_of_name = [&](size_t at) {
    return at < text.size() &&
           (IsLetter(text[at]) || IsDigit(text[at]) || text[at] == '_' || text[at] == '-');
  };
  for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    if (!is_of_name(at - 1) && !is_of_name(at + name.size())) return true;
  }
  return false;
}

std::string AllTextIn(const JsonValue& value) {
  std::string text = value.is_string() ? value.get<std::string>() + '\n' : "";
  for (auto member = value.begin(); value.is_structured() && member != value.end(); ++member)
    text += AllTextIn(*member);
  return text;
}

}  // namespace

Result<JsonValue> CompleteTask(Db& db, const Vault& vault, JsonValue task, int64_t agent, int64_t project) {
  const std::string text = AllTextIn(task);
  task["project"] = project;
  task["allowed"] =
      TRY(db.One("SELECT folders, hosts, commands FROM agents WHERE id = :id", {{"id", agent}}));
  if (task.contains("connections")) return task;
  JsonValue open = TRY(db.Rows(R"(
      SELECT name, keys, sealed FROM connections JOIN audience_projects USING (audience_id)
      WHERE project_id = :project)",
                               {{"project", project}}));
  for (JsonValue& connection : open) {
    const std::string name = connection["name"];
    if (!Mentions(text, name)) continue;
    const Result<JsonValue> secrets = vault.Unseal(connection["sealed"]);
    ARROW_RETURN_NOT_OK(At("the connection " + name, secrets.status()));
    task["connections"][name] = WithSecrets(connection["keys"], *secrets);
  }
  return task;
}

Result<JsonValue> ReferencesOfFeed(Db& db, int64_t feed) {
  return db.Rows(
      "SELECT part, document_id AS id, version FROM feed_documents WHERE feed_id = :id ORDER BY place",
      {{"id", feed}});
}

Status UnusableDocument() {
  return Mistake("A definition or step of the feed is not published, or not open to its project.");
}

Result<JsonValue> PlanOf(Db& db, const JsonValue& feed, const JsonValue& secrets,
                         const JsonValue& references) {
  JsonValue plan = {{"name", feed["name"]}, {"yaml", feed["yaml"]}, {"secrets", secrets}};
  JsonValue versions = JsonValue::array();
  for (JsonValue reference : references) {
    reference["project"] = feed["project_id"];
    const JsonValue each = TRY(db.Row(R"(
        SELECT :part AS part, d.id, d.kind, d.name, v.number, v.yaml
        FROM documents d JOIN versions v ON v.document_id = d.id AND v.number = coalesce(:version, d.version)
        WHERE d.id = :id AND (d.audience_id, :project) IN audience_projects)",
                                      reference));
    if (each.is_null()) return UnusableDocument();
    JsonValue document = {{"kind", each["kind"]}, {"name", each["name"]}, {"yaml", each["yaml"]}};
    JsonValue& part = plan[TextMember(each, "part")];
    (each["part"] == "steps" ? part.emplace_back() : part) = std::move(document);
    versions.push_back(
        {{"id", each["id"]}, {"kind", each["kind"]}, {"name", each["name"]}, {"version", each["number"]}});
  }
  return JsonValue{{"plan", std::move(plan)}, {"versions", std::move(versions)}};
}

Result<JsonValue> TaskOfFeed(Db& db, const Vault& vault, JsonValue task, int64_t feed) {
  const JsonValue row = TRY(db.One(
      "SELECT project_id, agent_id, folder, name, yaml, sealed FROM feeds WHERE id = :id", {{"id", feed}}));
  task.update(TRY(PlanOf(db, row, TRY(vault.Unseal(row["sealed"])), TRY(ReferencesOfFeed(db, feed)))));
  task["feed"] = row["folder"];
  return CompleteTask(db, vault, std::move(task), row["agent_id"], row["project_id"]);
}

}  // namespace flatbed::console
