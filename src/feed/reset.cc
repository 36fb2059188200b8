#include <algorithm>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/book.h"
#include "feed/inspect.h"
#include "feed/journal.h"
#include "feed/replicate/inspect_replication.h"
#include "feed/run.h"
#include "feed/state.h"

namespace flatbed {
namespace {

constexpr size_t kMostNamesInQuestion = 10;

bool HasPast(const Account& account) {
  return account.loads > 0 || !account.owed.empty() || account.kept_in > 0;
}

std::string DescribePast(const Feed& feed, const Book& book) {
  const Account& account = book.account();
  const std::string target = Printable(book.route().job.target.value_or(""));
  if (!HasPast(account)) return Formatted("{} has no load of {} to forget.\n", target, Printable(feed.name));
  std::string text = Formatted("{} will forget, of {}:\n  {} with {}\n", Printable(feed.name), target,
                               Counted(account.loads, "load"), Counted(account.rows, "row"));
  const std::deque<Entry>& entries = account.entries();
  if (book.route().kind == SourceKind::kFiles && !entries.empty()) {
    text += Formatted("  {}:", Counted(std::ssize(entries), "file"));
    for (size_t index = 0; index < std::min(entries.size(), kMostNamesInQuestion); ++index)
      text += Formatted("{} {}", index > 0 ? "," : "", Printable(entries[index].file.name));
    text += entries.size() > kMostNamesInQuestion ? " and others\n" : "\n";
  }
  if (!account.owed.empty())
    text += Formatted("  that it has lost {}\n", Counted(std::ssize(account.owed), "file"));
  if (!account.notes.empty()) {
    // A changed watermark is a reason to reset, and then its position cannot be told.
    const auto delivered = book.RecallDelivered(feed.watermark);
    text += Formatted("  the watermark{}\n",
                      delivered.ok() ? ", which is at " + ShownPosition(book.route(), **delivered) : "");
  }
  if (account.kept_in > 0) text += "  the types and spellings that its first loads settled\n";
  if (!book.contents().has_rows) return text;
  return text +
         (book.route().mode == Mode::kAppend
              ? "The target keeps its rows. The next run would load them twice, so it stops until the target "
                "is emptied or --afresh is given.\n"
              : "The target keeps its rows, and the next run loads the source again.\n");
}

Status Forget(Book& book) {
  if (!HasPast(book.account())) return Status::OK();
  book.ForgiveOwed();
  if (book.contents().exists) ARROW_RETURN_NOT_OK(book.Record(book.NewReceipt(Event::kReset, NewId())));
  return book.Save(/*is_durable=*/true);
}

}  // namespace

Status ResetFeed(const Feed& feed, const std::string& state,
                 const std::function<bool(const std::string&)>& agrees) {
  ARROW_ASSIGN_OR_RAISE(const std::string folder, StateFolderOf(feed, state));
  ARROW_ASSIGN_OR_RAISE(const auto lock, LockState(feed, folder));
  if (feed.mode == Mode::kReplicate) return ResetReplication(feed, agrees);
  ARROW_ASSIGN_OR_RAISE(const Routes routes, RoutesOf(feed, 1));
  ARROW_ASSIGN_OR_RAISE(Journal journal, Journal::Read(folder));
  std::string text;
  for (const Route& route : routes.each) {
    ARROW_ASSIGN_OR_RAISE(const auto book, Book::Open(route, folder, BookUse::kGlance));
    text += DescribePast(feed, *book);
  }
  if (!journal.held.empty())
    text += Formatted("It will forget that it holds {}.\n", Counted(std::ssize(journal.held), "file"));
  if (!agrees(text)) return Status::OK();
  for (const Route& route : routes.each) {
    ARROW_ASSIGN_OR_RAISE(const auto book, Book::Open(route, folder, BookUse::kWrite));
    ARROW_RETURN_NOT_OK(Forget(*book));
  }
  journal.held.clear();
  return journal.Write(folder);
}

}  // namespace flatbed
