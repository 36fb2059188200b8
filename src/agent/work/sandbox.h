// The kernel's fence around a worker's files, behind the checks of definition/confinement.h. It is Landlock,
// which Linux has in full from 5.19 on.
#pragma once

#include <span>
#include <string>

#include "base/status.h"

namespace flatbed::agent {

// From now on this thread, and what it starts, can write only in `folders`. Besides those it can read and run
// only `programs` and the system's software. On a kernel without Landlock it does nothing.
Status EnterSandbox(std::span<const std::string> folders, std::span<const std::string> programs);

}  // namespace flatbed::agent
