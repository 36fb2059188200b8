#include "definition/feed.h"

#include <filesystem>

#include "base/text.h"
#include "definition/apply.h"
#include "definition/load.h"
#include "definition/replication.h"

namespace flatbed {
namespace {

using Items = std::vector<std::shared_ptr<const YamlNode>>;

// Takes the keys that `is_wanted` out of a map, with their values.
Items Take(YamlNode& map, auto is_wanted) {
  Items taken;
  Items kept;
  for (size_t i = 0; i < map.items.size(); i += 2) {
    Items& into = is_wanted(map.items[i]->text) ? taken : kept;
    into.insert(into.end(), {map.items[i], map.items[i + 1]});
  }
  map.items = std::move(kept);
  return taken;
}

bool IsOfTargetTable(std::string_view key) {
  const auto option = FindOption(key);
  return option.ok() && (*option)->topic == (*FindOption("allow_shrink"))->topic;
}

bool IsOfFeedSource(std::string_view key) {
  const auto option = std::ranges::find(FeedOptions(), key, &Option<Feed>::key);
  return option != FeedOptions().end() && option->topic != FeedOptions()[0].topic;
}

bool IsOfReplication(std::string_view key) {
  return std::ranges::contains(ReplicationOptions(), key, &Option<Replication>::key);
}

// `keys` are those that stood at the top.
Status TakeReplicationKeys(Items keys, Feed& feed) {
  keys.append_range(Take(feed.source.keys, IsOfReplication));
  keys.append_range(Take(feed.target.keys, IsOfReplication));
  for (size_t i = 0; i < keys.size(); i += 2) {
    const YamlNode& key = *keys[i];
    if (feed.mode != Mode::kReplicate) return Mistake("{}: {} needs mode: replicate", key.place, key.text);
    if (!feed.places.emplace(key.text, key.place).second)
      return Mistake("{}: {} is stated twice", key.place, key.text);
  }
  feed.replication.items = std::move(keys);
  return ReplicationOf(feed).status();
}

Status CheckEndKeys(const FeedEnd& end, bool is_source) {
  std::vector<std::string_view> known = {"location", "definition"};
  for (const auto& option : DefinitionOptions()) known.push_back(option.key);
  for (const auto& option : ReplicationOptions()) known.push_back(option.key);
  for (const auto& option : FeedOptions()) {
    if (is_source && IsOfFeedSource(option.key)) known.push_back(option.key);
  }
  for (size_t i = 0; i < end.keys.items.size(); i += 2) {
    const YamlNode& key = *end.keys.items[i];
    if (std::ranges::contains(known, key.text)) continue;
    if (std::ranges::contains(FeedOptions(), key.text, &Option<Feed>::key))
      return Mistake("{}: {} is a key of the feed: it belongs at the top", key.place, Quoted(key.text));
    return Mistake("{}: unknown key {}; did you mean \"{}\"?", key.place, Quoted(key.text),
                   Nearest(key.text, known));
  }
  return Status::OK();
}

// Under names such as "schedule.cron".
void KeepPlacesWithin(const YamlNode& top, Feed& feed) {
  for (size_t i = 0; i < top.items.size(); i += 2) {
    const std::string& group = top.items[i]->text;
    if (group != "schedule" && group != "alerts") continue;
    const Items& keys = top.items[i + 1]->items;
    for (size_t k = 0; k < keys.size(); k += 2) feed.places[group + "." + keys[k]->text] = keys[k]->place;
  }
}

}  // namespace

Result<Feed> LoadFeed(const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const auto written, LoadYaml(path, "the feed"));
  ARROW_ASSIGN_OR_RAISE(const auto expanded, WithVariablesExpanded(*written));
  return FeedOf(*expanded, path);
}

Result<Feed> FeedOf(const YamlNode& root, const std::string& path) {
  const std::filesystem::path file = path;
  Feed feed{.name = file.stem(), .path = path, .folder = file.parent_path()};

  // Keys about the source or the target can stand at the top, or under the end that they are about.
  YamlNode top = root;
  const bool is_map = top.shape == YamlNode::Shape::kMap;
  const Items of_target = is_map ? Take(top, IsOfTargetTable) : Items();
  const Items of_replication = is_map ? Take(top, IsOfReplication) : Items();
  ARROW_RETURN_NOT_OK(ApplyOptions(top, FeedOptions(), feed));
  ARROW_RETURN_NOT_OK(TakeReplicationKeys(of_replication, feed));
  feed.target.keys.items.append_range(of_target);
  const YamlNode of_source{.shape = YamlNode::Shape::kMap, .items = Take(feed.source.keys, IsOfFeedSource)};
  for (size_t i = 0; i < of_source.items.size(); i += 2) {
    const YamlNode& key = *of_source.items[i];
    if (feed.places.contains(key.text)) return Mistake("{}: {} is stated twice", key.place, key.text);
  }
  ARROW_RETURN_NOT_OK(ApplyOptions(of_source, FeedOptions(), feed));
  ARROW_RETURN_NOT_OK(CheckEndKeys(feed.source, /*is_source=*/true));
  ARROW_RETURN_NOT_OK(CheckEndKeys(feed.target, /*is_source=*/false));

  KeepPlacesWithin(top, feed);

  for (const std::string_view key : {"source", "target"}) {
    if (!feed.places.contains(key)) return Mistake("{}: a feed needs a {}", Printable(path), key);
  }
  if (Trim(feed.name).empty()) return Mistake("{}: the name is empty", feed.PlaceOf("name"));
  if (feed.mode == Mode::kReplace && !feed.watermark.field.empty())
    return Mistake("{}: with a watermark, replace would keep only the newest rows", feed.PlaceOf("mode"));
  for (const std::string_view key : {"lookback", "null_watermark"}) {
    if (feed.places.contains(key) && feed.watermark.field.empty())
      return Mistake("{}: {} needs a watermark", feed.PlaceOf(key), key);
  }
  return feed;
}

}  // namespace flatbed
