// Makes the rows of a Table from PostgreSQL's own text. A load and a stream both go through here, so that
// they cannot disagree about a value.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "databases/reading/row_stream.h"
#include "formats/avro/column_builder.h"
#include "replication/table.h"

namespace flatbed::replication {

// The sessions that give the text need these settings.
inline constexpr std::string_view kTextSettings =
    "SET TimeZone = 'UTC'; SET bytea_output = 'hex'; SET lc_monetary = 'C';";

// One thread uses it at a time.
class TextColumn {
 public:
  explicit TextColumn(const Column& column);

  // `text` has a margin (base/scratch.h).
  void Append(std::string_view text) {
    builder_.AppendVariable(spelling_ == Spelling::kSame ? text : Respelled(text));
  }
  void AppendNull() { builder_.AppendNull(); }
  std::shared_ptr<arrow::ArrayData> Finish(size_t rows) { return builder_.Finish(rows); }

 private:
  enum class Spelling : uint8_t { kSame, kBoolean, kBytes, kInstant };

  std::string_view Respelled(std::string_view text);

  Spelling spelling_ = Spelling::kSame;
  avro::ColumnBuilder builder_{arrow::utf8(), /*is_nullable=*/true};
  Pile<char> respelled_;
};

// One value, as a TextColumn takes it.
std::string Respelled(const Column& column, std::string_view text);

// Of the lines of a COPY in text format.
std::unique_ptr<RowDecoder> MakeCopyTextDecoder(const Table& table);

}  // namespace flatbed::replication
