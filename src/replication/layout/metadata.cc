#include "replication/layout/metadata.h"

#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/load.h"
#include "formats/schemas/importers.h"
#include "replication/layout/value_check.h"

namespace flatbed::replication::layout {
namespace {

constexpr int kOwnFormat = 1;

Result<Column> ColumnOf(const Document& stated) {
  Column column{.name = stated["name"].text(), .type = stated["type"].text()};
  for (char& letter : column.type) letter = IsLetter(letter) ? static_cast<char>(letter & ~0x20) : letter;
  for (const auto& [key, member] : {std::pair("length", &Column::length),
                                    {"precision", &Column::precision},
                                    {"scale", &Column::scale},
                                    {"primaryKeyPos", &Column::key_position}}) {
    ARROW_ASSIGN_OR_RAISE(const int64_t number, stated[key].Number());
    column.*member = static_cast<int>(std::clamp<int64_t>(number, 0, INT32_MAX));
  }
  return column;
}

Status CheckColumns(const std::vector<Column>& columns) {
  if (columns.empty()) return Mistake("expected JSON with a list under dataInfo.columns");
  std::set<std::string_view> names;
  for (const Column& column : columns) {
    if (column.name.empty() || !names.insert(column.name).second)
      return Mistake("each column needs a name of its own, and one is named {}", Quoted(column.name));
    if (!IsKnownType(column.type))
      return Mistake("the column {} has the unknown type {}", Quoted(column.name), Quoted(column.type));
  }
  return Status::OK();
}

Status ReadOwn(const std::string& text, Metadata& metadata) try {
  const auto info = nlohmann::json::parse(text).at("customInfo");
  if (info.at("flatbedFormat") != kOwnFormat) return Mistake("it was written by a later version of Flatbed");
  const auto previous = info.value("previousFile", nlohmann::json());
  metadata.own = {.table = info.at("table").get<Table>(),
                  .has_header = info.at("header") != "none",
                  .header_prefix = info.at("headerPrefix").get<std::string>(),
                  .mask_order = info.at("maskOrder") == "number" ? MaskOrder::kNumber : MaskOrder::kBytes,
                  .booleans = info.value("booleans", std::vector<std::string>()),
                  .previous_file = previous.is_null() ? "" : previous.get<std::string>(),
                  .load_files = info.value("loadFiles", int64_t{0}),
                  .ends_transaction = info.value("endsTransaction", true)};
  metadata.name = metadata.own->table.name;
  metadata.dialect.encoding = info.value("encoding", "");
  return CheckColumns(metadata.own->table.columns);
} catch (const nlohmann::json::exception& error) {
  return Mistake("in customInfo: {}", Printable(error.what()));
}

// The target's names are those of the folder, and differ where Replicate's task renames tables.
TableName NameOf(const Document& data, std::string_view suffix) {
  TableName name{data["targetSchema"].text(), data["targetTable"].text()};
  if (name.name.ends_with(suffix)) name.name.resize(name.name.size() - suffix.size());
  if (name.name.empty()) name.name = data["sourceTable"].text();
  if (name.schema.empty()) name.schema = data["sourceSchema"].text();
  return name;
}

Result<Metadata> Parse(const std::string& text, std::string_view suffix) {
  const Document document = Document::OfJson(text);
  const Document data = document["dataInfo"];
  Metadata metadata{.name = NameOf(data, suffix)};
  std::multimap<int64_t, Column> columns;
  for (const Document& stated : data["columns"].items()) {
    ARROW_ASSIGN_OR_RAISE(const int64_t ordinal, stated["ordinal"].Number());
    ARROW_ASSIGN_OR_RAISE(Column column, ColumnOf(stated));
    columns.emplace(ordinal, std::move(column));
  }
  metadata.columns.assign_range(columns | std::views::values);
  ARROW_RETURN_NOT_OK(CheckColumns(metadata.columns));
  if (data["tableVersion"]) ARROW_RETURN_NOT_OK(data["tableVersion"].Number().Value(&metadata.version));
  if (const Document count = document["fileInfo"]["recordCount"])
    ARROW_RETURN_NOT_OK(count.Number().Value(&metadata.record_count.emplace()));

  Draft draft{.fields = {DraftField("any")}};
  ARROW_RETURN_NOT_OK(ImportQlikDialect(document["formatInfo"], draft));
  ARROW_ASSIGN_OR_RAISE(metadata.dialect, ParseDefinition(draft.Text(), "formatInfo"));
  metadata.dialect.fields.clear();
  if (document["customInfo"]["flatbedFormat"]) ARROW_RETURN_NOT_OK(ReadOwn(text, metadata));
  return metadata;
}

}  // namespace

Result<Metadata> ReadMetadata(const DataFile& file, const Replication& settings) {
  ARROW_ASSIGN_OR_RAISE(const std::string text, ReadSchemaText(file.MetadataPath()));
  Result<Metadata> metadata = Parse(text, file.is_in_change_folder ? settings.change_suffix : "");
  if (metadata.ok()) return metadata;
  return Refuse({ErrorCode::kDamagedFile,
                 Formatted("{}.dfm cannot be used: {}", Printable(file.stem), metadata.status().message())});
}

}  // namespace flatbed::replication::layout
