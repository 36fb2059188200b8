// Projects and their members.
#include "base/formatted.h"
#include "base/text.h"
#include "console/api/paging.h"
#include "console/api/routes.h"

namespace flatbed::console {
namespace {

ListQuery ProjectsOfCaller() {
  return {"x.id, x.name, x.description, iif(:caller_is_admin, 4, m.role) AS role",
          "projects x LEFT JOIN members m ON m.project_id = x.id AND m.user_id = :caller",
          ":caller_is_admin OR m.role"};
}

void NameRole(JsonValue& row) { row["role"] = kRoleNames.at(row["role"]); }

Result<JsonValue> PageWithRoles(Call& call, const ListQuery& query) {
  JsonValue page = TRY(PageByName(call, query));
  for (JsonValue& row : page["items"]) NameRole(row);
  return page;
}

Result<JsonValue> ShowProject(Call& call) {
  const ListQuery query = ProjectsOfCaller();
  JsonValue project =
      TRY(call.One(Formatted("SELECT {} FROM {} WHERE x.id = :id", query.columns, query.from)));
  NameRole(project);
  return project;
}

Result<JsonValue> CreateProject(Call& call) {
  call.args.update(
      TRY(call.One("INSERT INTO projects VALUES (NULL, :name, coalesce(:description, '')) RETURNING id")));
  return ShowProject(call);
}

Result<JsonValue> ChangeProject(Call& call) {
  ARROW_RETURN_NOT_OK(call.Run(
      "UPDATE projects SET name = :name, description = coalesce(:description, description) WHERE id = :id"));
  return ShowProject(call);
}

Result<JsonValue> DeleteProject(Call& call) {
  if (TRY(call.Any(
          "SELECT 1 FROM feeds WHERE project_id = :id UNION SELECT 1 FROM jobs WHERE project_id = :id")))
    return Failure(Http::kConflict, "The project still has feeds or jobs.");
  call.subject = TRY(call.One("DELETE FROM projects WHERE id = :id RETURNING name"))["name"];
  return JsonValue::object();
}

Result<JsonValue> ListMembers(Call& call) {
  return PageWithRoles(call, {"m.user_id, x.name, x.email, m.role",
                              "users x JOIN members m ON m.user_id = x.id", "m.project_id = :id"});
}

Result<JsonValue> SetMember(Call& call) {
  call.subject = Formatted("{} as {} of {}", call.Text("email"), call.Text("role"), call.subject);
  call.args["role"] = std::ranges::find(kRoleNames, call.Text("role")) - kRoleNames.begin();
  const JsonValue set = TRY(call.db.Rows(
      "INSERT OR REPLACE INTO members SELECT id, :id, :role FROM users WHERE email = :email RETURNING role",
      call.args));
  if (set.empty())
    return Mistake("No user has the address {}. An administrator can invite one.",
                   Quoted(call.Text("email")));
  return JsonValue::object();
}

Result<JsonValue> RemoveMember(Call& call) {
  const JsonValue removed = TRY(call.One(R"(
      DELETE FROM members WHERE project_id = :id AND user_id = :user_id
      RETURNING (SELECT email FROM users WHERE id = user_id) AS email)"));
  call.subject = TextMember(removed, "email") + " from " + call.subject;
  return JsonValue::object();
}

}  // namespace

ApiRoutes ProjectRoutes() {
  constexpr Need kMember{Over::kProject, Role::kMember};
  constexpr Need kOwner{Over::kProject, Role::kOwner};
  constexpr Shapes kWrite{.takes = "name:name description?:text", .gives = "...Project"};
  // clang-format off
  return {
    {{"GET", "/projects", "List projects"}, {Over::kUser},
     [](Call& call) { return PageWithRoles(call, ProjectsOfCaller()); },
     {.query = "q?:text", .lists = "Project"}},
    {{"POST", "/projects", "Create a project"}, {Over::kAdministrator}, CreateProject, kWrite},
    {{"GET", "/projects/{id}", "Show a project"}, kMember, ShowProject, {.gives = "...Project"}},
    {{"PUT", "/projects/{id}", "Change a project"}, kOwner, ChangeProject, kWrite},
    {{"DELETE", "/projects/{id}", "Delete a project"}, {Over::kAdministrator}, DeleteProject},
    {{"GET", "/projects/{id}/members", "List a project's members"}, kMember, ListMembers,
     {.query = "q?:text", .lists = "Member"}},
    {{"POST", "/projects/{id}/members", "Give a user a role"}, kOwner, SetMember,
     {.takes = "email:name role:(member|manager|contributor|owner)"}},
    {{"DELETE", "/projects/{id}/members/{user_id}", "Remove a member"}, kOwner, RemoveMember},
  };
  // clang-format on
}

}  // namespace flatbed::console
