// Percent-encoding, and paths whose parts are joined by slashes.
#pragma once

#include <string>
#include <string_view>

namespace flatbed {

// Leaves letters, digits, -._~ and the characters of `kept`.
std::string PercentEncoded(std::string_view text, std::string_view kept = "");
// Unlike Arrow's, it leaves plus signs and line ends as they are.
std::string PercentDecoded(std::string_view text);

bool IsLoopback(const std::string& host);

inline std::string_view LastPart(std::string_view path) { return path.substr(path.rfind('/') + 1); }
// Empty if the path has one part.
inline std::string ParentOf(std::string_view path) {
  return std::string(path.substr(0, path.contains('/') ? path.rfind('/') : 0));
}
// Either may be empty.
std::string Joined(std::string_view folder, std::string_view name);

}  // namespace flatbed
