#include <map>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/schemas/importers.h"

namespace flatbed {
namespace {

Status AddQlikType(const Document& column, DraftField& field) {
  static const std::map<std::string_view, std::string_view> kTypes = {
      {"string", "string"}, {"wstring", "string"},    {"clob", "string"},    {"nclob", "string"},
      {"bytes", "binary"},  {"blob", "binary"},       {"real4", "float"},    {"real8", "float"},
      {"int1", "integer"},  {"int2", "integer"},      {"int4", "integer"},   {"int8", "integer"},
      {"uint1", "integer"}, {"uint2", "integer"},     {"uint4", "integer"},  {"uint8", "decimal(20,0)"},
      {"date", "date"},     {"datetime", "datetime"}, {"numeric", "number"}, {"boolean", "boolean"},
      {"time", "time"}};
  const std::string name = AsciiLower(column["type"].text());
  const auto type = kTypes.find(name);
  if (type == kTypes.end()) return Mistake("unknown type {}", Quoted(column["type"].text()));
  ARROW_ASSIGN_OR_RAISE(const int64_t length, column["length"].Number());
  ARROW_ASSIGN_OR_RAISE(const int64_t precision, column["precision"].Number());
  ARROW_ASSIGN_OR_RAISE(const int64_t scale, column["scale"].Number());
  field.SetText("type", type->second);
  // Replicate writes up to nine decimals of a second, also where the scale is 0.
  if (name == "datetime" && (scale < 1 || scale > 6)) field.SetText("type", "datetime(9)");
  if (name == "numeric") field.SetDecimal(precision, scale);
  if (name == "uint8") field.Set("min", "0");
  if (type->second == "integer" && name != "int8") field.SetRange(8 * (name.back() - '0'), name[0] != 'u');
  if (name.ends_with("string") && length > 0) field.Set("max_length", std::to_string(length));
  if (name == "bytes" && length > 0)
    field.Set("max_length", std::to_string(2 * std::min<int64_t>(length, INT32_MAX / 2)));
  return Status::OK();
}

}  // namespace

Status ImportQlikDialect(const Document& format_info, Draft& draft) {
  static const std::map<std::string_view, std::string_view> kKeys = {{"fieldDelimiter", "delimiter"},
                                                                     {"recordDelimiter", "row_delimiter"},
                                                                     {"quoteChar", "quote"},
                                                                     {"escapeChar", "escape"}};
  if (format_info["format"]) draft.SetText("format", format_info["format"].text());
  const Document options = format_info["options"];
  for (const auto& [key, value] : options.entries()) {
    const std::string text = value.text();
    if (!value || (key == "escapeChar" && (text.empty() || text == options["quoteChar"].text()))) continue;
    if (key == "nullValue") {
      const auto bytes = text.starts_with("0x") ? DecodeHex(text.substr(2)) : text;
      if (!bytes || !IsUtf8(*bytes)) return Mistake("the nullValue {} is no UTF-8 text", Quoted(text));
      draft.SetList("null_values", {&*bytes, 1});
    } else if (kKeys.contains(key)) {
      draft.SetText(kKeys.at(key), text);
    } else {
      draft.omissions.push_back("the format option " + key);
    }
  }
  return Status::OK();
}

Result<Draft> ImportQlikMetadata(const Document& document) {
  const Document data = document["dataInfo"];
  if (!data["columns"].is_list()) return Mistake("a .dfm file is JSON with a list under dataInfo.columns");
  Draft draft;
  if (!data["targetTable"].text().empty()) draft.SetText("name", data["targetTable"].text());
  if (const Document file = document["fileInfo"]; file["recordCount"])
    draft.Remark(Formatted("from the metadata of {}, whose recordCount is {}", file["name"].text(),
                           file["recordCount"].text()));
  ARROW_RETURN_NOT_OK(ImportQlikDialect(document["formatInfo"], draft));

  std::multimap<int64_t, Document> columns;
  for (const Document& column : data["columns"].items()) {
    ARROW_ASSIGN_OR_RAISE(const int64_t ordinal, column["ordinal"].Number());
    columns.emplace(ordinal, column);
  }
  // Changes have many rows for one key, and their files do not always say what they are.
  const bool has_changes =
      document["fileInfo"]["content"].text() == "changes" || data["targetTable"].text().ends_with("__ct") ||
      (!columns.empty() && columns.begin()->second["name"].text().starts_with("header__"));
  std::multimap<int64_t, std::string> key;
  for (const auto& [ordinal, column] : columns) {
    DraftField& field = draft.fields.emplace_back(column["name"].text());
    ARROW_RETURN_NOT_OK(At("column " + Quoted(field.name), AddQlikType(column, field)));
    ARROW_ASSIGN_OR_RAISE(const int64_t place, column["primaryKeyPos"].Number());
    if (place > 0 && has_changes) field.Remark("of the table's primary key, which repeats among changes");
    if (place > 0 && !has_changes) key.emplace(place, field.name);
  }
  ARROW_RETURN_NOT_OK(draft.SetPrimaryKey(key | std::views::values | std::ranges::to<std::vector>()));
  return draft;
}

}  // namespace flatbed
