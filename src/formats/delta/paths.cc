#include "formats/delta/paths.h"

#include <algorithm>
#include <random>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"

namespace flatbed::delta {
namespace {

// The end of an absolute path, if its start is the table's folder.
std::optional<std::string> NameWithin(const Location& table, const std::string& path) {
  constexpr size_t kLongestPath = 4096;
  if (path.size() > kLongestPath || path.contains('\0')) return std::nullopt;
  for (size_t slash = path.rfind('/'); slash != 0; slash = path.rfind('/', slash - 1)) {
    std::string name = path.substr(slash + 1);
    if (StaysInside(name) && table.store->IsSameFile(path, PathOf(table, name))) return name;
  }
  return std::nullopt;
}

}  // namespace

bool StaysInside(std::string_view name) {
  const auto is_parent = [](auto part) { return std::string_view(part) == ".."; };
  return !name.empty() && !name.starts_with('/') && !name.contains('\0') &&
         std::ranges::none_of(std::views::split(name, '/'), is_parent);
}

Status DamagedTable(std::string_view why) {
  return Refuse({ErrorCode::kDamagedFile, Formatted("the Delta table is damaged: {}", why)});
}

Status InFile(std::string_view name, const Status& status) {
  const Refusal* refusal = RefusalOf(status);
  if (refusal == nullptr) return status;
  return Refuse({refusal->code, Formatted("{}: {}", Printable(name), refusal->message)});
}

std::string PathOf(const Location& table, std::string_view name) {
  return name.empty() && !table.path.ends_with('/') ? table.path + '/' : Joined(table.path, name);
}

std::string LogName(int64_t version, std::string_view ending) {
  return Formatted("{}/{:020}.{}", kLogFolder, version, ending);
}

Result<std::shared_ptr<Object>> OpenInTable(const Location& table, std::string_view name) {
  const std::string path = PathOf(table, name);
  const std::optional<ObjectInfo> found = TRY(table.store->Find(path));
  if (!found || found->is_folder) {
    return Refuse({ErrorCode::kDamagedFile,
                   Formatted("this version of the Delta table needs {}, which is missing", Printable(name))});
  }
  return table.store->Open(path);
}

Result<std::string> NameOfUri(const Location& table, std::string_view uri, std::string_view folder) {
  std::string path = PercentDecoded(uri);
  const size_t scheme_end = uri.find(":/");
  const bool has_scheme = scheme_end < uri.find('/');
  if (uri.starts_with("file:/")) path.erase(0, uri.starts_with("file:///") ? 7 : 5);
  if (path.starts_with('/')) {
    if (auto name = NameWithin(table, path)) return *std::move(name);
  } else if (!has_scheme && StaysInside(path)) {
    return std::string(folder) + path;
  }
  return Refuse({ErrorCode::kUnsupported,
                 Formatted("the Delta log names {}, which is outside the table's folder", Quoted(uri))});
}

std::string UriOfName(std::string_view name) { return PercentEncoded(name, "/="); }

std::string UuidText(std::string_view bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at >= 4 && at <= 10 && at % 2 == 0) text += '-';
    text += Formatted("{:02x}", static_cast<uint8_t>(bytes[at]));
  }
  return text;
}

std::string RandomUuid() {
  std::random_device random;
  std::string bytes(16, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return UuidText(bytes);
}

}  // namespace flatbed::delta
