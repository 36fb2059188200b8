// The folders of the user who runs this process, as the environment names them.
#pragma once

#include <filesystem>

namespace flatbed {

// The root if HOME is not set.
std::filesystem::path HomeFolder();
// Flatbed's own, within XDG_CONFIG_HOME, XDG_CACHE_HOME and XDG_DATA_HOME.
std::filesystem::path ConfigFolder();
std::filesystem::path CacheFolder();
std::filesystem::path DataFolder();

}  // namespace flatbed
