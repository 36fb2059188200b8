#include "replication/layout/bookmark.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <nlohmann/json.hpp>

namespace flatbed::replication::layout {

// NOLINTBEGIN: the library's macros
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, count, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bookmark, folder, starts_over, has_metadata, load_counters, last_load,
                                   last_change, last_change_size, load_count, change_count, loads, changes,
                                   last_arrival)
// NOLINTEND

namespace {

constexpr const char* kFormatKey = "folder_format";
constexpr int kFormat = 1;

}  // namespace

void Tally::Add(const DataFile& file, const FileFacts& facts) {
  ++count;
  hash +=
      XXH3_64bits_withSeed(file.stem.data(), file.stem.size(), file.load ? facts.size ^ facts.modified : 0);
}

std::optional<Bookmark> Bookmark::Parse(const std::string& text) {
  try {
    const auto json = nlohmann::json::parse(text);
    return json.at(kFormatKey) == kFormat ? std::optional(json.get<Bookmark>()) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::string Bookmark::Text() const {
  nlohmann::json json = *this;
  json[kFormatKey] = kFormat;
  return json.dump();
}

bool Bookmark::IsPast(const DataFile& file) const {
  if (!file.load) return !last_change.empty() && !ChangePrecedes(last_change, file.stem);
  const auto last = load_counters.find(file.load->segment);
  return last != load_counters.end() && file.load->counter <= last->second;
}

void Bookmark::Pass(const DataFile& file, const FileFacts& facts) {
  has_metadata |= file.has_metadata;
  last_arrival = std::max(last_arrival, facts.arrived);
  (file.load ? loads : changes).Add(file, facts);
  ++(file.load ? load_count : change_count);
  (file.load ? last_load : last_change) = file.stem;
  if (file.load) {
    load_counters[file.load->segment] = file.load->counter;
  } else {
    last_change_size = facts.size;
  }
}

}  // namespace flatbed::replication::layout
