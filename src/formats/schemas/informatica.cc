#include <map>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/schemas/importers.h"

namespace flatbed {
namespace {

Status AddInformaticaType(const Document& column, DraftField& field) {
  static const std::map<std::string_view, std::string_view> kTypes = {
      {"string", "string"},     {"nstring", "string"},     {"text", "string"},    {"", "string"},
      {"number", "number"},     {"decimal", "number"},     {"numeric", "number"}, {"int", "integer"},
      {"integer", "integer"},   {"bigint", "integer"},     {"long", "integer"},   {"double", "float"},
      {"float", "float"},       {"boolean", "boolean"},    {"date", "date"},      {"time", "time"},
      {"datetime", "datetime"}, {"date/time", "datetime"}, {"binary", "binary"}};
  const auto type = kTypes.find(AsciiLower(column["Type"].text()));
  if (type == kTypes.end()) return Mistake("unknown type {}", Quoted(column["Type"].text()));
  ARROW_ASSIGN_OR_RAISE(const int64_t precision, column["Precision"].Number());
  ARROW_ASSIGN_OR_RAISE(const int64_t scale, column["Scale"].Number());
  field.SetText("type", type->second == "datetime" && scale > 6 ? "datetime(9)" : type->second);
  if (type->second == "number") {
    field.SetDecimal(precision, scale);
  } else if (type->second == "string" && precision > 0) {
    field.Set("max_length", std::to_string(precision));
  } else if (type->second == "integer" && precision > 0 && precision <= 18) {
    field.Set("min", "-" + std::string(precision, '9'));
    field.Set("max", std::string(precision, '9'));
  }
  return Status::OK();
}

}  // namespace

Result<Draft> ImportInformaticaColumns(const Document& document) {
  constexpr auto kKeys = std::to_array<std::string_view>({"name", "type", "precision", "scale"});
  Draft draft;
  for (const Document& column : document["Columns"].items()) {
    DraftField& field = draft.fields.emplace_back(column["Name"].text());
    ARROW_RETURN_NOT_OK(At("column " + Quoted(field.name), AddInformaticaType(column, field)));
    for (const auto& [key, value] : column.entries()) {
      if (!std::ranges::contains(kKeys, AsciiLower(key)))
        draft.omissions.push_back(Formatted("{} of {}", key, Quoted(field.name)));
    }
  }
  return draft;
}

}  // namespace flatbed
