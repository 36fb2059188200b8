// Lets nlohmann's macros read an optional text, which its version 3.12 only writes.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

template <>
struct nlohmann::adl_serializer<std::optional<std::string>> {
  template <typename Json>
  static void to_json(Json& json, const std::optional<std::string>& text) {
    json = text ? Json(*text) : Json();
  }
  template <typename Json>
  static void from_json(const Json& json, std::optional<std::string>& text) {
    text = json.is_null() ? std::nullopt : std::optional(json.template get<std::string>());
  }
};
