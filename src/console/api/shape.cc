#include "console/api/shape.h"

#include <ranges>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/uri.h"
#include "console/failure.h"

namespace flatbed::console {
namespace {

constexpr size_t kMostItems = 1000;

std::vector<std::string> PartsOf(std::string_view text, char between) {
  auto parts = text | std::views::split(between) | std::ranges::to<std::vector<std::string>>();
  std::erase(parts, "");
  return parts;
}

JsonValue SchemaOfType(std::string_view type) {
  if (type.ends_with("|null"))
    return {{"anyOf", {SchemaOfType(type.substr(0, type.rfind('|'))), {{"type", "null"}}}}};
  const std::string_view inner = type.substr(1, type.size() - 2);
  if (type[0] == '(') return {{"enum", PartsOf(inner, '|')}};
  if (type[0] == '[') return {{"type", "array"}, {"items", SchemaOfType(inner)}};
  if (type[0] == '{') return {{"type", "object"}, {"additionalProperties", SchemaOfType(inner)}};
  if (NamedShapes().contains(type)) return {{"$ref", Formatted("#/components/schemas/{}", type)}};
  if (type == "name") return {{"type", "string"}, {"minLength", 1}, {"maxLength", 200}};
  if (type == "text") return {{"type", "string"}, {"maxLength", 8192}};
  if (type == "document") return {{"type", "string"}, {"maxLength", kMaxDefinitionBytes}};
  if (type == "time") return {{"type", "string"}, {"format", "date-time"}};
  return {{"type", type}};
}

const JsonValue& SchemaReferredTo(const std::string& reference) {
  static const std::map<std::string_view, JsonValue> kSchemas = [] {
    std::map<std::string_view, JsonValue> schemas;
    for (const auto& [name, members] : NamedShapes()) schemas[name] = SchemaOfShape(members);
    return schemas;
  }();
  return kSchemas.at(LastPart(reference));
}

Status Misshapen(const std::string& name, std::string_view demand) {
  return Failure(Http::kMalformed,
                 Formatted("{} {}.", name.empty() ? "The request" : Printable(name), demand));
}

Status CheckString(const std::string& text, const JsonValue& schema, const std::string& name) {
  if (!IsUtf8(text) || text.contains('\0')) return Misshapen(name, "must be text in UTF-8");
  if (const size_t longest = schema.value("maxLength", SIZE_MAX); CountCharacters(text) > longest)
    return Misshapen(name, Formatted("has at most {} characters", longest));
  if (!schema.contains("minLength")) return Status::OK();
  if (Trim(text).empty()) return Misshapen(name, "must not be empty");
  const bool is_one_line = std::ranges::none_of(text, [](char c) { return c >= 0 && c < ' '; });
  return is_one_line ? Status::OK() : Misshapen(name, "must be one line");
}

Status CheckMembers(const JsonValue& object, const JsonValue& schema, const std::string& name) {
  const std::string prefix = name.empty() ? "" : name + '.';
  for (const std::string& key : TextsMember(schema, "required")) {
    if (!object.contains(key)) return Misshapen(prefix + key, "is missing");
  }
  for (const auto& [key, member] : object.items()) {
    const JsonValue& own = MemberOf(MemberOf(schema, "properties"), key);
    const JsonValue& expected = own.is_null() ? MemberOf(schema, "additionalProperties") : own;
    if (expected == false) return Misshapen(prefix + Abridged(key, 100), "is unknown");
    if (!expected.is_null()) ARROW_RETURN_NOT_OK(CheckShape(member, expected, prefix + key));
  }
  return Status::OK();
}

}  // namespace

JsonValue SchemaOfShape(std::string_view members) {
  JsonValue schema = {{"type", "object"},
                      {"properties", JsonValue::object()},
                      {"required", JsonValue::array()},
                      {"additionalProperties", false}};
  for (const std::string& member : PartsOf(members, ' ')) {
    if (member.starts_with("...")) {
      const JsonValue other = SchemaOfShape(NamedShapes().at(member.substr(3)));
      schema["properties"].update(other["properties"]);
      for (const JsonValue& key : other["required"]) schema["required"].push_back(key);
      continue;
    }
    const std::string key = member.substr(0, member.find_first_of("?:"));
    schema["properties"][key] = SchemaOfType(member.substr(member.find(':') + 1));
    if (member[key.size()] != '?') schema["required"].push_back(key);
  }
  return schema;
}

Status CheckShape(const JsonValue& value, const JsonValue& schema, const std::string& name) {
  if (schema.contains("$ref")) return CheckShape(value, SchemaReferredTo(schema["$ref"]), name);
  if (schema.contains("anyOf"))
    return value.is_null() ? Status::OK() : CheckShape(value, schema["anyOf"][0], name);
  if (schema.contains("enum")) {
    const bool is_choice =
        std::ranges::contains(TextsMember(schema, "enum"), value.is_string() ? value.get<std::string>() : "");
    return is_choice ? Status::OK() : Misshapen(name, "must be one of " + JsonLine(schema["enum"]));
  }
  const std::string type = schema["type"];
  if (type == "integer" ? !value.is_number_integer() : type != value.type_name())
    return Misshapen(name, "must be of the type " + type);
  if (value.is_string()) return CheckString(value.get_ref<const std::string&>(), schema, name);
  if (value.is_object()) return CheckMembers(value, schema, name);
  if (!value.is_array()) return Status::OK();
  if (value.size() > kMostItems && schema["items"] != SchemaOfType("object"))
    return Misshapen(name, Formatted("has at most {} items", kMostItems));
  for (const JsonValue& item : value) ARROW_RETURN_NOT_OK(CheckShape(item, schema["items"], name));
  return Status::OK();
}

}  // namespace flatbed::console
