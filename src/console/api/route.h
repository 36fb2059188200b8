// A route of the API. The router takes from its declaration who may call it and with what, so a handler
// starts with a caller who is allowed and arguments that have the right shape. The OpenAPI document comes
// from it too.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "console/console.h"
#include "console/failure.h"

namespace flatbed::console {

// As the catalogue has them. Each may do what those before it may.
enum class Role : uint8_t { kMember = 1, kManager, kContributor, kOwner };
inline constexpr auto kRoleNames =
    std::to_array<std::string_view>({"", "member", "manager", "contributor", "owner"});

// Who may call, or where the caller needs a role.
enum class Over : uint8_t {
  kAnybody,
  kUser,  // the handler keeps to what is open to the caller
  kAdministrator,
  kAgent,
  kStatedProject,  // the `project_id` of the arguments, or of their `sample`
  // What the path's {id} names:
  kProject,
  kFeed,
  kJob,
  kRun,
  kSchedule,
  kDefinition,
  kStep,
  kConnection,
};

struct Need {
  Over over;
  Role role = Role::kMember;
};

enum class Effect : uint8_t {
  kNone,    // on the catalogue, but for what the handler does by itself
  kChange,  // the handler runs in one transaction with its entry in the audit log
  kLogged,  // as kNone, with an entry after it
};

struct Call {
  int64_t Number(std::string_view key) const { return NumberMember(args, key); }
  std::string Text(std::string_view key) const { return TextMember(args, key); }
  bool is_admin() const { return FlagMember(args, "caller_is_admin"); }
  // With the arguments as the values.
  Result<JsonValue> One(const std::string& sql) const { return db.One(sql, args); }
  Status Run(const std::string& sql) const { return db.Run(sql, args); }
  Result<bool> Any(const std::string& sql) const { return db.Any(sql, args); }

  Console& console;
  Db& db;
  const Request& request;
  Response& response;
  // Those of the path, query and body. The router adds `agent` for an agent, and for a user
  // `caller`, `caller_name`, `caller_email`, `caller_is_admin` and `caller_token`, the id of what was shown.
  JsonValue args;
  std::string subject;  // for the audit log
};

struct Action {
  std::string FullPath() const { return std::string(prefix) + path; }

  std::string_view method;
  std::string path;  // each {name} is a number
  std::string summary;
  Effect effect = method == "GET" ? Effect::kNone : Effect::kChange;
  std::string_view prefix = "/api/v1";
};

// Each is as in shape.h, or one of the two below.
struct Shapes {
  std::string_view query;
  std::string_view takes;
  std::string_view gives;
  std::string_view lists;  // in place of `gives`: the named shape of a page's items
};
inline constexpr std::string_view kRawBytes = "bytes";
inline constexpr std::string_view kAnyObject = "object";

struct ApiRoute {
  Action action;
  Need need;
  // The result is the body, unless the route gives raw bytes, which the handler puts in the response.
  std::function<Result<JsonValue>(Call&)> handler;
  Shapes shapes;
};

using ApiRoutes = std::vector<ApiRoute>;

inline Result<JsonValue> Done(const Status& status) {
  ARROW_RETURN_NOT_OK(status);
  return JsonValue::object();
}

}  // namespace flatbed::console
