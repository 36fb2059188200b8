// The user's program that each published data file is handed to. No shell comes between.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replication/folder/manifest.h"
#include "replication/task.h"

namespace flatbed::replication::folder {

class PostCommand {
 public:
  explicit PostCommand(const Task& task);

  // In a confined process. Run asks too; this is for asking before any file is published.
  static Status CheckIsAllowed(const Task& task, const std::string& full_path = "{file}");
  // Waits for it. Returns nothing if it succeeded, or why it is to be tried again; any other end is a
  // failure.
  Result<std::optional<std::string>> Run(const Delivery& file, const std::string& full_path) const;

 private:
  const Task& task_;
  std::string folder_;
  std::vector<std::string> environment_;  // ours, without the source's password
};

}  // namespace flatbed::replication::folder
