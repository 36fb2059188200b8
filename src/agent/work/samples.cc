// What the editor of a definition asks about a sample.
#include "agent/assembly.h"
#include "agent/work/assignment.h"
#include "agent/work/report_json.h"
#include "base/limits.h"
#include "base/text.h"
#include "definition/load.h"
#include "engine/error_json.h"
#include "engine/infer.h"
#include "formats/text/text_input.h"
#include "values/encoding.h"

namespace flatbed::agent {
namespace {

Status LocateSample(const Assignment& assignment, Job& job) {
  job.threads = assignment.threads;
  const std::string upload = TextMember(assignment.task, "file");
  return LocateSource(upload.empty() ? TextMember(assignment.task, "location") : upload, assignment.folder,
                      job);
}

// The folder of an upload means nothing to its user.
std::string WithoutScratch(const Assignment& assignment, std::string text) {
  const std::string folder = assignment.folder + '/';
  for (size_t at = text.find(folder); at != text.npos; at = text.find(folder, at))
    text.erase(at, folder.size());
  return text;
}

}  // namespace

Result<JsonValue> InferFromSample(const Assignment& assignment) {
  const std::vector<std::string> settings = TextsMember(assignment.task, "settings");
  Job job;
  for (const std::string& setting : settings)
    ARROW_RETURN_NOT_OK(ApplySetting("--in", setting, job.source_definition));
  ARROW_RETURN_NOT_OK(LocateSample(assignment, job));
  const Inferred inferred = InferDefinition(job, settings);
  if (inferred.yaml.empty()) return MistakeWithMessage(WithoutScratch(assignment, WhyNot(inferred.report)));
  return JsonValue{{"yaml", WithoutScratch(assignment, inferred.yaml)},
                   {"notes", NotesAsJson(inferred.report)}};
}

Result<JsonValue> PreviewSample(const Assignment& assignment) {
  const JsonValue& task = assignment.task;
  Preview preview;
  Result<Job> job = AssemblePreview(MemberOf(task, "definition"), MemberOf(task, "steps"));
  preview.report.Conclude(job.ok() ? LocateSample(assignment, *job) : job.status());
  if (preview.report.verdict == Verdict::kOk) preview = PreviewSource(*job, NumberMember(task, "rows"));
  preview.report.reason = WithoutScratch(assignment, preview.report.reason);
  return PreviewAsJson(preview);
}

Result<JsonValue> ReadLinesOfSample(const Assignment& assignment) {
  constexpr size_t kLines = 30;
  constexpr size_t kLongestLine = 8192;
  Job job{.source_definition = {.encoding = TextMember(assignment.task, "encoding")}};
  ARROW_RETURN_NOT_OK(LocateSample(assignment, job));
  if (job.source_database) return Mistake("a table has no lines");
  const auto [store, path] = TRY(Locate(job.source));
  const TextInput input = TRY(TextInput::Open(TRY(store->Open(path)), path, job.source_definition));
  TextWindow window(input);
  ARROW_RETURN_NOT_OK(window.Load(input.start, kLines * kLongestLine));
  JsonValue lines = JsonValue::array();
  for (std::string_view rest = window.text(); !rest.empty() && lines.size() < kLines;) {
    const LineEnds::Line line = *input.line_ends.FirstLine(rest, /*is_last=*/true);
    // A byte that is no text becomes one U+FFFD on the wire, so the columns stay in line.
    lines.push_back(WithoutMarkers(CutAtCharacter(rest.substr(0, line.end), kLongestLine)));
    rest.remove_prefix(line.next);
  }
  return JsonValue{{"lines", std::move(lines)}};
}

}  // namespace flatbed::agent
