#include "replication/folder/change_files.h"

#include <ranges>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "replication/in_table.h"

namespace flatbed::replication::folder {
namespace {

constexpr size_t kMostHeldBytes = 32 * kMiB;
constexpr size_t kMostFooterBytes = 32 * kMiB;

bool AreAlike(const Table& a, const Table& b) {
  return &a == &b || (a.version == b.version && a.awaits_reload == b.awaits_reload && a.columns == b.columns);
}

}  // namespace

// Keeps the totals across `step()`, which works on the run.
Status ChangeFiles::Account(ChangeRun& run, auto step) {
  held_bytes_ -= run.held_bytes();
  footer_bytes_ -= run.footer_bytes();
  const Status status = step();
  held_bytes_ += run.held_bytes();
  footer_bytes_ += run.footer_bytes();
  is_any_full_ |= run.has_filled_a_file();
  return InTable(run.table().name, status);
}

Status ChangeFiles::Add(const Changes& changes) {
  ARROW_RETURN_NOT_OK(AddToRun(changes));
  return FreeMemory();
}

Status ChangeFiles::AddToRun(const Changes& changes) {
  const Table& table = *changes.table;
  const std::string name = table.name.Text();
  auto found = runs_.find(name);
  if (found != runs_.end() && !AreAlike(found->second.table(), table)) {
    const auto next = changes.stamps.empty() ? std::nullopt : std::optional(changes.stamps[0].transaction);
    ARROW_RETURN_NOT_OK(Account(found->second, [&] { return found->second.Finish(next); }));
    runs_.erase(std::exchange(found, runs_.end()));
  }
  if (found == runs_.end()) {
    auto columns = header_.Before(table);
    ARROW_RETURN_NOT_OK(InTable(table.name, columns.status()));
    found = runs_.try_emplace(name, output_, header_, changes.table, *std::move(columns)).first;
  }
  const auto state = manifest_.tables().find(name);
  const bool is_new_version = state == manifest_.tables().end() || state->second.version != table.version;
  ChangeRun& run = found->second;
  ARROW_RETURN_NOT_OK(
      Account(run, [&] { return run.Add(changes, is_new_version && output_.settings().metadata_files); }));
  if (!run.has_files()) return Status::OK();
  last_added_at_ = Replica::Clock::now();
  if (!first_added_at_) first_added_at_ = last_added_at_;
  return Status::OK();
}

// Those that take more than their share give it back.
Status ChangeFiles::FreeMemory() {
  if (held_bytes_ <= kMostHeldBytes && footer_bytes_ <= kMostFooterBytes) return Status::OK();
  const size_t share = held_bytes_ / runs_.size();
  for (ChangeRun& run : runs_ | std::views::values) {
    if (run.held_bytes() >= share) ARROW_RETURN_NOT_OK(Account(run, [&] { return run.WriteHeld(); }));
    if (footer_bytes_ > kMostFooterBytes && run.footer_bytes() >= footer_bytes_ / runs_.size())
      ARROW_RETURN_NOT_OK(Account(run, [&] { return run.Cut(); }));
  }
  return Status::OK();
}

std::optional<Replica::Clock::time_point> ChangeFiles::DueAt() const {
  if (!first_added_at_ || is_any_full_) return first_added_at_;
  const Replication& settings = output_.settings();
  const auto by_age = *first_added_at_ + settings.change_file_age;
  return settings.change_file_idle ? std::min(by_age, last_added_at_ + *settings.change_file_idle) : by_age;
}

Status ChangeFiles::Finish() {
  for (ChangeRun& run : runs_ | std::views::values)
    ARROW_RETURN_NOT_OK(Account(run, [&] { return run.Finish(std::nullopt); }));
  runs_.clear();
  first_added_at_.reset();
  is_any_full_ = false;
  return Status::OK();
}

}  // namespace flatbed::replication::folder
