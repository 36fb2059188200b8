// Definitions, and the validations, filters and transformations on them. Each has one draft and its published
// versions.
#include "agent/assembly.h"
#include "base/formatted.h"
#include "console/api/access.h"
#include "console/api/paging.h"
#include "console/api/routes.h"
#include "console/work/run_book.h"

namespace flatbed::console {
namespace {

std::string DocumentColumns() {
  return "x.id, x.kind, x.name, x.description, x.format, x.definition_id, x.version, x.has_changes, "
         "x.updated_at, "
         "x.updated_by, " +
         SharingColumns();
}

Result<JsonValue> ListDocuments(const std::string& are_of_kind, Call& call) {
  const std::string is_shown = FlagMember(call.args, "published") ? "0" : kCallerCanEdit;
  return PageByName(
      call, {DocumentColumns(), "documents x",
             Formatted("{} AND {} AND (x.version NOT NULL OR {})",
                       call.args.contains("definition") ? "x.definition_id = :definition" : are_of_kind,
                       OpenToCaller(call), is_shown)});
}

Status CheckDocument(const JsonValue& document) {
  return document["kind"] == "definition" ? agent::CheckDefinition(document) : agent::CheckStep(document);
}

Result<JsonValue> ShowDocument(Call& call) {
  JsonValue document = TRY(call.One(Formatted(R"(
      SELECT {}, x.revision, iif({}, x.yaml, v.yaml) AS yaml, coalesce(x.sample, d.sample) AS "sample:json"
      FROM documents x LEFT JOIN versions v ON v.document_id = x.id AND v.number = x.version
      LEFT JOIN documents d ON d.id = x.definition_id WHERE x.id = :id)",
                                              DocumentColumns(), kCallerCanEdit)));
  // What is published has passed.
  const Status checked = FlagMember(document, "has_changes") ? CheckDocument(document) : Status::OK();
  document["problem"] = checked.ok() ? JsonValue() : JsonValue(checked.message());
  return document;
}

Status PrepareDraft(Call& call) {
  call.args["format"] = agent::FormatStatedIn(call.args);
  return agent::CheckHoldsNoSecret(call.args);
}

Result<JsonValue> InsertDocument(Call& call) {
  ARROW_RETURN_NOT_OK(PrepareDraft(call));
  call.args.update(TRY(call.One(R"(
      INSERT INTO documents (kind, definition_id, name, description, audience_id, format, updated_at,
                             updated_by, sample, yaml)
      VALUES (:kind, :definition_id, :name, coalesce(:description, ''), :audience, :format, :now,
              :caller_name, :sample, :yaml)
      RETURNING id)")));
  return ShowDocument(call);
}

Result<JsonValue> CreateDefinition(Call& call) {
  call.args.update({{"kind", "definition"}, {"audience", TRY(AudienceStated(call, 0))}});
  return InsertDocument(call);
}

Result<JsonValue> CreateStep(Call& call) {
  call.args["id"] = call.Number("definition_id");
  ARROW_RETURN_NOT_OK(CheckAccess(call, {Over::kDefinition, Role::kContributor}));
  call.subject = Formatted("{} of {}", call.Text("name"), call.subject);
  const JsonValue definition = TRY(call.One("SELECT version, audience_id FROM documents WHERE id = :id"));
  if (definition["version"].is_null()) return Mistake("Publish the definition first.");
  call.args["audience"] = definition["audience_id"];
  return InsertDocument(call);
}

Result<JsonValue> SaveDraft(Call& call) {
  ARROW_RETURN_NOT_OK(TakeRevision(call, "documents"));
  ARROW_RETURN_NOT_OK(PrepareDraft(call));
  const JsonValue old = TRY(call.One("SELECT audience_id, sample FROM documents WHERE id = :id"));
  call.args["audience"] = TRY(AudienceStated(call, old["audience_id"]));
  call.args.emplace("sample", old["sample"]);
  if (call.args["audience"] != old["audience_id"] && TRY(call.Any(R"(
      SELECT 1 FROM feed_documents u JOIN feeds f ON f.id = u.feed_id
      WHERE u.document_id = :id AND (:audience, f.project_id) NOT IN audience_projects)")))
    return Mistake("A feed uses it in a project that would lose it.");
  ARROW_RETURN_NOT_OK(
      call.Run("UPDATE documents SET audience_id = :audience WHERE id = :id OR definition_id = :id"));
  ARROW_RETURN_NOT_OK(call.Run(R"(
      UPDATE documents SET name = :name, description = coalesce(:description, description), format = :format,
        updated_at = :now, updated_by = :caller_name, sample = :sample, yaml = :yaml,
        has_changes = :yaml IS NOT (SELECT yaml FROM versions WHERE document_id = :id AND number = version)
      WHERE id = :id)"));
  return ShowDocument(call);
}

Result<JsonValue> PublishDraft(Call& call) {
  ARROW_RETURN_NOT_OK(TakeRevision(call, "documents"));
  const JsonValue draft = TRY(call.One("SELECT kind, name, yaml, has_changes FROM documents WHERE id = :id"));
  if (!FlagMember(draft, "has_changes")) return ShowDocument(call);
  ARROW_RETURN_NOT_OK(CheckDocument(draft));
  const JsonValue published =
      TRY(call.One("UPDATE documents SET version = coalesce(version, 0) + 1, has_changes = 0 WHERE id = :id "
                   "RETURNING version"));
  call.subject += Formatted(", version {}", NumberMember(published, "version"));
  ARROW_RETURN_NOT_OK(
      call.Run("INSERT INTO versions SELECT id, version, coalesce(:note, ''), :now, :caller_name, yaml FROM "
               "documents WHERE id = :id"));
  ARROW_RETURN_NOT_OK(
      RunBook(call.db, call.console.site.url())
          .RestartContinuous("f.id IN (SELECT feed_id FROM feed_documents WHERE document_id = :id "
                             "AND version IS NULL)",
                             call.args));
  return ShowDocument(call);
}

Result<JsonValue> DeleteDocument(Call& call) {
  return Done(call.Run("DELETE FROM documents WHERE id = :id"));
}

constexpr const char* kVersionColumns = "number, yaml, note, published_at, published_by";

Result<JsonValue> ListVersions(Call& call) {
  return PageNewestFirst(call, {kVersionColumns, "versions x", "document_id = :id", "number"});
}

Result<JsonValue> ShowVersion(Call& call) {
  return call.One(
      Formatted("SELECT {} FROM versions WHERE document_id = :id AND number = :number", kVersionColumns));
}

Result<JsonValue> ListUses(Call& call) {
  // The key tells a feed from a step with the same id.
  return PageByName(call, {"kind, id, name, version",
                           Formatted(R"((
      SELECT 'feed' AS kind, x.id, x.name, u.version, 2 * x.id AS key
      FROM feed_documents u JOIN feeds x ON x.id = u.feed_id WHERE u.document_id = :id AND {} GROUP BY x.id
      UNION ALL SELECT kind, id, name, NULL, 2 * id + 1
      FROM documents x WHERE definition_id = :id AND (version NOT NULL OR {})) x)",
                                     InProjectsOfCaller(call), kCallerCanEdit),
                           "1", "key"});
}

ApiRoutes RoutesOfDocument(const std::string& noun, Over over, std::string_view saved) {
  const std::string path = Formatted("/{}s/{{id}}", noun);
  const Need read{over, Role::kMember};
  const Need edit{over, Role::kContributor};
  // clang-format off
  return {
    {{"GET", path, "Show a " + noun}, read, ShowDocument, {.gives = "...Document"}},
    {{"PUT", path, "Save the draft of a " + noun}, edit, SaveDraft, {.takes = saved, .gives = "...Document"}},
    {{"DELETE", path, "Delete a " + noun}, edit, DeleteDocument},
    {{"POST", path + "/publish", "Publish a " + noun}, edit, PublishDraft,
     {.takes = "revision:integer note?:text", .gives = "...Document"}},
    {{"GET", path + "/versions", "List the versions of a " + noun}, read, ListVersions, {.lists = "Version"}},
    {{"GET", path + "/versions/{number}", "Show a version of a " + noun}, read, ShowVersion,
     {.gives = "...Version"}},
    {{"GET", path + "/uses", "List what uses a " + noun}, read, ListUses, {.lists = "Use"}},
  };
  // clang-format on
}

}  // namespace

ApiRoutes DocumentRoutes() {
  constexpr Need kUser{Over::kUser};
  // clang-format off
  ApiRoutes routes = {
    {{"GET", "/definitions", "List definitions"}, kUser,
     std::bind_front(ListDocuments, "x.definition_id IS NULL"),
     {.query = "q?:text project?:integer published?:boolean", .lists = "DocumentSummary"}},
    {{"POST", "/definitions", "Create a definition"}, kUser, CreateDefinition,
     {.takes = "...Draft ...Sharing sample?:Sample|null", .gives = "...Document"}},
    {{"GET", "/steps", "List steps"}, kUser, std::bind_front(ListDocuments, "x.definition_id > 0"),
     {.query = "q?:text project?:integer published?:boolean definition?:integer",
      .lists = "DocumentSummary"}},
    {{"POST", "/steps", "Create a step"}, kUser, CreateStep,
     {.takes = "...Draft kind:(validation|filter|transformation) definition_id:integer",
      .gives = "...Document"}},
  };
  // clang-format on
  routes.append_range(RoutesOfDocument("definition", Over::kDefinition,
                                       "revision:integer ...Draft ...Sharing sample?:Sample|null"));
  routes.append_range(RoutesOfDocument("step", Over::kStep, "revision:integer ...Draft"));
  return routes;
}

}  // namespace flatbed::console
