// Another program, started with default signals, in a process group of its own, and with no descriptors but
// those that it is given. Destroying it kills the group and waits.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"

namespace flatbed {

class ChildProcess {
 public:
  struct Plan {
    std::vector<std::string> arguments;  // the first is the program, which is looked for on the PATH
    std::map<int, int> descriptors;      // the child's number, and ours; a standard stream is else /dev/null
    std::string folder;                  // left out, ours
    std::optional<std::vector<std::string>> environment;  // NAME=VALUE; left out, ours
  };

  // A failure says "cannot run PROGRAM", and why.
  static Result<ChildProcess> Start(const Plan& plan);
  ChildProcess(ChildProcess&& other) noexcept;
  ChildProcess& operator=(ChildProcess&& other) noexcept;
  ~ChildProcess();

  // To its group. Nothing once it has been waited for.
  void Signal(int signal) const;
  // As waitpid gives it, also when asked again.
  int Wait();
  // Nothing if it still runs by then.
  std::optional<int> WaitFor(std::chrono::microseconds limit);

 private:
  explicit ChildProcess(pid_t id) : id_(id) {}
  void Reap(int flags);

  pid_t id_ = 0;  // 0 once it has been waited for
  int status_ = -1;
};

// The absolute path of what a child in `folder` would run. A name that is not on the PATH stays as it is.
std::string FindProgram(const std::string& program, const std::string& folder);

}  // namespace flatbed
