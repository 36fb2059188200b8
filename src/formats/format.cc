#include "formats/format.h"

#include <algorithm>

#include "base/text.h"
#include "definition/complete.h"
#include "formats/avro/avro.h"
#include "formats/binary/binary.h"
#include "formats/delimited/delimited.h"
#include "formats/delta/delta.h"
#include "formats/fixed/fixed.h"
#include "formats/json/json.h"
#include "formats/orc/orc.h"
#include "formats/parquet/parquet.h"
#include "stores/compression.h"
#include "stores/openpgp/openpgp.h"
#include "stores/seekable.h"
#include "values/zone.h"

namespace flatbed {
namespace {

std::string_view FormatShown(std::string_view first_bytes, bool seems_delimited) {
  for (const Format& format : Formats()) {
    if (!format.magic.empty() && first_bytes.starts_with(format.magic)) return format.name;
  }
  if (seems_delimited) return "";
  // These two could also start a line of text.
  const auto is_control = [](char c) { return c >= 0 && c < '\t'; };
  if (first_bytes.starts_with("ORC") && std::ranges::any_of(first_bytes, is_control)) return "orc";
  std::string start(first_bytes);
  std::erase_if(start, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  return start.starts_with("{\"") || start.starts_with("[{\"") ? "json" : "";
}

std::string_view FormatImplied(std::string_view path, std::string_view extension,
                               std::string_view first_bytes, bool is_target, const Definition& definition) {
  const auto named = std::ranges::find_if(
      Formats(), [&](const Format& format) { return std::ranges::contains(format.extensions, extension); });
  if (named != Formats().end() && named->name != "delimited") return named->name;
  const bool has_name = named != Formats().end();
  if (const auto shown = FormatShown(first_bytes, has_name || definition.delimiter);
      !shown.empty() && definition.records.empty())
    return shown;
  const std::vector<const Field*> fields = definition.AllFields();
  const bool has_lengths = !fields.empty() && std::ranges::all_of(fields, [](const Field* field) {
    return field->length.has_value();
  });
  if (has_lengths && !definition.delimiter) return "fixed";
  // A standard stream has no name to go by, and text is what people pipe.
  const bool is_stream = path == "-" || path.starts_with("/dev/");
  const bool is_described = definition.delimiter || (!is_target && !fields.empty());
  return has_name || is_stream || is_described ? "delimited" : "";
}

}  // namespace

std::span<const Format> Formats() {
  static const std::vector<Format> kFormats = {
      {"delimited",
       {"csv", "tsv", "txt", "dat"},
       "",
       Access::kInOrder,
       OpenDelimitedSource,
       OpenDelimitedSink},
      {"fixed", {}, "", Access::kInOrder, OpenFixedSource, OpenFixedSink},
      {"json", {"jsonl", "json", "ndjson"}, "", Access::kInOrder, OpenJsonSource, OpenJsonSink},
      {"parquet", {"parquet"}, "PAR1\x15", Access::kAnywhere, OpenParquetSource, OpenParquetSink},
      {"avro", {"avro"}, "Obj\x01", Access::kAnywhere, OpenAvroSource, OpenAvroSink},
      {"orc", {"orc"}, "", Access::kAnywhere, OpenOrcSource, OpenOrcSink},
      {"delta", {}, "", Access::kFolder, OpenDeltaSource, OpenDeltaSink},
      {"binary", {}, "", Access::kInOrder, OpenBinarySource, OpenBinarySink},
  };
  return kFormats;
}

std::string_view DelimiterImplied(std::string_view path) {
  return FileName::Of(path).extension == "tsv" ? "\t" : ",";
}

Result<const Format*> SettleFormat(std::string_view path, std::string_view first_bytes, bool is_target,
                                   Definition& definition) {
  const std::string extension = FileName::Of(path).extension;
  if (definition.format != "binary")
    ARROW_RETURN_NOT_OK(openpgp::CheckHasKeys(path, first_bytes, is_target, definition.openpgp));
  if (definition.format.empty()) {
    definition.format = FormatImplied(path, extension, first_bytes, is_target, definition);
  }
  const auto format = std::ranges::find(Formats(), definition.format, &Format::name);
  if (format == Formats().end()) {
    return Mistake("{}: the name does not tell the format; state it, as in {} format=delimited",
                   Printable(path), is_target ? "--out" : "--in");
  }

  if (format->access == Access::kFolder &&
      (is_target ? definition.openpgp.WrapsTarget() : definition.openpgp.WrapsSource()))
    return Mistake("the files of a Delta table cannot be wrapped in OpenPGP");
  if (!definition.delimiter && is_target) definition.delimiter = Token{std::string(DelimiterImplied(path))};
  ARROW_RETURN_NOT_OK(Complete(definition));
  if (is_target && !definition.records.empty()) {
    ARROW_ASSIGN_OR_RAISE(const size_t copied, CopiedRecordType(definition));
    definition.record = definition.records[copied].name;
    definition.fields = FieldsToWrite(definition, definition.records[copied]);
  }
  if (!definition.timezone.empty()) ARROW_RETURN_NOT_OK(Zone::Of(definition));
  return &*format;
}

Result<const Format*> PrepareSource(SourceRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const std::string first_bytes,
                        request.object ? request.object->ReadString(0, 64) : std::string());
  ARROW_ASSIGN_OR_RAISE(const Format* format,
                        SettleFormat(request.path, first_bytes, /*is_target=*/false, request.definition));
  if (format->access == Access::kAnywhere) {
    ARROW_ASSIGN_OR_RAISE(request.object, Seekable(request.object, FileName::Of(request.path).compression));
  }
  return format;
}

}  // namespace flatbed
