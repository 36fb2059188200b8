#include "stores/remote/lease.h"

#include <condition_variable>
#include <ctime>

#include "stores/remote/hidden_names.h"

namespace flatbed::remote {
namespace {

constexpr int64_t kSecondsToRenewal = 10;
constexpr int64_t kSecondsOfTrust = 40;  // the rest is for requests that are under way
constexpr int64_t kSecondsOfLife = 60;

// It counts the time for which the machine was suspended.
int64_t SecondsSinceBoot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec;
}

}  // namespace

bool Lease::Term::HasLapsed() const { return SecondsSinceBoot() - renewed_at_ > kSecondsOfTrust; }

Lease::Lease(std::shared_ptr<Driver> driver, const std::string& folder)
    : driver_(std::move(driver)), key_(Joined(folder, NewHiddenName(kLeaseEnding))) {
  term_->renewed_at_ = SecondsSinceBoot();
}

Lease::~Lease() {
  renewer_ = {};
  std::ignore = driver_->Remove(key_);
}

Result<std::unique_ptr<Lease>> Lease::Try(const std::shared_ptr<Driver>& driver, const std::string& folder) {
  std::unique_ptr<Lease> lease(new Lease(driver, folder));
  ARROW_RETURN_NOT_OK(lease->Write());
  if (!TRY(lease->IsAlone())) return nullptr;
  lease->renewer_ = std::jthread(std::bind_front(&Lease::KeepAlive, lease.get()));
  return lease;
}

Status Lease::Write() {
  return driver_->Put({.key = key_, .hidden = key_, .bytes = "\n"}, Publish::kReplace);
}

Result<bool> Lease::IsAlone() {
  const std::string folder = ParentOf(key_);
  const std::vector<Entry> entries = TRY(driver_->List(folder, {.prefix = std::string(kHiddenPrefix)}));
  const auto own = std::ranges::find(entries, LastPart(key_), &Entry::name);
  if (own == entries.end()) return Status::IOError("the store does not list a file that was just written");
  for (const Entry& other : entries) {
    if (&other == &*own || !IsHiddenName(other.name, kLeaseEnding)) continue;
    if (!IsOrphaned(other.name) && own->modified - other.modified <= kSecondsOfLife * 1'000'000) return false;
    ARROW_RETURN_NOT_OK(driver_->Remove(Joined(folder, other.name)));
  }
  return true;
}

void Lease::KeepAlive(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  while (!alarm.wait_for(lock, stop, std::chrono::seconds(kSecondsToRenewal), [&] {
    return stop.stop_requested();
  }) && !term_->HasLapsed()) {
    const int64_t start = SecondsSinceBoot();
    if (Write().ok() && !term_->HasLapsed()) term_->renewed_at_ = start;
  }
}

}  // namespace flatbed::remote
