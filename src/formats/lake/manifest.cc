#include "formats/lake/manifest.h"

#include <nlohmann/json.hpp>

#include "base/formatted.h"
#include "base/uri.h"
#include "formats/delta/log.h"
#include "formats/delta/paths.h"
#include "stores/content_hash.h"
#include "values/numbers.h"

namespace flatbed::lake {
namespace {

using delta::Json;

constexpr std::string_view kMagic = "flatbed manifest ";
constexpr int64_t kFormatVersion = 1;

std::string FirstLineFor(std::string_view rest) {
  return Formatted("{}{} {}", kMagic, kFormatVersion, ContentHash::Of(rest));
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

// Paths are percent-escaped, since they need not be UTF-8.
std::string PathFrom(const Json& escaped) { return PercentDecoded(escaped.get<std::string>()); }

}  // namespace

std::string Manifest::ToText() const {
  Json json = {{"serial", serial},
               {"layout", layout},
               {"home", home},
               {"files", Json::array()},
               {"removed", Json::array()},
               {"columns", Json::array()},
               {"rows", rows},
               {"first_live", first_live},
               {"base_version", base_version},
               {"is_own_table", is_own_table},
               {"undone", undone}};
  for (const LoadedFile& file : files)
    json["files"].push_back(Json::array({delta::UriOfName(file.path), file.size, file.rows, file.xxh128}));
  for (const std::string& path : removed) json["removed"].push_back(delta::UriOfName(path));
  for (const StoredColumn& column : columns)
    json["columns"].push_back(Json::array({column.name, column.type, column.native}));
  const std::string rest = json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' + receipt;
  return FirstLineFor(rest) + '\n' + rest;
}

Result<Manifest> Manifest::FromText(std::string_view text) try {
  std::string_view first_line = TakeLine(text);
  if (first_line != FirstLineFor(text)) {
    first_line.remove_prefix(first_line.starts_with(kMagic) ? kMagic.size() : first_line.size());
    if (ParseInteger(first_line.substr(0, first_line.find(' '))).value_or(0) > kFormatVersion)
      return Status::IOError("a later version of Flatbed wrote this manifest; upgrade to go on");
    return Status::IOError("this manifest is damaged; restore it, or load into a new target");
  }
  const Json json = delta::ParseJson(TakeLine(text));
  Manifest manifest{.serial = json.at("serial"),
                    .layout = json.at("layout"),
                    .home = json.at("home"),
                    .receipt = std::string(text),
                    .rows = json.at("rows"),
                    .first_live = json.at("first_live"),
                    .base_version = json.at("base_version"),
                    .is_own_table = json.at("is_own_table")};
  json.at("undone").get_to(manifest.undone);
  for (const Json& file : json.at("files"))
    manifest.files.push_back({PathFrom(file.at(0)), file.at(1), file.at(2), file.at(3)});
  for (const Json& path : json.at("removed")) manifest.removed.push_back(PathFrom(path));
  for (const Json& column : json.at("columns"))
    manifest.columns.push_back({column.at(0), column.at(1), column.at(2)});

  // What a manifest names may be deleted.
  for (const LoadedFile& file : manifest.files) {
    if (!delta::StaysInside(file.path))
      return Status::IOError("this manifest names a file outside its target");
  }
  if (!std::ranges::all_of(manifest.removed, delta::StaysInside))
    return Status::IOError("this manifest removes a file outside its target");
  return manifest;
} catch (const Json::exception& error) {
  return Status::IOError("this manifest is malformed: ", delta::CauseOf(error));
}

}  // namespace flatbed::lake
