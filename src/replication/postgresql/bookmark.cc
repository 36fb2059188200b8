#include "replication/postgresql/bookmark.h"

#include "replication/optional_json.h"

namespace flatbed::replication {

// NOLINTBEGIN: the library's macros
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Anatomy::Attribute, id, name, type, modifier, is_dropped, is_streamed,
                                   fill, altered_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Anatomy::Heap, oid, sql_name, file, attached_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Anatomy, oid, membership, is_partitioned, key, attributes, heaps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark, slot, publication, epoch, position, level_at, sequence,
                                   sequenced_at, tables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableBookmark, anatomy, epoch, loaded_at, rows, changes)
// NOLINTEND

namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;

std::string Stored(Json json) {
  json["format"] = kFormat;
  return json.dump();
}

template <typename Stored>
Result<Stored> Read(const std::string& text, Stored (*take)(const Json&)) {
  try {
    const Json json = Json::parse(text);
    if (json.at("format") > kFormat)
      return Mistake("a later Flatbed has written the target's progress; upgrade");
    return take(json);
  } catch (const Json::exception& error) {
    return Status::IOError("the target's progress is damaged, or not that of a PostgreSQL source: ",
                           error.what());
  }
}

}  // namespace

Result<Bookmark> Bookmark::Parse(const std::string& text) {
  if (text.empty()) return Bookmark{};
  return Read<Bookmark>(text, [](const Json& json) { return json.get<Bookmark>(); });
}

std::string Bookmark::Text() const { return Stored(*this); }

Result<TableBookmark> TableBookmark::Parse(const std::string& text) {
  return Read<TableBookmark>(text, [](const Json& json) {
    auto bookmark = json.get<TableBookmark>();
    bookmark.table = std::make_shared<Table>(json.at("table").get<Table>());
    return bookmark;
  });
}

std::string TableBookmark::Text() const {
  Json json = *this;
  json["table"] = *table;
  return Stored(std::move(json));
}

Anatomy AnatomyOf(const Json& json) { return json.get<Anatomy>(); }

}  // namespace flatbed::replication
