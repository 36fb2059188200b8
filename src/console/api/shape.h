// What a route takes and gives, written once for both the checks of requests and the OpenAPI document.
//
// An object is its members with spaces between: `name:TYPE`, `name?:TYPE` if it may be left out, and
// `...Shape` for those of a named shape. A TYPE is the name of a shape, or name (one short line), text,
// document, time, integer, number, boolean, object, `(this|that)`, `[TYPE]`, `{TYPE}` for a map, or
// `TYPE|null`.
#pragma once

#include <map>
#include <string_view>

#include "agent/json.h"

namespace flatbed::console {

// In shapes.cc.
const std::map<std::string_view, std::string_view>& NamedShapes();

// A JSON Schema, which refers to named shapes as OpenAPI's components.
JsonValue SchemaOfShape(std::string_view members);

// Against such a schema. A failure names the member.
Status CheckShape(const JsonValue& value, const JsonValue& schema, const std::string& name);

}  // namespace flatbed::console
