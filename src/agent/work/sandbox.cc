#include "agent/work/sandbox.h"

#include <arrow/config.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "stores/local/descriptor.h"

namespace flatbed::agent {
namespace {

namespace fs = std::filesystem;

// Of the second and third versions, which the toolchain's headers predate.
constexpr uint64_t kRefer = 1 << 13;
constexpr uint64_t kTruncate = 1 << 14;

constexpr uint64_t kReadAndRun =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t kOfFiles =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;

// PREFIX, of PREFIX/bin/program or PREFIX/lib/library.
std::string PrefixOfInstalled(const fs::path& file) {
  std::error_code error;
  const fs::path prefix = fs::canonical(file, error).parent_path().parent_path();
  return prefix == "/" ? "" : prefix;
}

std::vector<std::string> SystemSoftware() {
  std::vector<std::string> paths = {
      "/usr", "/bin",       "/lib",          "/lib64",       "/etc",          "/etc/resolv.conf",
      "/sys", "/proc/self", "/proc/cpuinfo", "/dev/urandom", "/proc/self/exe"};
  if (Dl_info library; dladdr(reinterpret_cast<void*>(&arrow::GetBuildInfo), &library) != 0)
    paths.push_back(PrefixOfInstalled(library.dli_fname));
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  for (const auto folder : variable("PATH") | std::views::split(':')) {
    const fs::path gpg = fs::path(std::string_view(folder)) / "gpg";
    if (access(gpg.c_str(), X_OK) == 0) paths.push_back(PrefixOfInstalled(gpg));
  }
  for (const char* const name : {"JAVA_HOME", "HADOOP_HOME", "HADOOP_CONF_DIR", "ARROW_LIBHDFS_DIR",
                                 "SSL_CERT_FILE", "KRB5_CONFIG", "KRB5CCNAME"}) {
    const std::string path = variable(name);
    paths.push_back(path.starts_with("FILE:") ? path.substr(5) : path);
  }
  return paths;
}

}  // namespace

Status EnterSandbox(std::span<const std::string> folders, std::span<const std::string> programs) {
  const int64_t version = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  // The first version forbids every move between folders.
  if (version < 2) return Status::OK();
  const uint64_t all = (kRefer - 1) | kRefer | (version >= 3 ? kTruncate : 0);
  const landlock_ruleset_attr handled{.handled_access_fs = all};
  const Descriptor rules(static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)),
                         "the sandbox");
  // What cannot be opened stays closed.
  const auto allow = [&](const std::string& path, uint64_t rights) {
    const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC), path);
    const Result<struct stat> status = place.Stat();
    if (!status.ok()) return;
    const landlock_path_beneath_attr rule{
        .allowed_access = S_ISDIR(status->st_mode) ? rights : rights & kOfFiles, .parent_fd = place.fd()};
    syscall(SYS_landlock_add_rule, rules.fd(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  };
  for (const std::string& path : SystemSoftware()) allow(path, kReadAndRun);
  for (const std::string& path : programs) allow(path, kReadAndRun);
  for (const std::string& path : folders) allow(path, all);
  allow("/dev/null", all);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall(SYS_landlock_restrict_self, rules.fd(), 0) != 0)
    return SystemFailure("enter", "the sandbox");
  return Status::OK();
}

}  // namespace flatbed::agent
