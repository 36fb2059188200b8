#include "agent/assembly.h"

#include <re2/re2.h>

#include "base/text.h"
#include "definition/apply.h"
#include "definition/complete.h"
#include "definition/load.h"
#include "definition/secrets.h"
#include "expressions/parser.h"
#include "formats/fixed/ruler.h"
#include "values/time_pattern.h"

namespace flatbed::agent {
namespace {

using Shape = YamlNode::Shape;

Result<YamlNode> KeysOf(const JsonValue& document) {
  const std::string yaml = TextMember(document, "yaml");
  const bool is_blank = yaml.find_first_not_of(" \t\r\n") == yaml.npos;
  YamlNode root = *TRY(ParseYaml(is_blank ? "{}" : yaml, TextMember(document, "name"), /*with_lines=*/true));
  if (root.shape != Shape::kMap) return Mistake("{}: expected keys with values", root.place);
  return root;
}

const YamlNode* ValueAt(const YamlNode& map, std::string_view key) {
  for (size_t i = 0; map.shape == Shape::kMap && i < map.items.size(); i += 2) {
    if (map.items[i]->text == key) return map.items[i + 1].get();
  }
  return nullptr;
}

void RemoveKey(YamlNode& map, std::string_view key) {
  for (auto item = map.items.begin(); item != map.items.end(); item += 2) {
    if ((*item)->text != key) continue;
    map.items.erase(item, item + 2);
    return;
  }
}

void SetKey(YamlNode& map, const std::string& key, YamlNode value) {
  RemoveKey(map, key);
  map.items.push_back(std::make_shared<YamlNode>(YamlNode{.text = key, .place = value.place}));
  map.items.push_back(std::make_shared<YamlNode>(std::move(value)));
}

// Those of `stated` beat those of the definition.
Result<YamlNode> OverDefinition(const YamlNode& stated, const JsonValue& definition) {
  if (definition.is_null()) return stated;
  YamlNode keys = TRY(KeysOf(definition));
  if (ValueAt(keys, "name") == nullptr) SetKey(keys, "name", {.text = TextMember(definition, "name")});
  if (ValueAt(stated, "header") != nullptr) RemoveKey(keys, "header_line");
  if (ValueAt(stated, "header_line") != nullptr) RemoveKey(keys, "header");
  for (size_t i = 0; i < stated.items.size(); i += 2) RemoveKey(keys, stated.items[i]->text);
  keys.items.append_range(stated.items);
  return keys;
}

Status AddStep(const JsonValue& step, Feed& feed) {
  const std::string kind = TextMember(step, "kind");
  const std::string key = kind == "validation" ? "rules" : kind == "filter" ? "filter" : "columns";
  const YamlNode keys = TRY(KeysOf(step));
  const YamlNode* const value = ValueAt(keys, key);
  if (value == nullptr || keys.items.size() != 2)
    return Mistake("{}: a {} has the one key {}", keys.place, kind, key);
  if (kind == "validation") {
    ARROW_RETURN_NOT_OK(RulesOf(*value));
    YamlNode rules = *value;
    if (const YamlNode* const earlier = ValueAt(feed.source.keys, key)) {
      ARROW_RETURN_NOT_OK(RulesOf(*earlier));
      rules.items.insert_range(rules.items.begin(), earlier->items);
    }
    SetKey(feed.source.keys, key, std::move(rules));
    return Status::OK();
  }
  Feed own;
  ARROW_RETURN_NOT_OK(ApplyOptions(keys, FeedOptions(), own));
  if (!own.columns.empty() && !feed.columns.empty())
    return Mistake("{}: only one transformation can give the columns", keys.place);
  feed.filters.append_range(own.filters);
  feed.columns.append_range(own.columns);
  feed.places.merge(own.places);
  return Status::OK();
}

Status CheckIsPublic(const YamlNode& map) {
  for (const char* const key : {"passphrase", "webhook"}) {
    if (const YamlNode* const value = ValueAt(map, key))
      return Mistake("{}: a {} is a secret; enter it among the secrets of the feed", value->place, key);
  }
  for (const char* const key : {"smtp", "from"}) {
    if (const YamlNode* const value = ValueAt(map, key))
      return Mistake("{}: {} is for an administrator to set, under Settings", value->place, key);
  }
  for (const char* const key : {"location", "source", "target", "archive", "quarantine", "rejects"}) {
    const YamlNode* const value = ValueAt(map, key);
    if (value != nullptr && HoldsSecret(value->text))
      return Mistake("{}: this address holds a secret; make a connection of it", value->place);
  }
  for (const char* const key : {"source", "target", "alerts"}) {
    if (const YamlNode* const value = ValueAt(map, key)) ARROW_RETURN_NOT_OK(CheckIsPublic(*value));
  }
  return Status::OK();
}

Status CheckSyntax(const std::string& expression, const std::string& place) {
  return At(place, expressions::Parse(expressions::Source{expression}).status());
}

}  // namespace

bool HoldsSecret(std::string_view text) {
  static const RE2 kParameter(
      R"((?is)://.*[?&]([\w-]*(password|secret|token|signature|account_?key)[\w-]*|sig|delegation)=)");
  const std::string shown = WithoutSecrets(text);
  return !text.starts_with(shown.substr(0, shown.find('?'))) ||
         RE2::PartialMatch(std::string(text), kParameter);
}

Status CheckHoldsNoSecret(const JsonValue& document) {
  const Result<YamlNode> keys = KeysOf(document);
  if (keys.ok()) return CheckIsPublic(*keys);
  // A draft is kept even if it is no YAML, so then its text must tell.
  static const RE2 kSecretKey(R"(\b(passphrase|webhook)["']?\s*:)");
  static const RE2 kUrl(R"((\w+://\S+))");
  const std::string yaml = TextMember(document, "yaml");
  bool has_secret = RE2::PartialMatch(yaml, kSecretKey);
  absl::string_view rest = yaml;
  for (std::string url; RE2::FindAndConsume(&rest, kUrl, &url);) has_secret |= HoldsSecret(url);
  return has_secret ? Mistake("the text holds a secret, which belongs to a feed or a connection")
                    : Status::OK();
}

std::string FormatStatedIn(const JsonValue& document) {
  const Result<YamlNode> keys = KeysOf(document);
  const YamlNode* const format = keys.ok() ? ValueAt(*keys, "format") : nullptr;
  return format != nullptr ? Abridged(format->text, 20) : "";
}

Status CheckDefinition(const JsonValue& definition) {
  Definition parsed;
  ARROW_RETURN_NOT_OK(ApplyMap(TRY(KeysOf(definition)), parsed));
  for (const Rule& rule : parsed.rules) ARROW_RETURN_NOT_OK(CheckSyntax(rule.check, rule.place));
  const Encoding encoding = TRY(Encoding::Of(parsed));
  // Without a format, the rest depends on the file.
  if (parsed.format.empty()) return Status::OK();
  ARROW_RETURN_NOT_OK(Complete(parsed));
  for (const Field* field : parsed.AllFields()) {
    if (!field->pattern.empty()) ARROW_RETURN_NOT_OK(AtField(*field, TimePattern::Compile(*field).status()));
  }
  const bool has_ruler = parsed.format == "fixed" && parsed.records.empty();
  return has_ruler ? Ruler::Make(parsed.fields, parsed, encoding).status() : Status::OK();
}

Status CheckStep(const JsonValue& step) {
  const Job job = TRY(AssemblePreview({}, JsonValue::array({step})));
  const std::string name = TextMember(step, "name");
  const auto& rules = job.source_definition.rules;
  const Transformations& steps = job.transformations;
  if (rules.empty() && steps.filters.empty() && steps.columns.empty())
    return Mistake("{}: the {} is empty", name, TextMember(step, "kind"));
  for (const Rule& rule : rules) ARROW_RETURN_NOT_OK(CheckSyntax(rule.check, rule.place));
  for (const std::string& filter : steps.filters) ARROW_RETURN_NOT_OK(CheckSyntax(filter, name));
  for (const auto& [column, expression] : steps.columns) {
    if (expression != "*") ARROW_RETURN_NOT_OK(CheckSyntax(expression, name + ": " + Printable(column)));
  }
  return Status::OK();
}

Result<Feed> AssembleFeed(const JsonValue& plan) {
  const std::string name = TextMember(plan, "name");
  YamlNode keys = TRY(KeysOf(plan));
  ARROW_RETURN_NOT_OK(CheckIsPublic(keys));
  SetKey(keys, "name", {.text = name, .place = name});
  Feed feed = TRY(FeedOf(keys, name));
  feed.folder.clear();
  const JsonValue& secrets = MemberOf(plan, "secrets");
  for (const auto& [side, end] :
       {std::pair<std::string, FeedEnd*>("source", &feed.source), {"target", &feed.target}}) {
    if (!end->definition_file.empty())
      return Mistake("{}: a definition is picked from those that are published", feed.PlaceOf(side));
    end->keys = TRY(OverDefinition(end->keys, MemberOf(plan, side + "_definition")));
    if (std::string passphrase = TextMember(secrets, side + "_passphrase"); !passphrase.empty())
      SetKey(end->keys, "passphrase", {.text = std::move(passphrase), .place = name});
  }
  feed.alerts.webhook = TextMember(secrets, "webhook");
  for (const JsonValue& step : MemberOf(plan, "steps")) ARROW_RETURN_NOT_OK(AddStep(step, feed));
  return feed;
}

Result<Job> AssemblePreview(const JsonValue& definition, const JsonValue& steps) {
  Feed feed;
  feed.source.keys = TRY(OverDefinition(feed.source.keys, definition));
  for (const char* const key : {"connection", "location", "extension"}) RemoveKey(feed.source.keys, key);
  for (const JsonValue& step : steps) ARROW_RETURN_NOT_OK(AddStep(step, feed));
  Job job{.transformations = {
              .filters = feed.filters, .columns = feed.columns, .are_columns_whole = !feed.columns.empty()}};
  ARROW_RETURN_NOT_OK(ApplyKeys(feed.source.keys, job.source_definition));
  return job;
}

Result<Connection> AssembleConnection(const std::string& name, const JsonValue& keys) {
  const auto node_of = [&](this const auto& self, const JsonValue& value) -> YamlNode {
    YamlNode node{.shape = value.is_object() ? Shape::kMap : Shape::kScalar, .place = name};
    if (!value.is_object()) node.text = value.is_string() ? value.get<std::string>() : JsonLine(value);
    for (auto item = value.begin(); value.is_object() && item != value.end(); ++item)
      SetKey(node, item.key(), self(*item));
    return node;
  };
  return ConnectionOf(name, node_of(keys));
}

}  // namespace flatbed::agent
