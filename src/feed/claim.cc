#include "feed/claim.h"

#include "base/text.h"

namespace flatbed {
namespace {

std::string TargetOf(const Book& book) { return Printable(book.route().job.target.value_or("")); }

bool CouldDouble(const Book& book, const Account& account) {
  return account.has_forgotten_rows && book.route().mode == Mode::kAppend && book.contents().has_rows;
}

// A table that was dropped and made again, or restored alone, leaves its receipts behind.
Status CheckRowsAreThere(Book& book, const RunOptions& options, const std::string& run) {
  const int64_t least = book.ledger().least_rows;
  if (!book.contents().was_remade || least == 0) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const std::optional<int64_t> rows, book.target().CountRows());
  if (!rows || *rows >= least) return Status::OK();
  if (*rows > 0 && !options.adopt) {
    return Mistake(
        "{} was restored or made anew, and has {} where its receipts tell of {}; empty it to have everything "
        "loaded again, or accept it as it is with --adopt",
        TargetOf(book), Counted(*rows, "row"), WithCommas(least));
  }
  Receipt receipt = book.NewReceipt(*rows > 0 ? Event::kRecount : Event::kEmptied, run);
  receipt.rows_before = *rows;
  return book.Record(receipt);
}

Status CheckIsAlone(const Book& book) {
  for (const Account& other : book.ledger().accounts()) {
    if (&other == &book.account() || other.loads == 0) continue;
    if (book.route().mode != Mode::kReplace && other.mode != Mode::kReplace) continue;
    return Mistake(
        "{} is written by {}, and replace would destroy one feed's rows; choose another target, or reset "
        "that feed",
        TargetOf(book), Introduced(other.identity));
  }
  return Status::OK();
}

}  // namespace

const Account* FindKin(const Book& book) {
  const Account& own = book.account();
  if (own.loads > 0 || own.is_afresh) return nullptr;
  const Account* kin = nullptr;
  const auto likeness = [&](const Account& other) {
    return (other.identity.feed == own.identity.feed ? 2 : 0) +
           (other.identity.source == own.identity.source ? 1 : 0);
  };
  for (const Account& other : book.ledger().accounts()) {
    if (&other == &own || (other.loads == 0 && other.owed.empty() && !CouldDouble(book, other))) continue;
    if (likeness(other) > (kin != nullptr ? likeness(*kin) : 0)) kin = &other;
  }
  return kin;
}

Status Claim(Book& book, const RunOptions& options, const std::string& run) {
  ARROW_RETURN_NOT_OK(CheckRowsAreThere(book, options, run));
  if (book.has_orphaned_rows() && !options.afresh) {
    return Mistake(
        "{} has lost the feed's receipts and kept its rows, which would be loaded twice; restore the "
        "receipts, empty it, or load everything once more with --afresh",
        TargetOf(book));
  }
  const Account* kin = FindKin(book);
  if (kin != nullptr && options.adopt) {
    Receipt receipt = book.NewReceipt(Event::kAdopt, run);
    receipt.adopted = kin->identity;
    ARROW_RETURN_NOT_OK(book.Record(receipt));
    kin = nullptr;
  }
  if (kin != nullptr && !options.afresh) {
    return Mistake(
        "{} has the receipts of {}, and this is {}; if it was renamed or moved, --adopt goes on where that "
        "one stopped; if it is another feed, --afresh loads everything beside that one's rows",
        TargetOf(book), Introduced(kin->identity), Introduced(book.route().identity));
  }
  ARROW_RETURN_NOT_OK(CheckIsAlone(book));
  const Account& own = book.account();
  if (CouldDouble(book, own) && !options.afresh) {
    return Mistake(
        "the feed was reset, and {} still has the rows that it had loaded; empty it, or load them once more "
        "with --afresh",
        TargetOf(book));
  }
  if (book.route().mode == Mode::kReplace && book.contents().has_rows && !own.has_filled &&
      !options.overwrite) {
    return Mistake("{} has rows that this feed did not load; run --overwrite once to let it replace them",
                   TargetOf(book));
  }
  const bool is_answered =
      kin != nullptr || CouldDouble(book, own) || (options.afresh && own.loads == 0 && !own.is_afresh);
  return is_answered && book.contents().exists ? book.Record(book.NewReceipt(Event::kAfresh, run))
                                               : Status::OK();
}

}  // namespace flatbed
