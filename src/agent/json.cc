#include "agent/json.h"

namespace flatbed {

std::string JsonLine(const JsonValue& value) {
  return value.dump(-1, ' ', false, JsonValue::error_handler_t::replace);
}

Result<JsonValue> ParseJsonObject(std::string_view text) {
  // The library copies and prints by recursion.
  constexpr int kDeepest = 32;
  bool is_too_deep = false;
  JsonValue value = JsonValue::parse(
      text, [&](int depth, auto, auto&) { return !(is_too_deep |= depth > kDeepest); },
      /*allow_exceptions=*/false);
  if (is_too_deep) return Mistake("the JSON passes the limit of {} nested levels", kDeepest);
  if (!value.is_object()) return Mistake("expected a JSON object");
  return value;
}

const JsonValue& MemberOf(const JsonValue& object, std::string_view key) {
  static const JsonValue kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string TextMember(const JsonValue& object, std::string_view key) {
  const JsonValue& member = MemberOf(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

int64_t NumberMember(const JsonValue& object, std::string_view key) {
  const JsonValue& member = MemberOf(object, key);
  return member.is_number_integer() ? member.get<int64_t>() : 0;
}

bool FlagMember(const JsonValue& object, std::string_view key) { return MemberOf(object, key) == true; }

std::vector<std::string> TextsMember(const JsonValue& object, std::string_view key) {
  const JsonValue& member = MemberOf(object, key);
  return member.is_array() ? member.get<std::vector<std::string>>() : std::vector<std::string>();
}

}  // namespace flatbed
