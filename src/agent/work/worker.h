// A worker: the process that does one of the console's tasks, confined to what its agent may touch. It reads
// the task from its wire, sends events, and ends when its agent does (docs/console-agents.md).
#pragma once

namespace flatbed::agent {

[[noreturn]] void RunWorker(int threads);

}  // namespace flatbed::agent
