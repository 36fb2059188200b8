// A route's target with its ledger, which it keeps in step with the target's receipts. Those outrank the
// state folder: if the two disagree, the ledger is read anew, and the files that the target has lost become
// owed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "feed/ledger.h"
#include "feed/ledger_cache.h"
#include "feed/route.h"

namespace flatbed {

enum class BookUse : uint8_t {
  kGlance,  // takes no lock, and changes nothing
  kRead,    // locks the target
  kWrite,   // and keeps the state folder, whose lock the caller holds, up to date
};

class Book {
 public:
  // The route outlives it. `on_locked` can start work that need not wait for the ledger.
  static Result<std::unique_ptr<Book>> Open(const Route& route, const std::string& state_folder, BookUse use,
                                            const std::function<void()>& on_locked = {});

  const Route& route() const { return route_; }
  LoadTarget& target() const { return *target_; }
  const LoadTarget::Contents& contents() const { return contents_; }
  const Ledger& ledger() const { return *ledger_; }
  const Account& account() const { return ledger_->AccountOf(route_.identity); }
  // Whether the state folder knew of receipts that the target no longer has.
  bool has_lost_receipts() const { return has_lost_receipts_; }
  // Whether it has lost them all, and kept rows that they may have brought. Until Save, the state folder
  // remembers them.
  bool has_orphaned_rows() const { return has_orphaned_rows_; }

  // Call after a commit.
  Status CatchUp();
  // The feed's, with an id and the time.
  Receipt NewReceipt(Event event, const std::string& run) const;
  // Commits one without rows.
  Status Record(const Receipt& receipt);

  Result<Kept> ReadKept() const;
  Result<std::shared_ptr<const Delivered>> RecallDelivered(const WatermarkRule& rule) const;

  // The file is the latest of its name, under a new version.
  void NoteVersion(const FileFacts& file);
  void ForgiveOwed();
  // What is durable is still known if the target is restored.
  Status Save(bool is_durable);

 private:
  Book(const Route& route, std::string cache_path, BookUse use)
      : route_(route), use_(use), cache_(std::move(cache_path), route.identity) {}

  Status ReadNewer();
  Status Reconcile();
  Result<Receipt> ReadReceipt(int64_t number) const;

  const Route& route_;
  BookUse use_;
  std::unique_ptr<LoadTarget> target_;
  LoadTarget::Contents contents_;
  std::unique_ptr<Ledger> ledger_ = std::make_unique<Ledger>();
  LedgerCache cache_;
  bool has_lost_receipts_ = false;
  bool has_orphaned_rows_ = false;
};

// Delivered::Position, but hidden if either end of the route has the watermark's field as sensitive.
std::string ShownPosition(const Route& route, const Delivered& delivered);

}  // namespace flatbed
