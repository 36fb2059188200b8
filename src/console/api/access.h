// Who may see and change what (docs/console.md#roles). What a caller has no role over is not found.
#pragma once

#include <cstdint>
#include <string>

#include "console/api/route.h"

namespace flatbed::console {

// Also makes the thing's name the call's subject.
Status CheckAccess(Call& call, Need need);
Status CheckRoleIn(Call& call, int64_t project, Role role);

// SQL conditions for lists, which also keep to the argument `project`.
// On a row `x` that has a `project_id`:
std::string InProjectsOfCaller(const Call& call, Role role = Role::kMember);
// On a row `x` that has an `audience_id`:
std::string OpenToCaller(const Call& call);
// Likewise. It takes a contributor in every project that the row is open to.
inline constexpr const char* kCallerCanEdit = R"((:caller_is_admin OR (x.audience_id <> 1 AND (
    SELECT min(coalesce(m.role, 0)) >= 3 FROM audience_projects p
    LEFT JOIN members m ON m.project_id = p.project_id AND m.user_id = :caller
    WHERE p.audience_id = x.audience_id) IS 1)))";
// The columns `can_edit`, `all_projects` and `projects` of such a row.
std::string SharingColumns();

// That which the arguments `all_projects` and `projects` state, or else `current`, which is 0 for a new
// thing. Only an administrator shares beyond one project.
Result<int64_t> AudienceStated(Call& call, int64_t current);

// Fails unless the argument `revision` is that of the row {id}, and then counts it up.
Status TakeRevision(Call& call, const std::string& table);

}  // namespace flatbed::console
