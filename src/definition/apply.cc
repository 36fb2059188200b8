#include "definition/apply.h"

#include <algorithm>
#include <set>
#include <type_traits>

#include "base/limits.h"
#include "base/text.h"
#include "definition/connection.h"
#include "definition/feed.h"
#include "definition/option_values.h"
#include "definition/replication.h"

namespace flatbed {
namespace {

template <typename Owner>
bool Has(std::span<const Option<Owner>> options, std::string_view key) {
  return std::ranges::contains(options, key, &Option<Owner>::key);
}

template <typename Owner>
Result<const Option<Owner>*> Find(std::span<const Option<Owner>> options, std::string_view key) {
  std::vector<std::string_view> keys;
  for (const auto& option : options) {
    if (option.key == key) return &option;
    keys.push_back(option.key);
  }
  constexpr bool kIsOfFile =
      std::is_same_v<Owner, Definition> || std::is_same_v<Owner, Field> || std::is_same_v<Owner, RecordType>;
  if (kIsOfFile && Has(FieldOptions(), key))
    return Mistake("{} is a key of a field: it belongs under `fields`", Quoted(key));
  if (std::is_same_v<Owner, Feed> && Has(DefinitionOptions(), key))
    return Mistake("{} is a key of a definition: it belongs under `source` or `target`", Quoted(key));
  if ((kIsOfFile || std::is_same_v<Owner, Rule>) && Has(DefinitionOptions(), key))
    return Mistake("{} is a key of the file: it belongs at the top", Quoted(key));
  return Mistake("unknown key {}; did you mean \"{}\"?", Quoted(key), Nearest(key, keys));
}

template <typename Item>
Result<std::vector<Item>> ListOf(const YamlNode& list, std::span<const Option<Item>> options,
                                 std::string_view noun) {
  if (list.shape != YamlNode::Shape::kList) {
    return Mistake("{0}: {1}s: expected a list, with each {1} as \"- {{{2}: ..., {3}: ...}}\"", list.place,
                   noun, options[0].key, options[1].key);
  }
  std::vector<Item> items;
  for (const auto& map : list.items) {
    ARROW_RETURN_NOT_OK(ApplyOptions(*map, options, items.emplace_back(Item{.place = map->place})));
  }
  return items;
}

}  // namespace

template <typename Owner>
Status ApplyOptions(const YamlNode& map, std::span<const Option<Owner>> options, Owner& owner) {
  if (map.shape != YamlNode::Shape::kMap) {
    return Mistake("{}: expected keys with values, such as \"{}: ...\"", map.place, options[0].key);
  }
  std::set<std::string_view> seen;
  for (size_t i = 0; i < map.items.size(); i += 2) {
    const YamlNode& key = *map.items[i];
    const auto found = Find(options, key.text);
    ARROW_RETURN_NOT_OK(At(key.place, found.status()));
    if (!seen.insert(key.text).second) return Mistake("{}: {} is stated twice", key.place, key.text);
    const auto& value = (*found)->value;
    const Status status = value.set(owner, *map.items[i + 1]);
    ARROW_RETURN_NOT_OK(value.takes >= Takes::kControls ? status : At(key.place + ": " + key.text, status));
    if constexpr (requires { owner.places; }) owner.places[key.text] = key.place;
  }
  return Status::OK();
}

template Status ApplyOptions(const YamlNode&, std::span<const Option<Connection>>, Connection&);
template Status ApplyOptions(const YamlNode&, std::span<const Option<Feed>>, Feed&);
template Status ApplyOptions(const YamlNode&, std::span<const Option<Schedule>>, Schedule&);
template Status ApplyOptions(const YamlNode&, std::span<const Option<Alerts>>, Alerts&);
template Status ApplyOptions(const YamlNode&, std::span<const Option<Replication>>, Replication&);

Result<const Option<Definition>*> FindOption(std::string_view key) { return Find(DefinitionOptions(), key); }

Status ApplyMap(const YamlNode& map, Definition& definition) {
  return ApplyOptions(map, DefinitionOptions(), definition);
}

Result<std::vector<Field>> FieldsOf(const YamlNode& list) {
  if (list.items.size() > kMaxColumns) {
    return Mistake("{}: {} pass the limit of {} columns", list.place,
                   Counted(std::ssize(list.items), "field"), WithCommas(kMaxColumns));
  }
  return ListOf(list, FieldOptions(), "field");
}

Result<std::vector<Rule>> RulesOf(const YamlNode& list) { return ListOf(list, RuleOptions(), "rule"); }

Result<std::vector<RecordType>> RecordTypesOf(const YamlNode& list) {
  if (list.items.size() > kMaxRecordTypes) {
    return Mistake("{}: {} pass the limit of {}", list.place, Counted(std::ssize(list.items), "record type"),
                   WithCommas(kMaxRecordTypes));
  }
  return ListOf(list, RecordOptions(), "record");
}

Result<std::vector<Expectation>> ExpectationsOf(const YamlNode& node) {
  const YamlNode list{.shape = YamlNode::Shape::kList, .items = {std::make_shared<const YamlNode>(node)}};
  return ListOf(node.shape == YamlNode::Shape::kMap ? list : node, ExpectationOptions(), "expectation");
}

Result<std::vector<Control>> ControlsOf(const YamlNode& map) {
  if (map.shape != YamlNode::Shape::kMap) {
    return Mistake(
        "{}: controls: expected fields with what they must equal, as in {{rows: \"count(detail)\"}}",
        map.place);
  }
  std::vector<Control> controls;
  for (size_t i = 0; i < map.items.size(); i += 2) {
    const YamlNode& key = *map.items[i];
    const auto expression = option_values::Text(*map.items[i + 1]);
    ARROW_RETURN_NOT_OK(At(key.place + ": " + Printable(key.text), expression.status()));
    controls.push_back({.field = key.text, .expression = *expression, .place = key.place});
  }
  return controls;
}

}  // namespace flatbed
