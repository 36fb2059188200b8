#include "console/api/throttle.h"

#include "base/text.h"
#include "console/failure.h"

namespace flatbed::console {
namespace {

constexpr std::chrono::minutes kWindow(15);

// The narrow limit comes first, so that a stranger cannot easily lock a user out.
std::array<std::pair<std::string, int>, 3> LimitsOf(const std::string& account, const std::string& address) {
  const std::string name = AsciiLower(account);
  return {{{name + '\n' + address, 5}, {name + '\n', 50}, {'\n' + address, 50}}};
}

}  // namespace

Status Throttle::Attempt(const std::string& account, const std::string& address) {
  const auto now = std::chrono::steady_clock::now();
  const auto limits = LimitsOf(account, address);
  const std::scoped_lock lock(mutex_);
  std::erase_if(failures_, [&](const auto& each) { return each.second.first + kWindow < now; });
  for (const auto& [key, most] : limits) {
    if (!failures_.contains(key) || failures_[key].count < most) continue;
    const auto wait = std::chrono::ceil<std::chrono::minutes>(failures_[key].first + kWindow - now);
    return Failure(Http::kTooOften,
                   Formatted("Too many attempts. Try again in {}.", Counted(wait.count(), "minute")));
  }
  for (const auto& [key, most] : limits) ++failures_.try_emplace(key, 0, now).first->second.count;
  return Status::OK();
}

void Throttle::Succeeded(const std::string& account, const std::string& address) {
  const auto limits = LimitsOf(account, address);
  const std::scoped_lock lock(mutex_);
  failures_.erase(limits[0].first);
  for (const auto& [key, most] : limits) {
    if (failures_.contains(key)) --failures_[key].count;
  }
}

}  // namespace flatbed::console
