#include "replication/folder/metadata_file.h"

#include <sys/utsname.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "base/formatted.h"
#include "replication/folder/names.h"
#include "replication/folder/source_login.h"

namespace flatbed::replication::folder {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr int kOwnFormat = 1;

OrderedJson TimeOf(std::optional<int64_t> microseconds) {
  if (!microseconds) return nullptr;
  return Formatted("{:%FT%T}", std::chrono::sys_time(std::chrono::milliseconds(*microseconds / 1000)));
}

std::string SpellingOf(const Token& token) {
  if (!token.is_raw && !token.bytes.starts_with("0x")) return token.bytes;
  std::string hex = "0x";
  for (const char byte : token.bytes) hex += Formatted("{:02X}", static_cast<uint8_t>(byte));
  return hex;
}

OrderedJson FileInfoOf(const DataFile& file, const std::string& root) {
  const size_t slash = file.path.find('/');
  const size_t dot = file.path.rfind('.');
  return {{"name", file.path.substr(slash + 1, dot - slash - 1)},
          {"extension", file.path.substr(dot + 1)},
          {"location", root + '/' + file.path.substr(0, slash)},
          {"startWriteTimestamp", TimeOf(file.opened_at)},
          {"endWriteTimestamp", TimeOf(file.closed_at)},
          {"firstTransactionTimestamp", TimeOf(file.first_committed_at)},
          {"lastTransactionTimestamp", TimeOf(file.last_committed_at)},
          {"content", file.is_of_changes() ? "changes" : "data"},
          {"recordCount", file.rows},
          {"errorCount", 0}};
}

OrderedJson FormatInfoOf(const Definition& definition) {
  OrderedJson info = {{"format", definition.format}};
  if (definition.format != "delimited") return info;
  info["options"] = {
      {"fieldDelimiter", SpellingOf(*definition.delimiter)},
      {"recordDelimiter", SpellingOf(definition.row_delimiter.value_or(Token{"\n"}))},
      {"nullValue", SpellingOf({definition.null_values.empty() ? "" : definition.null_values[0]})},
      {"quoteChar", SpellingOf(definition.quote)},
      {"escapeChar", SpellingOf(definition.escape)}};
  return info;
}

OrderedJson DataInfoOf(const Table& table, std::string_view suffix, std::span<const Column> columns) {
  OrderedJson listed = OrderedJson::array();
  for (const Column& column : columns) {
    listed.push_back({{"ordinal", listed.size() + 1},
                      {"name", column.name},
                      {"type", column.type},
                      {"length", column.length},
                      {"precision", column.precision},
                      {"scale", column.scale},
                      {"primaryKeyPos", column.key_position}});
  }
  return {{"sourceSchema", table.name.schema}, {"sourceTable", table.name.name},
          {"targetSchema", table.name.schema}, {"targetTable", table.name.name + std::string(suffix)},
          {"tableVersion", table.version},     {"columns", std::move(listed)}};
}

std::string_view HeaderOf(const Definition& definition, const Replication& settings) {
  if (definition.format != "delimited") return "none";
  if (settings.header_types) return definition.HasHeader() ? "names_and_types" : "types";
  return definition.HasHeader() ? "names" : "none";
}

OrderedJson CustomInfoOf(const DataFile& file, const Table& table, const Definition& definition,
                         const Replication& settings) {
  const bool is_delimited = definition.format == "delimited";
  OrderedJson info = {{"flatbedFormat", kOwnFormat},
                      {"header", HeaderOf(definition, settings)},
                      {"encoding", definition.encoding.empty() ? "utf-8" : definition.encoding},
                      {"headerPrefix", settings.header_prefix},
                      {"maskOrder", settings.mask_order == MaskOrder::kBytes ? "bytes" : "number"},
                      {"booleans", is_delimited ? settings.boolean_words : Replication().boolean_words},
                      {"changes", settings.changes == ChangeStyle::kStore ? "store" : "apply"},
                      {"previousFile", file.previous.empty() ? OrderedJson() : OrderedJson(file.previous)}};
  if (!file.is_of_changes()) info["loadFiles"] = file.load_files;
  if (file.is_of_changes()) info["endsTransaction"] = file.ends_transaction;
  info["table"] = nlohmann::json(table);
  return info;
}

}  // namespace

Describer::Describer(const Task& task, const FileFormat& format, const std::string& root)
    : task_(task), format_(format), root_(root), user_(SourceLogin::Of(task).user) {
  if (utsname system{}; uname(&system) == 0) host_ = system.nodename;
}

std::string Describer::Describe(const DataFile& file, const Table& table,
                                std::span<const Column> columns) const {
  const OrderedJson json = {
      {"dfmVersion", "1.1"},
      {"taskInfo",
       {{"name", task_.owner.feed},
        {"sourceEndpoint", task_.job.source},
        {"sourceEndpointType", "PostgreSQL"},
        {"sourceEndpointUser", user_},
        {"replicationServer", host_},
        {"operation", "dataProduced"}}},
      {"fileInfo", FileInfoOf(file, root_)},
      {"formatInfo", FormatInfoOf(format_.definition())},
      {"dataInfo", DataInfoOf(table, file.is_of_changes() ? ChangeSuffixOf(task_.settings) : "", columns)},
      {"customInfo", CustomInfoOf(file, table, format_.definition(), task_.settings)}};
  return json.dump(4, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace flatbed::replication::folder
