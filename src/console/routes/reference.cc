// What the console says about itself: the keys from which forms are made, and the OpenAPI document.
#include "base/formatted.h"
#include "base/text.h"
#include "console/api/routes.h"
#include "console/api/shape.h"
#include "definition/options.h"
#include "definition/secrets.h"

namespace flatbed::console {
namespace {

template <typename Owner>
JsonValue OptionsAsJson(std::span<const Option<Owner>> options) {
  constexpr auto kTakes = std::to_array<std::string_view>(
      {"text", "flag", "number", "number_or_text", "choice", "type", "text_list"});
  JsonValue list = JsonValue::array();
  for (const Option<Owner>& option : options) {
    const size_t takes = std::to_underlying(option.value.takes);
    list.push_back({{"key", option.key},
                    {"topic", option.topic->title},
                    {"formats", option.topic->formats},
                    {"takes", takes < kTakes.size() ? kTakes[takes] : "nested"},
                    {"choices", option.value.choices},
                    {"left_out", option.when_left_out},
                    // The rest is about ${NAME}, which the console does not read.
                    {"meaning", option.meaning.substr(0, option.meaning.find("Best written as"))},
                    {"secret", IsSecretKey(option.key)}});
  }
  return list;
}

Result<JsonValue> ShowOptions(Call& /*call*/) {
  return JsonValue{{"definition", OptionsAsJson(DefinitionOptions())},
                   {"field", OptionsAsJson(FieldOptions())},
                   {"rule", OptionsAsJson(RuleOptions())},
                   {"record", OptionsAsJson(RecordOptions())},
                   {"connection", OptionsAsJson(ConnectionOptions())},
                   {"feed", OptionsAsJson(FeedOptions())},
                   {"replication", OptionsAsJson(ReplicationOptions())},
                   {"alerts", OptionsAsJson(AlertOptions())},
                   {"expectation", OptionsAsJson(ExpectationOptions())}};
}

JsonValue ContentOfShape(std::string_view members) {
  if (members == kRawBytes) return {{"application/octet-stream", JsonValue::object()}};
  return {{"application/json",
           {{"schema", members == kAnyObject ? JsonValue{{"type", "object"}} : SchemaOfShape(members)}}}};
}

JsonValue OperationOf(const TabledRoute& route) {
  JsonValue parameters = JsonValue::array();
  for (const std::string& step : route.steps) {
    if (!step.starts_with('{')) continue;
    parameters.push_back({{"name", step.substr(1, step.size() - 2)},
                          {"in", "path"},
                          {"required", true},
                          {"schema", {{"type", "integer"}}}});
  }
  for (const auto& [name, schema] : route.query_schema["properties"].items()) {
    const bool is_required = std::ranges::contains(TextsMember(route.query_schema, "required"), name);
    parameters.push_back({{"name", name}, {"in", "query"}, {"required", is_required}, {"schema", schema}});
  }
  constexpr auto kCallers = std::to_array<std::string_view>({"anybody", "user", "administrator", "agent"});
  const size_t over = std::to_underlying(route.need.over);
  const Shapes& shapes = route.shapes;
  const std::string gives =
      shapes.lists.empty() ? std::string(shapes.gives) : Formatted("items:[{}] next:text|null", shapes.lists);
  JsonValue operation = {
      {"summary", route.action.summary},
      {"tags", {StepsOfPath(route.action.path)[1]}},
      {"x-least-role",
       over < kCallers.size() ? kCallers[over] : kRoleNames[std::to_underlying(route.need.role)]},
      {"parameters", std::move(parameters)},
      {"responses",
       {{"200", {{"description", "Done"}, {"content", ContentOfShape(gives)}}},
        {"default", {{"description", "Why not"}, {"content", ContentOfShape("...Failure")}}}}}};
  if (!shapes.takes.empty())
    operation["requestBody"] = {{"required", true}, {"content", ContentOfShape(shapes.takes)}};
  if (route.need.over == Over::kAnybody) operation["security"] = JsonValue::array();
  return operation;
}

Result<JsonValue> ShowOpenApi(Call& call) {
  JsonValue document = {{"openapi", "3.1.0"}, {"info", {{"title", "Flatbed"}, {"version", FLATBED_VERSION}}}};
  document["servers"][0]["url"] = call.console.site.url();
  document["security"][0]["token"] = JsonValue::array();
  document["components"]["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  for (const auto& [name, members] : NamedShapes())
    document["components"]["schemas"][name] = SchemaOfShape(members);
  for (const TabledRoute& route : RouteTable())
    document["paths"][route.action.FullPath()][AsciiLower(route.action.method)] = OperationOf(route);
  return document;
}

}  // namespace

ApiRoutes ReferenceRoutes() {
  // clang-format off
  return {
    {{"GET", "/options", "List the keys of definitions, feeds and connections"}, {Over::kUser}, ShowOptions,
     {.gives = "definition:[Option] field:[Option] rule:[Option] record:[Option] connection:[Option] "
               "feed:[Option] replication:[Option] alerts:[Option] expectation:[Option]"}},
    {{"GET", "/openapi.json", "Describe the API"}, {Over::kUser}, ShowOpenApi, {.gives = kAnyObject}},
  };
  // clang-format on
}

}  // namespace flatbed::console
