#include "cli/commands.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "cli/diagnostics.h"
#include "cli/file_list.h"
#include "cli/preview_table.h"
#include "cli/progress.h"
#include "definition/load.h"
#include "definition/secrets.h"
#include "engine/described_by.h"
#include "engine/infer.h"
#include "engine/job.h"
#include "engine/many_tables.h"
#include "engine/rejects_file.h"
#include "engine/reports/report_file.h"
#include "stores/endpoint.h"
#include "stores/store.h"

namespace flatbed {

void Tell(const std::string& text) { std::fputs(text.c_str(), stderr); }

Status Print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return Status::OK();
  return SystemFailure("write to", "standard output");
}

ExitStatus Conclude(const Status& status) {
  if (status.ok()) return kDone;
  Tell(Formatted("flatbed: {}\n", PrintableLines(status.message())));
  return IsMistake(status) ? kWrongCommand : RefusalOf(status) != nullptr ? kRefused : kEnvironmentFailed;
}

ExitStatus ExitStatusOf(Verdict verdict) {
  constexpr std::array kStatuses = {kDone, kDoneWithRejects, kRefused, kEnvironmentFailed, kWrongCommand};
  return kStatuses[std::to_underlying(verdict)];
}

namespace {

Result<Definition> MakeDefinition(const std::string& path, std::string_view flag,
                                  const std::vector<std::string>& settings) {
  Definition definition;
  if (!path.empty()) {
    ARROW_ASSIGN_OR_RAISE(definition, DescribedBy(path, flag == "--out" ? Role::kTarget : Role::kSource));
  }
  for (const std::string& setting : settings) ARROW_RETURN_NOT_OK(ApplySetting(flag, setting, definition));
  return definition;
}

// NAME=EXPR, where a name with an equals sign stands in double quotes.
Result<Transformations::Column> ColumnOf(std::string_view text) {
  const size_t quote = text.starts_with('"') ? text.find("\"=", 1) : text.npos;
  const size_t equals = quote != text.npos ? quote + 1 : text.find('=');
  const std::string_view name = quote != text.npos ? text.substr(1, quote - 1) : Trim(text.substr(0, equals));
  if (equals == text.npos || name.empty() || !IsUtf8(name))
    return Mistake("--column: expected NAME=EXPR, not {}", Quoted(text));
  return Transformations::Column{std::string(name), std::string(text.substr(equals + 1))};
}

// Sources can differ in encoding and header, so each has rejects of its own: bad.csv, bad-2.csv and so on.
std::string RejectsOf(const Request& request, size_t source) {
  const auto location = Locate(request.rejects);
  if (source == 0 || !location.ok() || !location->store->PublishesAtomically(location->path))
    return request.rejects;
  std::string path = request.rejects;
  const size_t name = path.find_last_of('/') + 1;
  return path.insert(std::min(path.find('.', name + 1), path.size()), Formatted("-{}", source + 1));
}

// The file at a location, which for SQLite holds the database. A server has none.
std::string FileAt(const std::string& location, const std::optional<Connection>& database) {
  constexpr std::string_view kScheme = "sqlite://";
  if (database) return database->path;
  if (location.starts_with(kScheme)) return location.substr(kScheme.size());
  const Result<Location> file = Locate(location);
  return file.ok() ? file->path : "";
}

Status CheckIsNoneOf(const std::string& output, const std::vector<std::string>& taken) {
  if (output.empty()) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const Location location, Locate(output));
  for (const std::string& other : taken) {
    if (!other.empty() && location.store->IsSameFile(other, location.path))
      return Mistake("writing {} would destroy {}, which is the same file", Printable(output),
                     Printable(other));
  }
  return Status::OK();
}

// No output may land on an input or on another output, except that tables can share a file.
Status CheckOutputsAreDistinct(const Request& request, const std::vector<Job>& jobs) {
  std::vector<std::string> outputs = {request.report};
  for (const Job& job : jobs) {
    if (job.rejects.empty() || (&job != jobs.data() && job.rejects == request.rejects)) break;
    outputs.push_back(job.rejects);
    if (const std::string reasons = RejectsFile::ReasonsPathOf(job.rejects); reasons != job.rejects)
      outputs.push_back(reasons);
  }
  if (std::ranges::count(outputs, "-") + (request.target == "-" ? 1 : 0) > 1)
    return Mistake("only one of the target, --rejects and --report can be -");

  std::vector<std::string> taken = {request.source_definition, request.target_definition};
  for (const std::string& source : request.sources) taken.push_back(FileAt(source, std::nullopt));
  for (const Job& job : jobs) {
    const std::string source = FileAt(job.source, job.source_database);
    const std::string target = FileAt(job.target.value_or(""), job.target_database);
    ARROW_RETURN_NOT_OK(CheckIsNoneOf(target, {request.source_definition, request.target_definition,
                                               job.source_database && job.target_database ? "" : source}));
    taken.insert(taken.end(), {source, target == "-" ? "" : target});
  }
  for (const std::string& output : outputs) {
    ARROW_RETURN_NOT_OK(CheckIsNoneOf(output, taken));
    if (output != "-") taken.push_back(output);
  }
  return Status::OK();
}

