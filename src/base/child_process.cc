#include "base/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <thread>
#include <utility>

#include "base/text.h"

namespace flatbed {
namespace {

std::vector<char*> PointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

class SpawnActions {
 public:
  explicit SpawnActions(const ChildProcess::Plan& plan) {
    posix_spawn_file_actions_init(&actions_);
    int end = STDERR_FILENO + 1;
    if (!plan.descriptors.empty()) end = std::max(end, plan.descriptors.rbegin()->first + 1);
    for (int number = 0; number < end; ++number) {
      if (const auto given = plan.descriptors.find(number); given != plan.descriptors.end()) {
        // Through a copy, so that none is overwritten before its turn.
        const int copy = copies_.emplace_back(fcntl(given->second, F_DUPFD_CLOEXEC, end));
        Note(copy < 0 ? errno : posix_spawn_file_actions_adddup2(&actions_, copy, number));
      } else if (number <= STDERR_FILENO) {
        Note(posix_spawn_file_actions_addopen(&actions_, number, "/dev/null",
                                              number == STDIN_FILENO ? O_RDONLY : O_WRONLY, 0));
      } else {
        Note(posix_spawn_file_actions_addclose(&actions_, number));
      }
    }
    Note(posix_spawn_file_actions_addclosefrom_np(&actions_, end));
    if (!plan.folder.empty()) Note(posix_spawn_file_actions_addchdir_np(&actions_, plan.folder.c_str()));
  }
  SpawnActions(const SpawnActions&) = delete;
  SpawnActions& operator=(const SpawnActions&) = delete;
  ~SpawnActions() {
    for (const int copy : copies_) close(copy);
    posix_spawn_file_actions_destroy(&actions_);
  }

  const posix_spawn_file_actions_t* get() const { return &actions_; }
  int error() const { return error_; }

 private:
  void Note(int error) { error_ = error_ != 0 ? error_ : error; }

  posix_spawn_file_actions_t actions_{};
  std::vector<int> copies_;
  int error_ = 0;
};

// Returns an errno.
int Spawn(const ChildProcess::Plan& plan, pid_t& id) {
  const SpawnActions actions(plan);
  if (actions.error() != 0) return actions.error();
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&id, plan.arguments[0].c_str(), actions.get(), &attributes,
                                 PointersTo(plan.arguments).data(),
                                 plan.environment ? PointersTo(*plan.environment).data() : environ);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

Result<ChildProcess> ChildProcess::Start(const Plan& plan) {
  const std::string& program = plan.arguments.at(0);
  pid_t id = 0;
  const int error = Spawn(plan, id);
  if (error == 0) return ChildProcess(id);
  return Status::IOError("cannot run ", Printable(program), plan.folder.empty() ? "" : " in ",
                         Printable(plan.folder), ": ", std::generic_category().message(error));
}

ChildProcess::ChildProcess(ChildProcess&& other) noexcept
    : id_(std::exchange(other.id_, 0)), status_(other.status_) {}

ChildProcess& ChildProcess::operator=(ChildProcess&& other) noexcept {
  ChildProcess taken(std::move(other));
  std::swap(id_, taken.id_);
  std::swap(status_, taken.status_);
  return *this;
}

ChildProcess::~ChildProcess() {
  Signal(SIGKILL);
  Wait();
}

void ChildProcess::Signal(int signal) const {
  // It may have left its group.
  if (id_ != 0 && kill(-id_, signal) != 0) kill(id_, signal);
}

void ChildProcess::Reap(int flags) {
  if (id_ != 0 && TEMP_FAILURE_RETRY(waitpid(id_, &status_, flags)) != 0) id_ = 0;
}

int ChildProcess::Wait() {
  Reap(0);
  return status_;
}

std::optional<int> ChildProcess::WaitFor(std::chrono::microseconds limit) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now();;) {
    Reap(WNOHANG);
    if (id_ == 0) return status_;
    const auto waited = std::chrono::ceil<std::chrono::microseconds>(Clock::now() - start);
    if (waited >= limit) return std::nullopt;
    std::this_thread::sleep_for(std::clamp<std::chrono::microseconds>(waited / 8, 200us, 50ms));
  }
}

std::string FindProgram(const std::string& program, const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (program.contains('/')) return fs::absolute(fs::path(folder) / program, error);
  const char* const stated = std::getenv("PATH");
  for (const auto each :
       std::string_view(stated != nullptr ? stated : "/bin:/usr/bin") | std::views::split(':')) {
    const fs::path path = fs::absolute(fs::path(folder) / std::string_view(each) / program, error);
    if (fs::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) return path;
  }
  return program;
}

}  // namespace flatbed
