// Reads one data file through the engine, on all threads.
#pragma once

#include <functional>

#include "replication/layout/change_rows.h"
#include "replication/layout/file_plan.h"

namespace flatbed::replication::layout {

struct Reading {
  // Gets the rows in order, from one thread at a time, and with the number of those before them. A file
  // without rows gives one batch without any. The rows of a file that is refused may have begun to come.
  std::function<Status(ChangeRows, int64_t)> take;
  // Called when the engine has learned how values are spelled, and the rows so far are void. Left out, all of
  // the file is surveyed first.
  std::function<void()> start_again;
};

FileReport ReadFile(const Task& task, const FilePlan& plan, const Reading& reading);

}  // namespace flatbed::replication::layout
