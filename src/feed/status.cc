#include <algorithm>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/claim.h"
#include "feed/inbox.h"
#include "feed/inspect.h"
#include "feed/journal.h"
#include "feed/replicate/inspect_replication.h"
#include "feed/state.h"

namespace flatbed {
namespace {

constexpr size_t kMostNamesShown = 20;
constexpr size_t kMostRunsShown = 5;

std::string Listed(std::string_view title, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string text = Formatted("{}:\n", title);
  for (const std::string& line : lines | std::views::take(kMostNamesShown))
    text += "  " + Printable(line) + "\n";
  if (lines.size() > kMostNamesShown)
    text += Formatted("  and {} more\n", WithCommas(std::ssize(lines) - kMostNamesShown));
  return text;
}

std::string LineOf(const Receipt& receipt) {
  std::string line = Formatted("{}  {:<7}", receipt.at, NameOf(receipt.event));
  if (receipt.event == Event::kLoad) line += "  " + Counted(receipt.counts.rows_written, "row");
  if (receipt.counts.rows_rejected > 0)
    line += Formatted(", {} rejected", WithCommas(receipt.counts.rows_rejected));
  if (receipt.file) line += "  " + receipt.file->name;
  if (receipt.event == Event::kSkip && !receipt.passed_over.empty())
    line += "  " + receipt.passed_over[0].name;
  if (receipt.event == Event::kAdopt) line += "  " + receipt.adopted.feed;
  return std::string(Trim(line));
}

Status DescribeWaiting(const Feed& feed, const Book& book, const Journal& journal, const std::string& state,
                       std::string& text) {
  ARROW_ASSIGN_OR_RAISE(const Inbox inbox, Inbox::Open(feed, book.route(), {.state = state}));
  std::set<std::string_view> held;
  for (const HeldFile& each : journal.held) held.insert(each.file.name);
  std::vector<std::string> waiting;
  for (const ListedFile& file : inbox.files()) {
    const std::string name = NameInLedger(file);
    const Entry* const known = book.account().Find(name);
    if (held.contains(name) || (known != nullptr && known->file.version == file.info.version)) continue;
    waiting.push_back(known != nullptr ? name + " (touched or changed)" : name);
  }
  text += Listed("Waiting", waiting);
  return Status::OK();
}

Status DescribeRoute(const Feed& feed, const Route& route, const Journal& journal, const std::string& state,
                     std::string& text) {
  text += Formatted("{}: {} from {} to {}\n", Printable(feed.name), NameOf(route.mode),
                    Printable(route.job.source), Printable(route.job.target.value_or("")));
  ARROW_ASSIGN_OR_RAISE(const auto book, Book::Open(route, StatePathOf(feed, state), BookUse::kGlance));
  const Account& account = book->account();
  text += account.loads == 0
              ? "Nothing is loaded.\n"
              : Formatted("Loaded: {} in {}\n", Counted(account.rows, "row"), Counted(account.loads, "load"));
  if (const Account* kin = FindKin(*book))
    text += Formatted("The target has the receipts of {}; run asks whether to adopt them.\n",
                      Introduced(kin->identity));
  if (!feed.watermark.field.empty()) {
    ARROW_ASSIGN_OR_RAISE(const auto delivered, book->RecallDelivered(feed.watermark));
    if (const std::string position = ShownPosition(route, *delivered); !position.empty())
      text += Formatted("Position: {} = {}\n", Printable(feed.watermark.field), position);
  }
  text += Listed("Latest receipts",
                 account.latest | std::views::transform(LineOf) | std::ranges::to<std::vector>());
  if (route.kind != SourceKind::kFiles) return Status::OK();
  text += Listed("Lost by the target, and to be loaded again",
                 account.owed | std::views::transform(&FileFacts::name) | std::ranges::to<std::vector>());
  return DescribeWaiting(feed, *book, journal, state, text);
}

std::string DescribeJournal(const Journal& journal) {
  std::vector<std::string> held;
  held.reserve(journal.held.size());
  for (const HeldFile& each : journal.held) {
    held.push_back(
        Formatted("{}: {} [{}]{}", each.file.name, each.reason, each.code,
                  each.quarantined_as.empty() ? "" : ", in the quarantine as " + each.quarantined_as));
  }
  std::vector<std::string> runs;
  for (const PastRun& run :
       journal.runs | std::views::drop(journal.runs.size() - std::min(journal.runs.size(), kMostRunsShown))) {
    runs.push_back(Formatted("{}  {:<7}  {}, {}{}", run.at, run.status, Counted(run.loads, "load"),
                             Counted(run.rows, "row"), run.reason.empty() ? "" : "; " + run.reason));
  }
  return Listed("Held", held) + Listed("Latest runs with work", runs) +
         (journal.last_run_at.empty() ? "" : Formatted("Last run: {}\n", Printable(journal.last_run_at)));
}

}  // namespace

Status DescribeStatus(const Feed& feed, const std::string& state, std::string& text) {
  ARROW_ASSIGN_OR_RAISE(const Journal journal, Journal::Read(StatePathOf(feed, state)));
  if (feed.mode == Mode::kReplicate) {
    Status status = DescribeReplication(feed, text);
    text += DescribeJournal(journal);
    return status;
  }
  const Result<Routes> routes = RoutesOf(feed, 1);
  Status status = routes.status();
  for (size_t index = 0; status.ok() && index < routes->each.size(); ++index)
    status = DescribeRoute(feed, routes->each[index], journal, state, text);
  text += DescribeJournal(journal);
  return status;
}

}  // namespace flatbed
