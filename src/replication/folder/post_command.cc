#include "replication/folder/post_command.h"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "base/child_process.h"
#include "base/formatted.h"
#include "base/text.h"
#include "definition/confinement.h"
#include "definition/secrets.h"
#include "replication/folder/names.h"
#include "replication/folder/source_login.h"

namespace flatbed::replication::folder {
namespace {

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

std::string FolderOfCommand(const Task& task) {
  return std::filesystem::path(task.folder.empty() ? "." : task.folder) / task.settings.post_command_folder;
}

}  // namespace

PostCommand::PostCommand(const Task& task) : task_(task), folder_(FolderOfCommand(task)) {
  const SourceLogin login = SourceLogin::Of(task);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("FLATBED_FILE") && !IsSecret(variable, login))
      environment_.emplace_back(variable);
  }
}

Status PostCommand::CheckIsAllowed(const Task& task, const std::string& full_path) {
  const Replication& settings = task.settings;
  if (settings.post_command.empty()) return Status::OK();
  const std::string folder = FolderOfCommand(task);
  if (!settings.post_command_folder.empty())
    ARROW_RETURN_NOT_OK(At("post_command_folder", CheckMayTouch(folder)));
  return At("post_command",
            CheckMayRun(FindProgram(ArgumentsOf(settings.post_command, full_path)[0], folder)));
}

Result<std::optional<std::string>> PostCommand::Run(const Delivery& file,
                                                    const std::string& full_path) const {
  ARROW_RETURN_NOT_OK(CheckIsAllowed(task_, full_path));
  std::vector<std::string> environment = environment_;
  environment.append_range(
      std::array{"FLATBED_FILE=" + full_path, "FLATBED_FILE_ID=" + file.id,
                 "FLATBED_FILE_SCHEMA=" + file.schema, "FLATBED_FILE_TABLE=" + file.table,
                 "FLATBED_FILE_CONTENT=" + std::string(file.is_of_changes ? "changes" : "data"),
                 "FLATBED_FILE_METADATA=" + (file.has_metadata ? MetadataPathOf(full_path) : "")});
  const Replication& settings = task_.settings;
  // Its output joins our messages, since our standard output may be a report.
  Result<ChildProcess> child =
      ChildProcess::Start({.arguments = ArgumentsOf(settings.post_command, full_path),
                           .descriptors = {{STDOUT_FILENO, STDERR_FILENO}, {STDERR_FILENO, STDERR_FILENO}},
                           .folder = folder_,
                           .environment = std::move(environment)});
  if (!child.ok()) return Mistake("post_command: {}", child.status().message());
  const std::optional<int> status = child->WaitFor(settings.post_command_timeout);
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
