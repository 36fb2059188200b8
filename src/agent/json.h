// JSON, in which the console, its agents and their workers speak.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "base/status.h"

namespace flatbed {

using JsonValue = nlohmann::json;

// On one line.
std::string JsonLine(const JsonValue& value);
// An object of no great depth; anything else is a mistake.
Result<JsonValue> ParseJsonObject(std::string_view text);

// These take a member that is absent or null for an empty one.
const JsonValue& MemberOf(const JsonValue& object, std::string_view key);
std::string TextMember(const JsonValue& object, std::string_view key);
int64_t NumberMember(const JsonValue& object, std::string_view key);
bool FlagMember(const JsonValue& object, std::string_view key);
std::vector<std::string> TextsMember(const JsonValue& object, std::string_view key);

}  // namespace flatbed
