#include "feed/run.h"

#include <algorithm>
#include <future>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/many_tables.h"
#include "feed/claim.h"
#include "feed/content.h"
#include "feed/file_feed.h"
#include "feed/loader.h"
#include "feed/replicate/replicate.h"
#include "feed/state.h"
#include "formats/delta/log.h"

namespace flatbed {
namespace {

constexpr size_t kRunsInJournal = 20;

// The commit's own file tells its version from that of another table at the same path. False if it is loaded.
Result<bool> PinNewVersion(const Account& account, FeedLoader::Load& load) {
  std::optional<int64_t>& version = load.job.source_definition.version;
  ARROW_ASSIGN_OR_RAISE(const Location table, Locate(load.job.source));
  ARROW_ASSIGN_OR_RAISE(const delta::Segment segment, delta::FindSegment(table, version));
  const std::string name = Formatted("_delta_log/{:020}.json", segment.version);
  const std::string path = table.path + "/" + name;
  const Result<Content> commit = ReadContent({table.store, path}, name);
  if (!commit.ok() && !TRY(table.store->Has(path))) return true;
  ARROW_RETURN_NOT_OK(commit);
  version = segment.version;
  load.receipt.file = commit->facts;
  const Entry* const known = account.Find(name);
  return known == nullptr || known->file.xxh128 != commit->facts.xxh128;
}

Status LoadTable(Run& run, Book& book) {
  FeedLoader loader(run, book);
  FeedLoader::Load load = loader.NewLoad();
  // A table is read whole or from its watermark, and either brings back what the target has lost.
  if (!book.account().owed.empty()) book.ForgiveOwed();
  if (book.route().kind == SourceKind::kDeltaTable) {
    ARROW_ASSIGN_OR_RAISE(const bool is_new, PinNewVersion(book.account(), load));
    if (!is_new) return Status::OK();
  }
  FileReport report = loader.Execute(std::move(load));
  const bool is_done = IsDone(report);
  run.Tell(std::move(report));
  return is_done ? book.CatchUp() : Status::OK();
}

Status Follow(Run& run, const Route& route) {
  // A long ledger takes about as long to read as its folder to list.
  std::future<Result<Inbox>> listing;
  const auto start_listing = [&] {
    if (route.kind == SourceKind::kFiles)
      listing = std::async(std::launch::async, [&] { return Inbox::Open(run.feed, route, run.options); });
  };
  ARROW_ASSIGN_OR_RAISE(const auto book, Book::Open(route, run.state_folder, BookUse::kWrite, start_listing));
  ARROW_RETURN_NOT_OK(Claim(*book, run.options, run.report.id));
  if (book->has_lost_receipts()) {
    run.Note(Formatted("{} was restored or dropped, so the feed goes on from the receipts that it has now",
                       Printable(route.job.target.value_or(""))));
  }
  if (!listing.valid()) return LoadTable(run, *book);
  ARROW_ASSIGN_OR_RAISE(const Inbox inbox, listing.get());
  return LoadFiles(run, *book, inbox);
}

void TellFailure(Run& run, FileReport report, const Status& status) {
  report.Conclude(status);
  if (!status.ok()) run.Tell(std::move(report));
}

Status FollowAll(Run& run) {
  ARROW_ASSIGN_OR_RAISE(const Routes routes, RoutesOf(run.feed, run.options.threads));
  ForEachTable(routes.job, routes.each.size(), [&](size_t index) {
    const Route& route = routes.each[index];
    if (run.is_stopped()) return;
    TellFailure(run, {.file = route.job.source, .target = route.job.target.value_or("")}, Follow(run, route));
  });
  return Status::OK();
}

Status WriteJournal(Run& run) {
  constexpr auto kStatuses = std::to_array<std::string_view>({"ok", "ok", "refused", "failed", "failed"});
  Journal& journal = run.journal;
  journal.last_run_at = TimeNow();
  PastRun past{.id = run.report.id,
               .at = journal.last_run_at,
               .status = std::string(kStatuses[std::to_underlying(run.report.verdict())])};
  for (const FileReport& input : run.report.inputs) {
    past.loads += IsDone(input) ? 1 : 0;
    past.rows += input.counts.rows_written;
    if (!IsDone(input) && (past.reason.empty() || input.verdict > Verdict::kRefused))
      past.reason = Formatted("{}: {}", input.file, input.reason);
  }
  // A run with nothing new is of interest only as the end of trouble.
  if (!run.report.inputs.empty() || (!journal.runs.empty() && journal.runs.back().status != "ok")) {
    if (journal.runs.size() >= kRunsInJournal) journal.runs.erase(journal.runs.begin());
    journal.runs.push_back(std::move(past));
  }
  return journal.Write(run.state_folder);
}

Status Execute(Run& run) {
  if (run.options.adopt && run.options.afresh) return Mistake("--adopt and --afresh contradict each other");
  ARROW_ASSIGN_OR_RAISE(run.state_folder, StateFolderOf(run.feed, run.options.state));
  ARROW_ASSIGN_OR_RAISE(const auto lock, LockState(run.feed, run.state_folder));
  ARROW_ASSIGN_OR_RAISE(run.journal, Journal::Read(run.state_folder));
  TellFailure(run, {.file = run.feed.path},
              run.feed.mode == Mode::kReplicate ? Replicate(run) : FollowAll(run));
  return WriteJournal(run);
}

}  // namespace

Verdict RunReport::verdict() const {
  Verdict worst = Verdict::kOk;
  for (const FileReport& input : inputs) worst = std::max(worst, input.verdict);
  return worst;
}

bool IsOfChanges(const FileReport& input) {
  const auto content = input.facts.find("content");
  return content != input.facts.end() && content->second == "changes";
}

RunReport RunFeed(const Feed& feed, const RunOptions& options) {
  Run run(feed, options);
  TellFailure(run, {.file = feed.path}, Execute(run));
  return std::move(run.report);
}

}  // namespace flatbed
