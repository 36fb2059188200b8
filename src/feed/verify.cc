#include "base/formatted.h"
#include "base/text.h"
#include "feed/claim.h"
#include "feed/compare.h"
#include "feed/content.h"
#include "feed/inbox.h"
#include "feed/inspect.h"
#include "feed/replicate/inspect_replication.h"
#include "feed/state.h"

namespace flatbed {
namespace {

class Verifier {
 public:
  Verifier(const Feed& feed, const Book& book, Verified& verified)
      : feed_(feed), book_(book), verified_(verified) {}

  Status Run(const std::string& state) {
    const Account& account = book_.account();
    verified_.text += Formatted("{}: {} in {}\n", Printable(feed_.name), Counted(account.loads, "load"),
                                Printable(book_.route().job.target.value_or("")));
    if (const Account* kin = FindKin(book_))
      verified_.Mismatch("the receipts are those of " + Introduced(kin->identity));
    if (book_.has_lost_receipts())
      verified_.Mismatch("the target lacks loads that the state folder knows of");
    if (book_.route().kind == SourceKind::kFiles) ARROW_RETURN_NOT_OK(CheckFiles(state));
    if (account.loads == 0) return Status::OK();
    const Result<std::optional<int64_t>> rows = book_.target().CountRows();
    if (!rows.ok()) {
      verified_.Mismatch(rows.status().message());
      return Status::OK();
    }
    CheckCount(*rows);
    CheckValues(rows->value_or(book_.ledger().most_rows));
    return Status::OK();
  }

 private:
  void CheckCount(std::optional<int64_t> rows) {
    const int64_t least = book_.ledger().least_rows;
    const int64_t most = book_.ledger().most_rows;
    if (!rows) return verified_.Say("not checked", "the target's rows cannot be counted");
    const std::string finding = Formatted(
        "the target has {}, and its receipts tell of {}", Counted(*rows, "row"),
        least == most ? WithCommas(least) : Formatted("{} to {}", WithCommas(least), WithCommas(most)));
    return *rows < least || *rows > most ? verified_.Mismatch(finding) : verified_.Say("ok", finding);
  }

  // Each is hashed again, whatever its size and times say.
  Status CheckFiles(const std::string& state) {
    const Account& account = book_.account();
    ARROW_ASSIGN_OR_RAISE(const Inbox inbox, Inbox::Open(feed_, book_.route(), {.state = state}));
    for (const FileFacts& file : account.owed)
      verified_.Mismatch("the target has lost the rows of " + inbox.PathOf(file.name));
    int64_t gone = 0;
    int64_t unchanged = 0;
    for (const Entry& entry : account.entries()) {
      if (!entry.is_loaded() || entry.is_outdone || !entry.has_rows) continue;
      const std::string path = inbox.PathOf(entry.file.name);
      std::string found = path;
      if (!TRY(HasContent(inbox.At(path), entry.file)))
        found = TRY(inbox.FindInArchive(entry.file)).value_or("");
      files_.emplace_back(&entry, found);
      if (!found.empty()) {
        ++unchanged;
      } else if (!entry.is_to_go && account.Find(entry.file.name) == &entry && TRY(inbox.store().Has(path))) {
        verified_.Mismatch(path + " has changed since it was loaded");
      } else {
        ++gone;
      }
    }
    if (unchanged > 0)
      verified_.Say("ok", Formatted("the source has {} as loaded", Counted(unchanged, "file")));
    if (gone > 0)
      verified_.Say("not checked", Formatted("{} that the source no longer has", Counted(gone, "file")));
    const int64_t waiting = std::ranges::count_if(
        inbox.files(), [&](const ListedFile& file) { return account.Find(NameInLedger(file)) == nullptr; });
    if (waiting > 0) verified_.Say("not loaded yet", Counted(waiting, "file"));
    return Status::OK();
  }

  void CheckValues(int64_t target_rows) {
    if (book_.route().job.target_definition.openpgp.WrapsTarget())
      return verified_.Say("not checked", "the values, since the target's files are encrypted or signed");
    const Result<Comparison> comparison = CompareRows(feed_, book_, files_, target_rows);
    const Status& status = comparison.status();
    if (status.IsNotImplemented())
      return verified_.Say("not checked", "the values, since " + status.message());
    if (!status.ok()) return verified_.Mismatch("the values cannot be compared: " + status.message());
    if (comparison->compared == 0)
      return verified_.Say("not checked", "the values, since the source has no row that was delivered");
    const std::string rows = Counted(comparison->compared, "row") + " of the source" +
                             (comparison->one_in > 1 ? Formatted(" (one in {})", comparison->one_in) : "");
    if (comparison->missing == 0) return verified_.Say("ok", "the target has the values of " + rows);
    verified_.Mismatch(
        Formatted("of {}, the target lacks {}, or has other values", rows, WithCommas(comparison->missing)));
  }

  const Feed& feed_;
  const Book& book_;
  Verified& verified_;
  std::vector<LoadedFile> files_;
};

}  // namespace

void Verified::Say(std::string_view label, const std::string& finding) {
  text += Formatted("  {}: {}\n", label, Printable(finding));
}

void Verified::Mismatch(const std::string& finding) {
  is_sound = false;
  Say("mismatch", finding);
}

Result<Verified> VerifyFeed(const Feed& feed, const std::string& state, int threads) {
  if (feed.mode == Mode::kReplicate) return VerifyReplication(feed);
  ARROW_ASSIGN_OR_RAISE(const Routes routes, RoutesOf(feed, threads));
  Verified verified;
  for (const Route& route : routes.each) {
    ARROW_ASSIGN_OR_RAISE(const auto book, Book::Open(route, StatePathOf(feed, state), BookUse::kRead));
    ARROW_RETURN_NOT_OK(Verifier(feed, *book, verified).Run(state));
  }
  return verified;
}

}  // namespace flatbed
