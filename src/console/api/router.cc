#include "console/api/router.h"

#include <charconv>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "console/api/access.h"
#include "console/api/caller.h"
#include "console/api/routes.h"
#include "console/api/shape.h"
#include "console/api/turns.h"
#include "console/http/web_app.h"

namespace flatbed::console {
namespace {

constexpr int64_t kLargestJson = 16 * kMiB;
constexpr int64_t kLargestJsonOfStranger = 16 * 1024;

// The text itself if it is no whole number.
JsonValue NumberIn(const std::string& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && *end == '\0' ? JsonValue(number) : JsonValue(text);
}

const TabledRoute* RouteFor(const Request& request, JsonValue& args) {
  const std::vector<std::string> steps = StepsOfPath(request.path);
  const auto fits = [](const std::string& step, const std::string& pattern) {
    return pattern.starts_with('{') ? NumberIn(step).is_number() : step == pattern;
  };
  for (const TabledRoute& route : RouteTable()) {
    if (route.action.method != request.method || !std::ranges::equal(steps, route.steps, fits)) continue;
    for (const auto& [step, pattern] : std::views::zip(steps, route.steps)) {
      if (pattern.starts_with('{')) args[pattern.substr(1, pattern.size() - 2)] = NumberIn(step);
    }
    return &route;
  }
  return nullptr;
}

Status TakeArguments(Call& call, const TabledRoute& route, const std::string& body) {
  JsonValue query = JsonValue::object();
  for (const auto& [key, text] : call.request.query) {
    const std::string type = TextMember(MemberOf(route.query_schema["properties"], key), "type");
    const bool is_flag = type == "boolean" && (text == "true" || text == "false");
    query[key] = is_flag ? JsonValue(text == "true") : type == "integer" ? NumberIn(text) : JsonValue(text);
  }
  ARROW_RETURN_NOT_OK(CheckShape(query, route.query_schema, ""));
  call.args.update(query);
  if (route.body_schema.is_null()) return Status::OK();
  // A form of another site cannot state this type.
  if (!body.empty() && !call.request.Header("content-type").starts_with("application/json"))
    return Failure(Http::kMalformed, "The Content-Type must be application/json.");
  const Result<JsonValue> members = ParseJsonObject(body.empty() ? "{}" : body);
  if (!members.ok()) return Failure(Http::kMalformed, members.status().message());
  ARROW_RETURN_NOT_OK(CheckShape(*members, route.body_schema, ""));
  call.args.update(*members);
  return Status::OK();
}

Status Perform(Call& call, const TabledRoute& route, const std::string& body) {
  // One who may not call learns nothing from the checks of arguments.
  const bool needs_arguments = route.need.over == Over::kStatedProject;
  if (!needs_arguments) ARROW_RETURN_NOT_OK(CheckAccess(call, route.need));
  ARROW_RETURN_NOT_OK(TakeArguments(call, route, body));
  if (needs_arguments) ARROW_RETURN_NOT_OK(CheckAccess(call, route.need));
  if (call.subject.empty()) call.subject = call.Text(call.args.contains("email") ? "email" : "name");
  const JsonValue result = TRY(route.handler(call));
  if (route.shapes.gives != kRawBytes) call.response.body = JsonLine(result);
  return route.action.effect == Effect::kNone ? Status::OK() : Audit(call, route.action.summary);
}

Status Dispatch(Console& console, Request& request, Response& response) {
  // A probe knows the server by its address alone.
  if (request.path != "/healthz") ARROW_RETURN_NOT_OK(console.site.Admit(request));
  JsonValue args = JsonValue::object();
  const TabledRoute* const route = RouteFor(request, args);
  if (route == nullptr && request.method == "GET" && !request.path.starts_with("/api/")) {
    response = WebAppAt(request);
    return Status::OK();
  }
  const std::shared_ptr<Db> db = TRY(console.catalogue.Borrow());
  Call call{console, *db, request, response, std::move(args)};
  ARROW_RETURN_NOT_OK(Identify(call, route != nullptr ? route->need.over : Over::kUser));
  if (route == nullptr) return Failure(Http::kNotFound, "There is no such route.");

  std::string body;
  if (!route->body_schema.is_null()) {
    ARROW_RETURN_NOT_OK(
        request.ReadBody(route->need.over == Over::kAnybody ? kLargestJsonOfStranger : kLargestJson,
                         [&](std::string_view piece) {
                           body += piece;
                           return Status::OK();
                         }));
  }
  const auto perform = [&] { return Perform(call, *route, body); };
  if (request.method == "GET" && route->shapes.gives != kRawBytes) {
    static Turns of_readers;
    const auto turn = of_readers.Await();
    return perform();
  }
  Status status = route->action.effect == Effect::kChange ? db->Transact(perform) : perform();
  if (route->action.effect != Effect::kNone) console.dispatcher.Wake();
  return status;
}

}  // namespace

Response Answer(Console& console, Request& request) {
  Response response;
  Status status;
  try {
    status = Dispatch(console, request, response);
  } catch (const JsonValue::exception& error) {
    status = Status::UnknownError(error.what());
  }
  if (!status.ok() && HttpStatusOf(status) == 500) {
    console.note(Printable(Formatted("{} {}: {}", request.method, request.path, status.message())));
    status = Status::IOError("The console has failed. Its log says why.");
  }
  if (!status.ok()) response = Response::OfFailure(status);
  console.site.Protect(response);
  return response;
}

Status Audit(const Call& call, std::string_view action) {
  return call.db.Run("INSERT INTO audit VALUES (NULL, :now, :user, :address, :action, :subject)",
                     {{"user", call.Text("caller_email")},
                      {"address", call.request.address},
                      {"action", action},
                      {"subject", call.subject}});
}

}  // namespace flatbed::console
