#include "console/api/access.h"

#include <set>

#include "base/formatted.h"

namespace flatbed::console {
namespace {

constexpr int64_t kAllProjects = 1;

// It gives a `name` and the caller's `role`, which is null for an outsider.
std::string RoleQueryOver(Over over) {
  const auto in_project = [](std::string_view select) {
    return Formatted(R"(
        SELECT x.name, iif(:caller_is_admin, 4, m.role) AS role
        FROM ({}) x LEFT JOIN members m ON m.project_id = x.project_id AND m.user_id = :caller)",
                     select);
  };
  // Until it is published, a document is only for those who can edit it.
  const auto shared = [](std::string_view table, std::string_view is_kind, std::string_view is_shown) {
    return Formatted(R"(
        SELECT name, CASE WHEN {} THEN 3 WHEN {} AND x.audience_id IN (
          SELECT audience_id FROM members JOIN audience_projects USING (project_id)
          WHERE user_id = :caller) THEN 1
        END AS role FROM {} x WHERE id = :id AND {})",
                     kCallerCanEdit, is_shown, table, is_kind);
  };
  switch (over) {
    case Over::kFeed:
      return in_project("SELECT name, project_id FROM feeds WHERE id = :id");
    case Over::kJob:
      return in_project("SELECT name, project_id FROM jobs WHERE id = :id");
    case Over::kRun:
      return in_project("SELECT 'run ' || id AS name, project_id FROM runs WHERE id = :id");
    case Over::kSchedule:
      return in_project(R"(
          SELECT coalesce(f.name, j.name) AS name, s.project_id FROM schedules s
          LEFT JOIN feeds f ON f.id = s.feed_id LEFT JOIN jobs j ON j.id = s.job_id WHERE s.id = :id)");
    case Over::kDefinition:
      return shared("documents", "definition_id IS NULL", "version NOT NULL");
    case Over::kStep:
      return shared("documents", "definition_id NOT NULL", "version NOT NULL");
    case Over::kConnection:
      return shared("connections", "1", "1");
    default:
      return in_project("SELECT name, id AS project_id FROM projects WHERE id = :id");
  }
}

// The thing's name.
Result<std::string> CheckRoleOver(const Call& call, Need need, int64_t id) {
  const JsonValue thing =
      TRY(call.db.One(RoleQueryOver(need.over),
                      {{"id", id}, {"caller", call.Number("caller")}, {"caller_is_admin", call.is_admin()}}));
  const int64_t role = NumberMember(thing, "role");
  if (role == 0) return NotFound();
  if (role >= std::to_underlying(need.role)) return TextMember(thing, "name");
  return Failure(
      Http::kForbidden,
      Formatted("This takes the role {}{}.", kRoleNames[std::to_underlying(need.role)],
                need.over >= Over::kDefinition ? " in its projects, or an administrator if it is open to all"
                                               : ""));
}

}  // namespace

std::string SharingColumns() {
  return Formatted(R"(
      {} AS "can_edit:bool", x.audience_id = 1 AS "all_projects:bool",
      (SELECT json_group_array(project_id) FROM audience_projects
       WHERE audience_id = nullif(x.audience_id, 1)) AS "projects:json")",
                   kCallerCanEdit);
}

Status CheckRoleIn(Call& call, int64_t project, Role role) {
  return CheckRoleOver(call, {Over::kProject, role}, project).status();
}

Status CheckAccess(Call& call, Need need) {
  if (need.over == Over::kAdministrator && !call.is_admin())
    return Failure(Http::kForbidden, "This takes an administrator.");
  if (need.over == Over::kStatedProject) {
    const JsonValue& holder = call.args.contains("project_id") ? call.args : MemberOf(call.args, "sample");
    return CheckRoleIn(call, NumberMember(holder, "project_id"), need.role);
  }
  if (need.over >= Over::kProject) call.subject = TRY(CheckRoleOver(call, need, call.Number("id")));
  return Status::OK();
}

std::string InProjectsOfCaller(const Call& call, Role role) {
  const bool is_of_one = call.args.contains("project");
  if (call.is_admin()) return is_of_one ? "x.project_id = :project" : "1";
  const std::string own = Formatted("SELECT project_id FROM members WHERE user_id = :caller AND role >= {}",
                                    static_cast<int>(role));
  return is_of_one ? Formatted("x.project_id = ({} AND project_id = :project)", own)
                   : Formatted("x.project_id IN ({})", own);
}

std::string OpenToCaller(const Call& call) {
  if (call.is_admin() && !call.args.contains("project")) return "1";
  return Formatted("x.audience_id IN (SELECT audience_id FROM audience_projects x WHERE {})",
                   InProjectsOfCaller(call));
}

Result<int64_t> AudienceStated(Call& call, int64_t current) {
  const bool is_all = FlagMember(call.args, "all_projects");
  if (current != 0 && !is_all && !call.args.contains("projects")) return current;
  const auto projects = call.args.value("projects", std::set<int64_t>());
  if (!is_all && projects.empty()) return Mistake("Choose a project, or all projects.");
  const JsonValue values = {{"key", is_all ? JsonValue("all") : JsonValue(projects)}, {"current", current}};
  const int64_t known =
      NumberMember(TRY(call.db.Row("SELECT id FROM audiences WHERE key = :key", values)), "id");
  if (known == current && current != 0) return current;
  if (!call.is_admin() && (is_all || projects.size() > 1 || current != 0))
    return Failure(Http::kForbidden, "Only an administrator shares across projects.");
  if (is_all) return kAllProjects;
  for (const int64_t project : projects) ARROW_RETURN_NOT_OK(CheckRoleIn(call, project, Role::kContributor));
  if (known != 0) return known;
  const JsonValue added =
      TRY(call.db.One("INSERT INTO audiences (key) VALUES (:key) RETURNING id, key", values));
  ARROW_RETURN_NOT_OK(
      call.db.Run("INSERT INTO audience_projects SELECT :id, value FROM json_each(:key)", added));
  return added["id"].get<int64_t>();
}

Status TakeRevision(Call& call, const std::string& table) {
  const JsonValue taken = TRY(call.db.Rows(
      "UPDATE " + table + " SET revision = revision + 1 WHERE id = :id AND revision = :revision RETURNING id",
      call.args));
  return taken.empty() ? Failure(Http::kConflict, "Someone else has changed it since you opened it.")
                       : Status::OK();
}

}  // namespace flatbed::console
