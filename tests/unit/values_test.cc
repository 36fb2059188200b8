#include <algorithm>

#include "base/text.h"
#include "support/random_values.h"
#include "unit/fixtures.h"
#include "values/column_printer.h"

namespace flatbed::test {
namespace {

// The longest cell chooses the vector loop, so some columns have only short ones.
std::vector<std::string> RandomCells(Dice& dice, const Field& field, int most_rows) {
  const int digits = dice.Pick({3, 6, 14, 19, 19, 23, 40});
  const size_t mutation_rarity = dice.Pick({2, 10, 1'000'000});
  std::vector<std::string> texts(dice.Between(0, most_rows));
  for (std::string& text : texts) {
    if (!dice.OneIn(20)) text = RandomText(dice, field, digits);
    while (dice.OneIn(mutation_rarity)) Mutate(dice, text);
  }
  return texts;
}

void CompareKindsWithReference(std::initializer_list<Kind> kinds, uint64_t seeds) {
  ForSeeds(seeds, [&](Dice& dice) {
    const Field field = RandomField(dice, dice.Pick(kinds));
    EXPECT_EQ(DifferenceFromReference(field, RandomCells(dice, field, 400)), "");
  });
}

FLATBED_ON_EVERY_TARGET(Values);

TEST_P(Values, IntegersAndBooleansEqualTheReference) {
  CompareKindsWithReference({Kind::kInteger, Kind::kInteger, Kind::kBoolean}, 400);
}

TEST_P(Values, FloatsEqualStrtodBitForBit) { CompareKindsWithReference({Kind::kFloat}, 1500); }

TEST_P(Values, DatesAndTimesEqualTheReference) {
  CompareKindsWithReference({Kind::kDate, Kind::kTime, Kind::kDateTime, Kind::kTimestamp}, 500);
}

TEST_P(Values, DecimalsOfEveryPrecisionAndScaleEqualTheReference) {
  ForSeeds(2, [](Dice& dice) {
    for (int precision = 1; precision <= kMaxDecimalDigits; ++precision) {
      for (int scale = 0; scale <= precision; ++scale) {
        const Field field{.declared_type =
                              Type{.kind = Kind::kDecimal, .precision = precision, .scale = scale}};
        ASSERT_EQ(DifferenceFromReference(field, RandomCells(dice, field, 200)), "");
      }
    }
  });
}

TEST_P(Values, EveryYearHasItsLeapDayOrLacksIt) {
  std::vector<std::string> texts;
  for (int year = 0; year <= 9999; ++year) {
    for (const char* day : {"-02-29", "-03-01"})
      texts.push_back(std::to_string(10'000 + year).substr(1) + day);
  }
  EXPECT_EQ(DifferenceFromReference({.declared_type = Type{.kind = Kind::kDate}}, texts), "");
}

TEST_P(Values, WhatIsPrintedParsesEqual) {
  using enum Kind;
  ForSeeds(500, [](Dice& dice) {
    Field field = RandomField(
        dice, dice.Pick({kInteger, kDecimal, kFloat, kBoolean, kDate, kTime, kDateTime, kTimestamp}));
    field.mandatory = false;
    const ParsedColumn column = ParseWithEngine(field, RandomCells(dice, field, 100));
    std::vector<CellFault> faults;
    auto printer = ColumnPrinter::Make(field, {});
    const Cells cells = printer->Print(*column.data, faults);
    // In UTC, an instant may fall on a day that its pattern cannot spell.
    ASSERT_TRUE(faults.empty() || (field.type().kind == kTimestamp && !field.pattern.empty()));

    std::vector<std::string> texts(cells.count);
    for (size_t row = 0; row < cells.count; ++row) texts[row] = cells[row];
    const ParsedColumn again = ParseWithEngine(field, texts);
    for (size_t row = 0; row < cells.count; ++row) {
      ASSERT_EQ(again.values[row].number != column.values[row].number,
                std::ranges::contains(faults, row, &CellFault::row))
          << Printable(texts[row]) << " as " << NameOf(field.type()) << " " << field.pattern;
    }
    EXPECT_EQ(DifferenceFromReference(field, texts), "");
  });
}

}  // namespace
}  // namespace flatbed::test
