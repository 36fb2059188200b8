#include "stores/remote/hidden_names.h"

#include <unistd.h>

#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/formatted.h"
#include "stores/content_hash.h"

namespace flatbed::remote {
namespace {

uint64_t RandomNumber() {
  std::random_device random;
  return uint64_t{random()} << 32 | random();
}

// The same for all processes whose ids mean the same: those of one boot and one namespace.
const std::string& PrefixOfMachine() {
  static const std::string kPrefix = [] {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code error;
    const std::string ids = std::filesystem::read_symlink("/proc/self/ns/pid", error);
    const std::string machine = boot.empty() || error ? std::to_string(RandomNumber()) : boot + ids;
    return Formatted("{}{}-", kHiddenPrefix, ContentHash::Of(machine).substr(0, 12));
  }();
  return kPrefix;
}

}  // namespace

std::string NewHiddenName(std::string_view ending) {
  return Formatted("{}{}-{:016x}{}", PrefixOfMachine(), getpid(), RandomNumber(), ending);
}

bool IsHiddenName(std::string_view name, std::string_view ending) {
  return name.starts_with(kHiddenPrefix) && name.ends_with(ending);
}

bool IsOrphaned(std::string_view name) {
  if (!name.starts_with(PrefixOfMachine())) return false;
  pid_t process = 0;
  std::from_chars(name.data() + PrefixOfMachine().size(), name.data() + name.size(), process);
  return process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

std::chrono::microseconds AgeOf(int64_t modified) {
  using std::chrono::microseconds;
  return std::chrono::floor<microseconds>(std::chrono::system_clock::now().time_since_epoch()) -
         microseconds(modified);
}

}  // namespace flatbed::remote
