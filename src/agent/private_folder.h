// The folder in which a console or an agent keeps its own. Only its owner can enter it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "stores/store.h"

namespace flatbed::agent {

struct PrivateFolder {
  // Creates it, and keeps other processes from using it. Left out, it is $XDG_DATA_HOME/flatbed/`name`.
  static Result<PrivateFolder> Claim(const std::string& stated, std::string_view name);

  std::string path;  // absolute, and through no link
  std::unique_ptr<Lock> lock;
};

// The folders as they are now, through any links. One that overlaps `own` is a mistake.
Result<std::vector<std::string>> FoldersApartFrom(const std::string& own,
                                                  std::span<const std::string> folders);

Status MakePrivateFolder(const std::string& path);
// Nothing if it is absent.
Result<std::optional<std::string>> ReadPrivateFile(const std::string& path);
// Whole, and durable when it returns.
Status WritePrivateFile(const std::string& path, std::string_view bytes);

}  // namespace flatbed::agent
