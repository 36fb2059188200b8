#include "replication/folder/file_format.h"

#include <ranges>

#include "base/text.h"
#include "formats/folder/file_slot.h"
#include "formats/parquet/parquet.h"
#include "formats/text/text_sink.h"
#include "replication/folder/styles.h"
#include "replication/folder/typed_rows.h"

namespace flatbed::replication::folder {
namespace {

// Replicate's 1,000,000 KB.
constexpr int64_t kDefaultFileSize = 1'000'000'000;

}  // namespace

Result<FileFormat> FileFormat::Of(const Task& task) {
  FileFormat format(task);
  Definition& definition = format.definition_;
  if (definition.format.empty()) definition.format = "delimited";
  if (!definition.max_file_size) definition.max_file_size = kDefaultFileSize;
  ARROW_RETURN_NOT_OK(format.ChooseExtension());
  ARROW_RETURN_NOT_OK(format.CheckKeys());
  ARROW_RETURN_NOT_OK(SettleFormat(format.extension_, "", /*is_target=*/true, definition));

  // A dialect's mistakes show before anything is made.
  const std::vector<Column> columns = {{.name = "a", .type = "NCLOB"}, {.name = "b", .type = "NCLOB"}};
  const Location nowhere{.store = std::make_shared<FileSlot>(nullptr), .path = "trial" + format.extension_};
  ARROW_RETURN_NOT_OK(format.OpenFile(columns, format.RequestFor(columns, nowhere)));
  return format;
}

Status FileFormat::ChooseExtension() {
  const std::string& format = definition_.format;
  if (format != "delimited" && format != "json" && format != "parquet") {
    return At(definition_.PlaceOf("format"),
              Mistake("replicated files are delimited, json or parquet, not {}", format));
  }
  extension_ = format == "delimited" ? ".csv" : "." + format;
  if (!is_text() || definition_.PlaceOf("compression").empty()) return Status::OK();
  const std::string& compression = definition_.compression;
  if (compression == "gzip") {
    extension_ += ".gz";
  } else if (compression != "none" && compression != "uncompressed") {
    return Mistake("{}: the compression of replicated text is gzip or none",
                   definition_.PlaceOf("compression"));
  }
  return Status::OK();
}

Status FileFormat::CheckKeys() const {
  const Definition& keys = definition_;
  for (const auto& [key, is_used] : {std::pair("fields", !keys.fields.empty()),
                                     {"records", !keys.records.empty()},
                                     {"rules", !keys.rules.empty()},
                                     {"unique", !keys.unique.empty()},
                                     {"on_error", keys.on_error != OnError::kRejectFile},
                                     {"partition_by", !keys.partition_by.empty()},
                                     {"schema", !keys.schema.empty()},
                                     {"table_prefix", !keys.table_prefix.empty()},
                                     {"header_line", keys.header_line > 1},
                                     {"first_data_row", keys.first_data_row.has_value()},
                                     {"decimal_mark", keys.number.decimal_mark.has_value()},
                                     {"thousands_mark", keys.number.thousands_mark.has_value()},
                                     {"keep_escape", keys.keep_escape},
                                     {"spreadsheet", keys.spreadsheet}}) {
    if (is_used) return At(keys.PlaceOf(key), Mistake("{} has no place in Replicate's layout", key));
  }
  const Replication& settings = task_->settings;
  if (settings.quote_values != QuoteValues::kNeeded && keys.quote.bytes.empty())
    return Mistake("quote_values needs a quote");
  const std::vector<std::string>& words = settings.boolean_words;
  if (words.size() != 2 || words[0] == words[1] || std::ranges::contains(words, ""))
    return Mistake("boolean_words: expected a word for true and another for false, as in [1, 0]");
  return Status::OK();
}

SinkRequest FileFormat::RequestFor(std::span<const Column> columns, Location location) const {
  SinkRequest request{
      .location = std::move(location), .definition = definition_, .tuning = task_->job.tuning};
  request.definition.fields.reserve(columns.size());
  for (const Column& column : columns) {
    request.definition.fields.push_back(is_text() ? Field{.name = column.name, .declared_type = Type{}}
                                                  : TypedFieldOf(column));
  }
  return request;
}

Result<std::unique_ptr<Sink>> FileFormat::OpenFile(std::span<const Column> columns,
                                                   const SinkRequest& request) const {
  if (!is_text()) return OpenParquetSink(request);
  return OpenTextSink(request, [&](const Definition& definition) {
    Result<std::unique_ptr<Style>> style = MakeStyleOf(columns, definition, task_->settings);
    if (style.ok()) (*style)->may_end_blank = true;
    return style;
  });
}

Result<std::unique_ptr<Encoder>> FileFormat::TakingText(std::span<const Column> columns,
                                                        Result<std::unique_ptr<Encoder>> encoder) const {
  if (is_text() || !encoder.ok()) return encoder;
  return MakeTypingEncoder(columns | std::views::transform(TypedFieldOf) | std::ranges::to<std::vector>(),
                           *std::move(encoder));
}

}  // namespace flatbed::replication::folder
