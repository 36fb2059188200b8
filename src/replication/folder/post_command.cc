#include "replication/folder/post_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/secrets.h"
#include "replication/folder/names.h"
#include "replication/folder/source_login.h"

namespace flatbed::replication::folder {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::string_view kPlaceholder = "{file}";
constexpr int kTryAgain = 1;

bool IsSecret(std::string_view variable, const SourceLogin& login) {
  const std::string_view value = variable.substr(variable.find('=') + 1);
  if (variable.starts_with("PGPASSWORD=") || std::ranges::contains(login.passwords, value)) return true;
  if (value.starts_with("postgres") && WithoutSecrets(value) != value) return true;
  // A short password could be part of anything by chance.
  return std::ranges::any_of(login.passwords, [&](const std::string& password) {
    return password.size() > 8 && value.contains(password);
  });
}

std::vector<std::string> ArgumentsOf(std::vector<std::string> arguments, const std::string& path) {
  bool has_path = false;
  for (std::string& argument : arguments) {
    for (size_t at = 0; (at = argument.find(kPlaceholder, at)) != argument.npos; at += path.size()) {
      argument.replace(at, kPlaceholder.size(), path);
      has_path = true;
    }
  }
  if (!has_path) arguments.push_back(path);
  return arguments;
}

std::vector<char*> PointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// In a process group of its own, so that an interrupt lets it finish and a timeout ends all of it. Its output
// joins our messages, since our standard output may be a report.
Result<pid_t> Spawn(std::vector<std::string> arguments, std::vector<std::string> environment,
                    const std::string& folder) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), &actions, &attributes,
                                 PointersTo(arguments).data(), PointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return child;
  return Mistake("post_command: cannot run {} in {}: {}", Printable(arguments[0]), Printable(folder),
                 std::generic_category().message(error));
}

// Its wait status, or nothing if it was killed for want of time.
Result<std::optional<int>> Await(pid_t child, Duration timeout) {
  const Clock::time_point start = Clock::now();
  for (int status = 0;;) {
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended == child) return status;
    if (ended < 0) return SystemFailure("wait for", "post_command");
    const Clock::duration waited = Clock::now() - start;
    if (waited > timeout) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 8, 200us, 50ms));
  }
}

}  // namespace

PostCommand::PostCommand(const Task& task)
    : task_(task),
      folder_(std::filesystem::path(task.folder.empty() ? "." : task.folder) /
              task.settings.post_command_folder) {
  const SourceLogin login = SourceLogin::Of(task);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("FLATBED_FILE") && !IsSecret(variable, login))
      environment_.emplace_back(variable);
  }
}

Result<std::optional<std::string>> PostCommand::Run(const Delivery& file,
                                                    const std::string& full_path) const {
  std::vector<std::string> environment = environment_;
  environment.append_range(
      std::array{"FLATBED_FILE=" + full_path, "FLATBED_FILE_ID=" + file.id,
                 "FLATBED_FILE_SCHEMA=" + file.schema, "FLATBED_FILE_TABLE=" + file.table,
                 "FLATBED_FILE_CONTENT=" + std::string(file.is_of_changes ? "changes" : "data"),
                 "FLATBED_FILE_METADATA=" + (file.has_metadata ? MetadataPathOf(full_path) : "")});
  const Replication& settings = task_.settings;
  ARROW_ASSIGN_OR_RAISE(const pid_t child, Spawn(ArgumentsOf(settings.post_command, full_path),
                                                 std::move(environment), folder_));
  ARROW_ASSIGN_OR_RAISE(const std::optional<int> status, Await(child, settings.post_command_timeout));
  if (status == 0) return std::nullopt;
  const std::string how = !status              ? "was killed after post_command_timeout"
                          : WIFEXITED(*status) ? Formatted("ended with status {}", WEXITSTATUS(*status))
                                               : Formatted("died of signal {}", WTERMSIG(*status));
  std::string trouble = Formatted("post_command {} for {}", how, Printable(full_path));
  if (!status || (WIFEXITED(*status) && WEXITSTATUS(*status) == kTryAgain)) return trouble;
  // A followed feed would outlast any other failure.
  return Mistake("{}; the file is published, and the next run starts with its command", trouble);
}

}  // namespace flatbed::replication::folder
