#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <set>

#include "unit/fixtures.h"

namespace flatbed::test {
namespace {

// Spelled as the source spells them: see NumberedValue.
using Column = std::vector<std::optional<std::string>>;

std::string FloatText(double value) {
  std::array<char, 32> text{};
  return std::isnan(value) ? "NaN"
                           : std::string(text.data(), std::to_chars(text.begin(), text.end(), value).ptr);
}

// Numbers that stay within `width` bits of where they start, or whose steps do.
class Numbers {
 public:
  Numbers(Dice& dice, int width)
      : mask_(width == 0 ? 0 : UINT64_MAX >> (64 - width)),
        base_(dice.OneIn(2) ? dice.Bits() : dice.Pick<uint64_t>({0, -(mask_ / 2), uint64_t{1} << 63})),
        walks_(dice.OneIn(2)) {}

  int64_t Next(Dice& dice) {
    const uint64_t number = base_ + (dice.Bits() & mask_);
    if (walks_) base_ = number;
    return static_cast<int64_t>(number);
  }

 private:
  uint64_t mask_;
  uint64_t base_;
  bool walks_;
};

std::string NumberedValue(Dice& dice, const Type& type, int64_t number, int longest) {
  switch (type.kind) {
    case Kind::kInteger:
      return DecimalText(number);
    case Kind::kDecimal: {
      __int128 bound = 1;
      for (int digit = 0; digit < type.precision; ++digit) bound *= 10;
      const bool is_wide = longest > 20;
      return DecimalText((is_wide ? __int128{number} * (INT64_MAX - 2) : number) % bound, type.scale);
    }
    case Kind::kFloat:
      return FloatText(longest > 20 ? std::bit_cast<double>(number) : static_cast<double>(number) / 100);
    case Kind::kBoolean:
      return number % 2 == 0 ? "false" : "true";
    default: {
      // The same first bytes, and zeros at the end, are what would confuse a key of fixed width.
      const std::string start = std::to_string(number) + std::string(longest, dice.OneIn(4) ? '\0' : 'x');
      const std::string text = start.substr(0, dice.OneIn(2) ? longest : dice.Between(0, longest));
      return longest > 20 ? std::string(text.rbegin(), text.rend()) + "é" : text;
    }
  }
}

Column RandomColumn(Dice& dice, const Field& field, size_t rows, int width) {
  Numbers numbers(dice, width);
  const int longest = dice.Pick({1, 4, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, rows < 2000 ? 1000 : 70});
  const size_t distinct =
      dice.Pick<size_t>({1, 2, 5, 200, 300, 3000, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX});
  const size_t run = dice.Pick({1, 1, 1, 3, 9, 100});
  const size_t null_rarity =
      field.mandatory ? SIZE_MAX : dice.Pick<size_t>({1, 2, 20, 500, SIZE_MAX, SIZE_MAX});
  // An encoding is chosen from the first rows, and must survive those that are unlike them.
  const size_t change_at = dice.OneIn(3) ? dice.Below(rows) : rows;
  std::vector<std::string> seen;
  Column column;
  while (column.size() < rows) {
    const bool has_changed = column.size() >= change_at;
    if (has_changed && dice.OneIn(100)) numbers = Numbers(dice, dice.Between(0, 64));
    const bool is_new = seen.size() < distinct || has_changed;
    if (is_new) {
      const int64_t number = numbers.Next(dice);
      seen.push_back(NumberedValue(dice, field.type(), number, has_changed ? 2 * longest : longest));
    }
    std::optional<std::string> value = is_new ? seen.back() : dice.Pick(seen);
    if (dice.OneIn(null_rarity)) value.reset();
    column.resize(std::min(rows, column.size() + 1 + dice.Below(run)), value);
  }
  return column;
}

Field RandomStoredField(Dice& dice, size_t index) {
  using enum Kind;
  Type type{.kind = dice.Pick({kString, kString, kString, kInteger, kDecimal, kDecimal, kFloat, kBoolean})};
  if (type.kind == kDecimal) {
    type.precision = dice.Pick({2, 9, 10, 18, 19, 38});
    type.scale = dice.Between(0, 2);
  }
  return {.name = "c" + std::to_string(index),
          .declared_type = type,
          .mandatory = !type.IsText() && dice.OneIn(3)};
}

template <typename Reader>
void AppendChunk(parquet::ColumnReader& chunk, Column& column, auto spell) {
  constexpr int kBatch = 512;
  std::array<int16_t, kBatch> levels{};
  std::array<typename Reader::T, kBatch> values{};
  while (chunk.HasNext()) {
    int64_t present = 0;
    const int64_t rows =
        static_cast<Reader&>(chunk).ReadBatch(kBatch, levels.data(), nullptr, values.data(), &present);
    for (int64_t row = 0, next = 0; row < rows; ++row) {
      const bool is_null = levels[row] < chunk.descr()->max_definition_level();
      column.push_back(is_null ? std::nullopt : std::optional<std::string>(spell(values[next++])));
    }
  }
}

void AppendChunk(parquet::ColumnReader& chunk, int scale, Column& column) {
  const auto number = [&](int64_t value) { return DecimalText(value, scale); };
  switch (chunk.type()) {
    case parquet::Type::BOOLEAN:
      return AppendChunk<parquet::BoolReader>(chunk, column,
                                              [](bool value) { return value ? "true" : "false"; });
    case parquet::Type::INT32:
      return AppendChunk<parquet::Int32Reader>(chunk, column, number);
    case parquet::Type::INT64:
      return AppendChunk<parquet::Int64Reader>(chunk, column, number);
    case parquet::Type::DOUBLE:
      return AppendChunk<parquet::DoubleReader>(chunk, column, FloatText);
    case parquet::Type::BYTE_ARRAY:
      return AppendChunk<parquet::ByteArrayReader>(
          chunk, column, [](parquet::ByteArray value) { return std::string(std::string_view(value)); });
    default:
      return AppendChunk<parquet::FixedLenByteArrayReader>(chunk, column, [&](parquet::FLBA value) {
        unsigned __int128 bits = 0;
        for (const uint8_t byte : std::span(value.ptr, 16)) bits = bits << 8 | byte;
        return DecimalText(static_cast<__int128>(bits), scale);
      });
  }
}

// Returns the encodings that the file uses.
std::set<parquet::Encoding::type> WriteAndReadBack(Dice& dice, Definition target,
                                                   const std::vector<Column>& columns,
                                                   const Tuning& tuning = {}, int threads = 1) {
  const TemporaryFolder folder;
  Reading expected{.rows = std::vector<Row>(columns[0].size())};
  for (const Column& column : columns) {
    for (size_t row = 0; row < column.size(); ++row) expected.rows[row].push_back(column[row]);
  }
  target.compression = dice.Pick({"snappy", "none"});
  Job job = JobToWrite(folder, expected.rows, "target.parquet", target);
  job.threads = threads;
  job.tuning = tuning;
  const FileReport report = RunJob(job);
  EXPECT_EQ(report.verdict, Verdict::kOk) << report.reason;

  const auto file = parquet::ParquetFileReader::OpenFile(folder / "target.parquet");
  Reading actual{.rows = std::vector<Row>(file->metadata()->num_rows())};
  std::set<parquet::Encoding::type> encodings;
  for (int index = 0; index < std::ssize(columns); ++index) {
    Column column;
    for (int group = 0; group < file->metadata()->num_row_groups(); ++group) {
      const auto chunks = file->RowGroup(group);
      AppendChunk(*chunks->Column(index), target.fields[index].type().scale, column);
      const auto chunk = chunks->metadata()->ColumnChunk(index);
      encodings.insert(chunk->encodings().begin(), chunk->encodings().end());
    }
    for (size_t row = 0; row < column.size(); ++row) actual.rows.at(row).push_back(column[row]);
  }
  EXPECT_EQ(Difference(expected, actual), "");
  return encodings;
}

void CheckRandomTable(Dice& dice, int threads) {
  Definition target{.encodings = dice.Pick({ParquetEncodings::kCompatible, ParquetEncodings::kCompact})};
  const size_t rows = dice.Between(1, dice.Pick({10, 300, 1500, 6000}));
  std::vector<Column> columns(dice.Between(1, 4));
  for (Column& column : columns) {
    const Field& field = target.fields.emplace_back(RandomStoredField(dice, target.fields.size()));
    column = RandomColumn(dice, field, rows, dice.Between(0, 64));
  }
  Tuning tuning;
  if (dice.OneIn(2)) tuning.page_rows = dice.Between(1, dice.Pick({10, 300, 3000}));
  if (dice.OneIn(2)) tuning.block_bytes = dice.Between(100, 20'000);
  if (dice.OneIn(4) || threads > 1) tuning.split_bytes = dice.Between(5000, 100'000);
  if (dice.OneIn(8)) tuning.held_bytes = dice.Between(0, 50'000);
  for (const auto encoding : WriteAndReadBack(dice, target, columns, tuning, threads)) {
    using enum parquet::Encoding::type;
    EXPECT_TRUE(target.encodings == ParquetEncodings::kCompact || encoding == PLAIN || encoding == RLE ||
                encoding == RLE_DICTIONARY || encoding == PLAIN_DICTIONARY);
  }
}

FLATBED_ON_EVERY_TARGET(Parquet);

TEST_P(Parquet, RandomTablesReadBackEqual) {
  ForSeeds(150, [](Dice& dice) { CheckRandomTable(dice, 1); });
}

TEST_P(Parquet, DeltasOfEveryWidthReadBackEqual) {
  ForSeeds(2, [](Dice& dice) {
    Definition target{.encodings = ParquetEncodings::kCompact};
    std::vector<Column> columns;
    for (int width = 0; width <= 64; ++width) {
      for (const Type& type : {Type{.kind = Kind::kInteger}, Type{.kind = Kind::kDecimal, .precision = 9}}) {
        target.fields.push_back({.name = "c" + std::to_string(columns.size()), .declared_type = type});
        Numbers numbers(dice, width);
        for (auto& value : columns.emplace_back(600))
          value = NumberedValue(dice, type, numbers.Next(dice), 0);
      }
    }
    EXPECT_TRUE(WriteAndReadBack(dice, target, columns).contains(parquet::Encoding::DELTA_BINARY_PACKED));
  });
}

TEST(ParquetDictionaries, ThatOverflowReadBackEqual) {
  ForSeeds(2, [](Dice& dice) {
    Definition target{.encodings = dice.Pick({ParquetEncodings::kCompatible, ParquetEncodings::kCompact})};
    std::vector<Column> columns;
    for (const Kind kind : {Kind::kString, Kind::kInteger, Kind::kFloat}) {
      target.fields.push_back({.name = NameOf({.kind = kind}), .declared_type = Type{.kind = kind}});
      Column& column = columns.emplace_back();
      for (int64_t row = 0; row < 90'000; ++row) {
        column.emplace_back(std::to_string(10'007 * (row < 15'000 ? row % 50 : row) + 1) + "1");
      }
    }
    WriteAndReadBack(dice, target, columns);
  });
}

TEST(Threads, ParquetReadsBackEqual) {
  ForSeeds(30, [](Dice& dice) { CheckRandomTable(dice, dice.Between(2, 4)); });
}

}  // namespace
}  // namespace flatbed::test
