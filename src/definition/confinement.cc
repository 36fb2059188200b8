#include "definition/confinement.h"

#include <atomic>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "base/child_process.h"
#include "base/text.h"
#include "definition/store_uri.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

// Never destroyed, since threads may ask until the process is gone.
std::atomic<const Confinement*> process_confinement = nullptr;

Status NotAllowed(std::string_view what, std::string_view why) {
  return Mistake("{} {}; an administrator can add it under Agents", Printable(what), why);
}

std::string_view WithoutFinalSlashes(std::string_view path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

bool LiesWithin(std::string_view path, std::string_view folder) {
  folder = WithoutFinalSlashes(folder);
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool LiesWithinAny(const fs::path& path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return folder.starts_with('/') && LiesWithin(path.native(), folder);
  });
}

// These lead to the process's own streams, memory and environment.
bool IsOfProcess(const fs::path& path) {
  return LiesWithin(path.native(), "/proc") || path.native().starts_with("/dev/std");
}

enum class Destination : uint8_t { kAllowed, kOutside, kProcess };

// Step by step, as the kernel goes. weakly_canonical would miss a link to what does not exist yet, and one
// that follows a `..`.
Destination DestinationOf(const std::string& path, const std::vector<std::string>& folders) {
  constexpr int kMostLinks = 40;
  if (path == "-") return Destination::kProcess;
  std::error_code error;
  std::vector<fs::path> ahead;
  const auto go_through = [&](const fs::path& way) {
    ahead.append_range(std::vector<fs::path>(way.begin(), way.end()) | std::views::reverse);
  };
  go_through(fs::absolute(path.empty() ? "." : path, error));
  if (error || path.contains('\0')) return Destination::kOutside;
  fs::path place;
  for (int links = 0; !ahead.empty();) {
    const fs::path step = std::move(ahead.back());
    ahead.pop_back();
    if (step.empty() || step == ".") continue;
    if (step == "..") {
      // Making the folders on the way would make this one.
      if (!fs::exists(place, error) && !LiesWithinAny(place, folders)) return Destination::kOutside;
      place = place.parent_path();
      continue;
    }
    place /= step;
    if (IsOfProcess(place)) return Destination::kProcess;
    const fs::path target = fs::read_symlink(place, error);
    if (error == std::errc::filename_too_long && place.native().size() >= PATH_MAX)
      return Destination::kOutside;
    if (error) continue;
    if (++links > kMostLinks) return Destination::kOutside;
    place = place.parent_path();
    go_through(target);
  }
  return LiesWithinAny(place, folders) ? Destination::kAllowed : Destination::kOutside;
}

std::string BareHost(std::string_view host) {
  return AsciiLower(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host);
}

bool EntryAllows(const std::string& entry, std::string_view host, int port) {
  if (entry.starts_with('/') || host.starts_with('/'))
    return entry.starts_with('/') && WithoutFinalSlashes(entry) == WithoutFinalSlashes(host);
  const bool is_bare_ipv6 = !entry.starts_with('[') && std::ranges::count(entry, ':') > 1;
  const UrlParts allowed{.server = is_bare_ipv6 ? '[' + entry + ']' : entry};
  if (allowed.port() < 0 || (allowed.server != allowed.host() && allowed.port() != port)) return false;
  const std::string pattern = BareHost(allowed.host());
  const std::string name = BareHost(host);
  if (!pattern.starts_with("*.")) return !name.empty() && name == pattern;
  // Another character could end the name early for whoever reads it next.
  const auto is_of_name = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '.' || c == '-' || c == '_';
  };
  return name.size() >= pattern.size() && name.ends_with(pattern.substr(1)) &&
         std::ranges::all_of(name, is_of_name);
}

// Its last part is not followed, since one program can act by the name that it is run under.
fs::path IdentityOfProgram(const fs::path& program) {
  std::error_code error;
  const fs::path folder = fs::canonical(program.parent_path(), error);
  return error ? program : folder / program.filename();
}

}  // namespace

void Confine(Confinement confinement) {
  const Confinement* none = nullptr;
  if (!process_confinement.compare_exchange_strong(none, new Confinement(std::move(confinement))))
    std::abort();
}

const Confinement* ConfinementOfProcess() { return process_confinement; }

Status CheckMayTouch(const std::string& path) {
  const Confinement* const confinement = ConfinementOfProcess();
  if (confinement == nullptr) return Status::OK();
  const Destination destination = DestinationOf(path, confinement->folders);
  if (destination == Destination::kAllowed) return Status::OK();
  if (destination == Destination::kProcess)
    return Mistake("{} is a part of the agent's own process; name a file", Quoted(path));
  return NotAllowed(path, "is outside the folders that this agent may use");
}

Status CheckMayReach(std::string_view host, int port) {
  const Confinement* const confinement = ConfinementOfProcess();
  const auto allows = [&](const std::string& entry) { return EntryAllows(entry, host, port); };
  if (confinement == nullptr || std::ranges::any_of(confinement->hosts, allows)) return Status::OK();
  const bool needs_brackets = host.contains(':') && !host.starts_with('[');
  return NotAllowed(host.starts_with('/') ? std::string(host)
                    : needs_brackets      ? Formatted("[{}]:{}", host, port)
                                          : Formatted("{}:{}", host, port),
                    "is not among the hosts that this agent may reach");
}

Status CheckMayRun(const std::string& program) {
  const Confinement* const confinement = ConfinementOfProcess();
  if (confinement == nullptr) return Status::OK();
  const std::string path = FindProgram(program, "");
  if (path.starts_with('/') && !path.contains('\0') &&
      std::ranges::contains(confinement->commands, IdentityOfProgram(path), IdentityOfProgram))
    return Status::OK();
  return NotAllowed(path, "is not among the commands that this agent may run");
}

Status CheckMayReadFilesOf(const Connection& connection) {
  for (const std::string* file : {&connection.ca_file, &connection.private_key, &connection.known_hosts}) {
    if (!file->empty()) ARROW_RETURN_NOT_OK(CheckMayTouch(*file));
  }
  return Status::OK();
}

}  // namespace flatbed
