#include "replication/postgresql/evolution.h"

#include <gtest/gtest.h>

namespace flatbed::replication {
namespace {

constexpr uint32_t kWriter = 100;

// A name of "-" is a column that was dropped after kWriter began, and "=" one that was dropped before.
Anatomy Now(const std::vector<std::string>& names) {
  Anatomy anatomy;
  for (const std::string& name : names) {
    const bool is_dropped = name == "-" || name == "=";
    anatomy.attributes.push_back({.id = static_cast<int>(anatomy.attributes.size()) + 1,
                                  .name = name,
                                  .is_dropped = is_dropped,
                                  .is_streamed = !is_dropped,
                                  .altered_by = name == "=" ? kWriter - 1 : kWriter + 1});
  }
  return anatomy;
}

// Nothing where the table has to be reloaded. It was known as (id, a, b).
std::optional<std::vector<int>> IdsOf(const std::vector<std::string>& streamed, const Anatomy& now) {
  const Table known{.columns = {{.name = "id", .id = 1}, {.name = "a", .id = 2}, {.name = "b", .id = 3}}};
  pgoutput::Relation relation{.has_full_identity = true};
  for (const std::string& name : streamed) relation.columns.push_back({.name = name});
  const Lineage lineage = Trace(relation, kWriter, known, now);
  return lineage.drift ? std::nullopt : std::optional(lineage.ids);
}

TEST(Lineage, ARenameIsNotADropAndAnAddition) {
  EXPECT_EQ(IdsOf({"id", "a", "c"}, Now({"id", "a", "c"})), (std::vector{1, 2, 3}));
  EXPECT_EQ(IdsOf({"id", "a", "c"}, Now({"id", "a", "=", "c"})), (std::vector{1, 2, 4}));
}

TEST(Lineage, TheStreamMayBeBehindTheCatalogue) {
  EXPECT_EQ(IdsOf({"id", "a", "b"}, Now({"id", "x", "-", "c"})), (std::vector{1, 2, 3}));
  EXPECT_EQ(IdsOf({"id", "b", "c"}, Now({"id", "=", "b", "c", "d"})), (std::vector{1, 3, 4}));
}

TEST(Lineage, APartitionMayHaveAnotherOrder) {
  EXPECT_EQ(IdsOf({"b", "id", "a"}, Now({"id", "a", "b"})), (std::vector{3, 1, 2}));
}

TEST(Lineage, WhatCouldBeEitherColumnIsNotGuessed) {
  EXPECT_EQ(IdsOf({"id", "a", "b"}, Now({"id", "b", "a"})), std::nullopt);
  EXPECT_EQ(IdsOf({"id", "a", "b"}, Now({"id", "a", "-", "b"})), std::nullopt);
  EXPECT_EQ(IdsOf({"id", "a", "b"}, Now({"id", "a", "=", "c"})), std::nullopt);
  EXPECT_EQ(IdsOf({"id", "a", "between"}, Now({"id", "a", "c"})), std::nullopt);
  EXPECT_EQ(IdsOf({"id", "b"}, Now({"id", "a", "b"})), std::nullopt);
}

}  // namespace
}  // namespace flatbed::replication
