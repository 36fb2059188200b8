#include "base/user_folders.h"

#include <cstdlib>

namespace flatbed {
namespace {

std::filesystem::path FolderInVariable(const char* variable, const std::filesystem::path& otherwise) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace

std::filesystem::path HomeFolder() { return FolderInVariable("HOME", "/"); }

std::filesystem::path ConfigFolder() {
  return FolderInVariable("XDG_CONFIG_HOME", HomeFolder() / ".config") / "flatbed";
}

std::filesystem::path CacheFolder() {
  return FolderInVariable("XDG_CACHE_HOME", HomeFolder() / ".cache") / "flatbed";
}

std::filesystem::path DataFolder() {
  return FolderInVariable("XDG_DATA_HOME", HomeFolder() / ".local/share") / "flatbed";
}

}  // namespace flatbed
