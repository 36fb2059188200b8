#include "feed/book.h"

#include <map>

#include "base/formatted.h"
#include "stores/content_hash.h"
#include "values/names.h"

namespace flatbed {
namespace {

constexpr size_t kDigitsOfName = 16;

// Feeds of one name share a state folder, and still keep their caches apart.
std::string CachePathOf(const Identity& identity, const std::string& state_folder) {
  return Formatted("{}/ledger-{}", state_folder,
                   ContentHash::Of(identity.source + '\n' + identity.target).substr(0, kDigitsOfName));
}

// In the order of their loads. A file that came several times counts each time.
std::vector<FileFacts> FilesMissingFrom(const Ledger& ledger, const Account& old) {
  std::map<std::pair<std::string_view, std::string_view>, int64_t> present;
  for (const Account& account : ledger.accounts()) {
    for (const Entry& entry : account.entries()) ++present[{entry.file.name, entry.file.xxh128}];
  }
  const auto is_missing = [&](const FileFacts& file) { return present[{file.name, file.xxh128}]-- <= 0; };
  std::vector<FileFacts> missing;
  for (const Entry& entry : old.entries()) {
    if (is_missing(entry.file) && entry.rows > 0 && !entry.is_outdone) missing.push_back(entry.file);
  }
  for (const FileFacts& file : old.owed) {
    if (is_missing(file)) missing.push_back(file);
  }
  return missing;
}

}  // namespace

Result<std::unique_ptr<Book>> Book::Open(const Route& route, const std::string& state_folder, BookUse use,
                                         const std::function<void()>& on_locked) {
  std::unique_ptr<Book> book(new Book(route, CachePathOf(route.identity, state_folder), use));
  ARROW_ASSIGN_OR_RAISE(book->target_, OpenLoadTarget(route.job));
  if (use != BookUse::kGlance) ARROW_RETURN_NOT_OK(book->target_->Lock());
  if (on_locked) on_locked();
  ARROW_RETURN_NOT_OK(book->cache_.ReadInto(*book->ledger_));
  ARROW_ASSIGN_OR_RAISE(book->contents_, book->target_->Inspect());
  ARROW_RETURN_NOT_OK(book->Reconcile());
  if (!book->has_orphaned_rows_) ARROW_RETURN_NOT_OK(book->Save(/*is_durable=*/false));
  return book;
}

Status Book::ReadNewer() {
  return target_->ReadReceipts(ledger_->last_number + 1, INT64_MAX,
                               [&](int64_t number, std::string_view text) {
                                 ARROW_ASSIGN_OR_RAISE(Receipt receipt, Receipt::FromJson(number, text));
                                 if (use_ == BookUse::kWrite) cache_.Add(receipt);
                                 ledger_->Add(std::move(receipt));
                                 return Status::OK();
                               });
}

Status Book::Reconcile() {
  // Ids are unique, so a target that has the cache's last receipt has all its others.
  const int64_t last = ledger_->last_number;
  has_lost_receipts_ = last > 0;
  if (last > 0) {
    ARROW_RETURN_NOT_OK(target_->ReadReceipts(last, last, [&](int64_t number, std::string_view text) {
      ARROW_ASSIGN_OR_RAISE(const Receipt receipt, Receipt::FromJson(number, text));
      has_lost_receipts_ = receipt.id != ledger_->last_id;
      return Status::OK();
    }));
  }
  if (!has_lost_receipts_) return ReadNewer();

  const auto old = std::exchange(ledger_, std::make_unique<Ledger>());
  cache_.StartOver();
  ARROW_RETURN_NOT_OK(ReadNewer());
  if (ledger_->last_number == 0 && contents_.has_rows && route_.mode == Mode::kAppend) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<int64_t> rows, target_->CountRows());
    has_orphaned_rows_ = !rows || *rows > old->rows_at_start;
  }
  std::vector<FileFacts> missing = FilesMissingFrom(*ledger_, old->AccountOf(route_.identity));
  cache_.AddNothingOwed();
  for (const FileFacts& file : missing) cache_.AddOwed(file);
  ledger_->AccountOf(route_.identity).owed = std::move(missing);
  return Status::OK();
}

Status Book::CatchUp() {
  const int64_t last = ledger_->last_number;
  ARROW_RETURN_NOT_OK(ReadNewer());
  contents_.exists |= ledger_->last_number > last;
  return Save(/*is_durable=*/false);
}

Receipt Book::NewReceipt(Event event, const std::string& run) const {
  return {
      .id = NewId(), .event = event, .by = route_.identity, .run = run, .at = TimeNow(), .mode = route_.mode};
}

Status Book::Record(const Receipt& receipt) {
  ARROW_RETURN_NOT_OK(target_->Record(receipt.ToJson()));
  return CatchUp();
}

Result<Receipt> Book::ReadReceipt(int64_t number) const {
  Result<Receipt> receipt = Status::IOError("receipt ", number, " is missing from the target");
  ARROW_RETURN_NOT_OK(target_->ReadReceipts(number, number, [&](int64_t, std::string_view text) {
    receipt = Receipt::FromJson(number, text);
    return Status::OK();
  }));
  return receipt;
}

Result<Kept> Book::ReadKept() const {
  if (account().kept_in == 0) return Kept();
  ARROW_ASSIGN_OR_RAISE(const Receipt receipt, ReadReceipt(account().kept_in));
  return receipt.kept.value_or(Kept());
}

Result<std::shared_ptr<const Delivered>> Book::RecallDelivered(const WatermarkRule& rule) const {
  const std::vector<int64_t>& notes = account().notes;
  size_t left = notes.size();
  return Delivered::Recall(rule, [&]() -> Result<std::optional<std::string>> {
    if (left == 0) return std::nullopt;
    ARROW_ASSIGN_OR_RAISE(Receipt receipt, ReadReceipt(notes[--left]));
    return std::move(receipt.watermark_note);
  });
}

void Book::NoteVersion(const FileFacts& file) {
  account().Find(file.name)->file.version = file.version;
  cache_.AddVersion(file);
}

void Book::ForgiveOwed() {
  ledger_->AccountOf(route_.identity).owed.clear();
  cache_.AddNothingOwed();
}

Status Book::Save(bool is_durable) {
  return use_ == BookUse::kWrite ? cache_.Write(is_durable) : Status::OK();
}

std::string ShownPosition(const Route& route, const Delivered& delivered) {
  const auto is_secret = [&](const Field* field) {
    return field->sensitive && FoldedName(field->name) == FoldedName(delivered.rule.field);
  };
  const std::string position = delivered.Position();
  const bool is_hidden = route.job.source_definition.openpgp.Decrypts() ||
                         std::ranges::any_of(route.job.source_definition.AllFields(), is_secret) ||
                         std::ranges::any_of(route.job.target_definition.AllFields(), is_secret);
  return is_hidden && !position.empty() ? "(hidden)" : position;
}

}  // namespace flatbed
