// Another program, started with default signals, in a process group of its own, and with no descriptors but
// those that it is given. Destroying it kills the group and waits.
#pragma once

#include <sys/types.h>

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
    std::map<int, int> descriptors;      // the child's number, and ours; standard input is else /dev/null
    std::string folder;                  // left out, ours
    std::optional<std::vector<std::string>> environment;  // NAME=VALUE; left out, ours
  };

  static Result<ChildProcess> Start(const Plan& plan);
  ChildProcess(ChildProcess&& other) noexcept;
  ChildProcess& operator=(ChildProcess&& other) noexcept;
  ~ChildProcess();

  // To its group. Nothing once it has been waited for.
  void Signal(int signal) const;
  // As waitpid gives it.
  int Wait();

 private:
  explicit ChildProcess(pid_t id) : id_(id) {}

  pid_t id_ = 0;
};

}  // namespace flatbed
