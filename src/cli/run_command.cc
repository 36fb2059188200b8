#include "cli/run_command.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/diagnostics.h"
#include "cli/process.h"
#include "engine/reports/report_file.h"
#include "feed/follow/follow.h"
#include "stores/endpoint.h"

namespace flatbed {
namespace {

void TellInput(const FileReport& input) {
  std::string target = input.target.empty() ? "the target" : input.target;
  if (input.members.empty()) target += " from " + input.file;
  Tell(Describe(input, target, Terminal::Of(STDERR_FILENO)));
}

void TellNote(std::string_view note) { Tell(PrintableLines(note) + "\n"); }

// --overwrite is about the feed's target, so only an earlier report makes way.
Status StageReport(const std::string& stated, ReportFile& file) {
  const std::string path = TRY(FindFile(stated, ""));
  Status status = file.Stage(path, /*overwrite=*/false);
  if (const auto location = Locate(path);
      IsMistake(status) && location.ok() && location->store->Has(location->path).ValueOr(false))
    return Mistake("--report: {} exists and is no report; name another file", Printable(path));
  return status;
}

ExitStatus ConcludeRun(const RunReport& run, ReportFile& file) {
  const Status status = file.Commit(run.inputs);
  if (status.ok()) return ExitStatusOf(run.verdict());
  TellNote("flatbed: " + status.message());
  return kEnvironmentFailed;
}

// For what stops a feed before it runs.
ExitStatus GiveUp(const Status& status, const RunRequest& request, ReportFile& file) {
  RunReport run{.inputs = {{.file = request.feed}}};
  run.inputs[0].Conclude(status);
  TellInput(run.inputs[0]);
  return ConcludeRun(run, file);
}

// The report is of the first run, and then of the last that had anything to tell.
ExitStatus KeepFollowing(AlertedFeed& feed, RunOptions options, const RunRequest& request,
                         ReportFile& first_file) {
  options.stop = StopGentlyOnSignal();
  const std::stop_callback on_stop(
      options.stop, [] { TellNote("Stopping; a second signal abandons any load in progress"); });
  bool is_first = true;
  const Result<Verdict> end = Follow(feed, options, [&](const RunReport& run) {
    if (std::exchange(is_first, false)) {
      ConcludeRun(run, first_file);
    } else if (!run.inputs.empty()) {
      ReportFile file;
      Status written = StageReport(request.report, file);
      if (written.ok()) written = file.Commit(run.inputs);
      if (!written.ok()) TellNote("warning: " + written.message());
    }
  });
  return end.ok() ? ExitStatusOf(*end) : GiveUp(end.status(), request, first_file);
}

}  // namespace

ExitStatus ExecuteRun(const RunRequest& request) {
  ReportFile file;
  if (const Status status = StageReport(request.report, file); !status.ok())
    return GiveUp(status, request, file);
  auto feed = LoadFeed(request.feed).Map(AlertedFeed::Of);
  if (!feed.ok()) return GiveUp(feed.status(), request, file);

  RunOptions options = request.options;
  options.report = request.report;
  options.on_input = TellInput;
  options.on_note = TellNote;
  if (request.follows) return KeepFollowing(*feed, options, request, file);
  const RunReport run = feed->Run(options);
  if (run.inputs.empty()) TellNote(feed->feed().name + ": nothing to load");
  return ConcludeRun(run, file);
}

}  // namespace flatbed
