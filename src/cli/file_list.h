// What `flatbed ls` prints: a line for each file or folder, with its size, its time in UTC and its name.
#pragma once

#include "engine/job.h"

namespace flatbed {

// Of the job's source: a folder, a pattern or a file. A database has its tables listed.
Status PrintFiles(const Job& job);

}  // namespace flatbed
