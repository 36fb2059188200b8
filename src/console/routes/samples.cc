// Looking at files before a feed reads them: uploads, the browser, inference and previews.
#include "console/api/errands.h"
#include "console/api/routes.h"

namespace flatbed::console {
namespace {

Result<JsonValue> AskAboutSample(const Call& call, JsonValue task) {
  const JsonValue& sample = MemberOf(call.args, "sample");
  int64_t agent = sample.value("agent_id", kBuiltInAgent);
  if (sample.contains("upload_id")) {
    agent = kBuiltInAgent;
    task["upload"] = TRY(call.db.One(
        "SELECT id, name FROM uploads WHERE id = :upload_id AND project_id = :project_id AND size NOT NULL",
        sample));
  } else if (task["location"] = TextMember(sample, "location"); TextMember(task, "location").empty()) {
    return Mistake("A sample needs an upload_id or a location.");
  }
  return AskAgent(call, agent, sample["project_id"], std::move(task));
}

Result<JsonValue> UploadSample(Call& call) {
  return call.console.uploads.Receive(call.db, call.args, call.request);
}

Result<JsonValue> InferSample(Call& call) {
  return AskAboutSample(call, {{"kind", "infer"}, {"settings", MemberOf(call.args, "settings")}});
}

Result<JsonValue> ShowPreview(Call& call) {
  const int64_t rows = call.args.value("rows", int64_t{50});
  if (rows < 0 || rows > 1000) return Mistake("A preview has at most 1,000 rows.");
  JsonValue steps = MemberOf(call.args, "steps");
  for (JsonValue& step : steps) step["name"] = step["kind"];
  return AskAboutSample(call, {{"kind", "preview"},
                               {"definition", {{"name", "definition"}, {"yaml", call.Text("yaml")}}},
                               {"steps", std::move(steps)},
                               {"rows", rows}});
}

Result<JsonValue> ShowLines(Call& call) {
  return AskAboutSample(call, {{"kind", "lines"}, {"encoding", call.Text("encoding")}});
}

Result<JsonValue> BrowseStore(Call& call) {
  return AskAgent(call, call.Number("agent_id"), call.Number("project_id"),
                  {{"kind", "browse"}, {"location", call.Text("location")}});
}

}  // namespace

ApiRoutes SampleRoutes() {
  using enum Effect;
  constexpr Need kContributor{Over::kStatedProject, Role::kContributor};
  // clang-format off
  return {
    {{"POST", "/uploads", "Upload a sample", kLogged}, kContributor, UploadSample,
     {.query = "project_id:integer name:name", .takes = kRawBytes,
      .gives = "id:integer name:name size:integer"}},
    {{"POST", "/infer", "Work out the definition of a sample or schema file", kNone}, kContributor,
     InferSample,
     {.takes = "sample:Sample settings?:[text]", .gives = "yaml:document notes:[document]"}},
    {{"POST", "/preview", "Show a sample's first rows under a definition and steps", kNone}, kContributor,
     ShowPreview,
     {.takes = "sample:Sample yaml:document steps?:[StepText] rows?:integer", .gives = "...Preview"}},
    {{"POST", "/lines", "Show a sample's first lines", kNone}, kContributor, ShowLines,
     {.takes = "sample:Sample encoding?:text", .gives = "lines:[document]"}},
    {{"POST", "/browse", "List a folder, or the tables of a database", kNone}, kContributor, BrowseStore,
     {.takes = "project_id:integer agent_id:integer location:text",
      .gives = "entries:[Entry] truncated:boolean"}},
  };
  // clang-format on
}

}  // namespace flatbed::console
