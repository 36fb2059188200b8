// The names of what Flatbed keeps in a remote folder for a time. Each tells which process of which machine
// made it, so that what a dead one has left is known without reading it.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace flatbed::remote {

inline constexpr std::string_view kHiddenPrefix = ".flatbed-";
inline constexpr std::string_view kDraftEnding = ".part";
inline constexpr std::string_view kLeaseEnding = ".lease";
// Lists the files of a folder while they are published one by one.
inline constexpr std::string_view kPlanName = ".flatbed-plan";

std::string NewHiddenName(std::string_view ending);
bool IsHiddenName(std::string_view name, std::string_view ending);
// Whether no listing shows it: a draft, a lease, or a name that no path can have.
inline bool IsPassing(std::string_view name) {
  return IsHiddenName(name, kDraftEnding) || IsHiddenName(name, kLeaseEnding) || name.empty() ||
         name == "." || name == ".." || name.contains('/');
}
// Whether its process is known to have ended, which only the same machine can know.
bool IsOrphaned(std::string_view name);

// By this machine's clock, of a time in microseconds since 1970.
std::chrono::microseconds AgeOf(int64_t modified);

}  // namespace flatbed::remote