Status DefineJob(const Request& request, const std::string& source, Job& job) {
  ARROW_ASSIGN_OR_RAISE(job.source_definition,
                        MakeDefinition(request.source_definition, "--in", request.source_settings));
  ARROW_ASSIGN_OR_RAISE(job.target_definition,
                        MakeDefinition(request.target_definition, "--out", request.target_settings));
  job.transformations.filters = request.filters;
  for (const std::string& column : request.columns) {
    ARROW_ASSIGN_OR_RAISE(job.transformations.columns.emplace_back(), ColumnOf(column));
  }
  ARROW_RETURN_NOT_OK(LocateSource(source, "", job));
  if (request.target) ARROW_RETURN_NOT_OK(LocateTarget(*request.target, "", job));
  job.overwrite = request.overwrite;
  job.mode = request.mode;
  job.primary_key = request.keys;
  job.report = request.report;
  job.threads = request.threads;
  return Status::OK();
}

// One for each source, or for each of its tables. After a failure, the last is the one at fault. `model` is
// left as the last source's.
Status DefineJobs(const Request& request, std::vector<Job>& jobs, Job& model) {
  for (const std::string& source : request.sources) {
    model = {.source = WithoutSecrets(source), .target = request.target};
    const Status status = DefineJob(request, source, model);
    std::vector<TableJob> tables;
    const bool has_tables = status.ok() && !model.source_definition.tables.empty();
    const Status expanded = has_tables ? JobsOfTables(model, TablePlace::kFile).Value(&tables) : status;
    if (tables.empty()) tables.push_back({.job = model});
    for (TableJob& table : tables) {
      table.job.rejects = RejectsOf(request, jobs.size());
      jobs.push_back(std::move(table.job));
    }
    ARROW_RETURN_NOT_OK(expanded);
  }
  return Status::OK();
}

FileReport RunWithProgress(Job job) {
  const auto start = std::chrono::steady_clock::now();
  Progress progress;
  const bool shares_the_screen = job.target == "-" && isatty(STDOUT_FILENO) != 0;
  if (!shares_the_screen) job.on_progress = std::bind_front(&Progress::Show, &progress);
  FileReport report = RunJob(job);
  if (std::getenv("FLATBED_TIMINGS") != nullptr) {
    Tell(Formatted("timings: {{\"wall\": {:.4f}, \"busy\": {:.4f}, \"serial\": {:.4f}}}\n",
                   std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                   report.timings.busy, report.timings.serial));
  }
  return report;
}

}  // namespace

ExitStatus Execute(Request request) {
  for (std::string* file : {&request.rejects, &request.report}) {
    if (const Status status = FindFile(*file, "").Value(file); !status.ok()) return Conclude(status);
  }
  std::vector<Job> jobs;
  Job model;
  const Status defined = DefineJobs(request, jobs, model);
  ReportFile report_file;
  Status set_up = CheckOutputsAreDistinct(request, jobs);
  if (set_up.ok()) set_up = report_file.Stage(request.report, request.overwrite);
  set_up &= defined;
  if (!set_up.ok()) jobs = {defined.ok() ? jobs.front() : jobs.back()};

  std::vector<FileReport> reports(jobs.size());
  ForEachTable(model, jobs.size(), [&](size_t index) {
    Job& job = jobs[index];
    job.wants_profile = report_file.wants_profile();
    FileReport& report = reports[index] = set_up.ok() ? RunWithProgress(job) : FileReport{.file = job.source};
    report.Conclude(set_up);
    Tell(Describe(report, job.target, Terminal::Of(STDERR_FILENO)));
  });
  const Verdict verdict = std::ranges::max(reports | std::views::transform(&FileReport::verdict));
  if (const Status status = report_file.Commit(reports); !status.ok()) {
    Tell(Formatted("flatbed: {}\n", Printable(status.message())));
    return kEnvironmentFailed;
  }
  return ExitStatusOf(verdict);
}

ExitStatus Infer(const Request& request) {
  Job job{.source = WithoutSecrets(request.sources[0])};
  Inferred inferred{.report = {.file = job.source}};
  inferred.report.Conclude(DefineJob(request, request.sources[0], job));
  if (inferred.report.verdict == Verdict::kOk) {
    Progress progress;
    job.on_progress = std::bind_front(&Progress::Show, &progress);
    inferred = InferDefinition(job, request.source_settings);
  }
  FileReport& report = inferred.report;
  report.Conclude(Print(inferred.yaml));
  if (report.verdict != Verdict::kOk || !report.causes.empty())
    Tell(Describe(report, std::nullopt, Terminal::Of(STDERR_FILENO)));
  return ExitStatusOf(report.verdict);
}

ExitStatus ShowFiles(const Request& request) {
  Job job;
  const Status status = DefineJob(request, request.sources[0].empty() ? "." : request.sources[0], job);
  return Conclude(status.ok() ? PrintFiles(job) : status);
}

ExitStatus ShowPreview(const Request& request) {
  Job job{.source = WithoutSecrets(request.sources[0])};
  Preview preview{.report = {.file = job.source}};
  FileReport& report = preview.report;
  report.Conclude(DefineJob(request, request.sources[0], job));
  if (report.verdict == Verdict::kOk) preview = PreviewSource(job, request.rows);
  if (report.verdict == Verdict::kOk)
    report.Conclude(Print(DrawPreview(preview, Terminal::Of(STDOUT_FILENO))));
  const Terminal terminal = Terminal::Of(STDERR_FILENO);
  Tell(report.verdict == Verdict::kOk ? DescribeNotes(report, terminal)
                                      : Describe(report, std::nullopt, terminal));
  return ExitStatusOf(report.verdict);
}

}  // namespace flatbed
