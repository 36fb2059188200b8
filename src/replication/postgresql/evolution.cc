#include "replication/postgresql/evolution.h"

#include <algorithm>
#include <ranges>
#include <set>
#include "databases/postgresql/type_oids.h"

namespace flatbed::replication {
namespace {

using Attribute = Anatomy::Attribute;
using Heap = Anatomy::Heap;

constexpr Drift kUnclearColumns{.why = "its columns have changed in ways that cannot be told apart"};
constexpr Drift kOtherKey{.why = "its key has changed"};

template <typename Item, typename Key>
const Item* Find(const std::vector<Item>& items, const Key& key, Key Item::* member) {
  const auto found = std::ranges::find(items, key, member);
  return found != items.end() ? &*found : nullptr;
}

// TRUNCATE and VACUUM FULL make a new file too, but alter no column.
bool IsRewritten(const Anatomy& before, const Anatomy& now) {
  const auto has_new_file = [&](const Heap& heap) {
    const Heap* const old = Find(before.heaps, heap.oid, &Heap::oid);
    return old != nullptr && old->file != heap.file;
  };
  const auto is_altered = [&](const Attribute& attribute) {
    const Attribute* const old = Find(before.attributes, attribute.id, &Attribute::id);
    return attribute.is_streamed && (old == nullptr || old->altered_by != attribute.altered_by);
  };
  return std::ranges::any_of(now.heaps, has_new_file) && std::ranges::any_of(now.attributes, is_altered);
}

// A type can change without a rewrite and still be spelled differently, as from cidr to inet.
bool MayBeRespelled(const Attribute& old, const Attribute& now) {
  const auto is_text = [](uint32_t type) {
    return type == postgresql::kText || type == postgresql::kVarchar;
  };
  return now.is_streamed && old.type != now.type && !(is_text(old.type) && is_text(now.type));
}

bool HasLostPartition(const Anatomy& before, const Anatomy& now) {
  return std::ranges::any_of(before.heaps, [&](const Heap& old) {
    const Heap* const heap = Find(now.heaps, old.oid, &Heap::oid);
    return heap == nullptr || heap->attached_by != old.attached_by;
  });
}

// A name that was dropped before this transaction began must be a newer column's by now.
bool WasDroppedBefore(const Attribute& attribute, uint32_t transaction) {
  return attribute.is_dropped &&
         (transaction == 0 || static_cast<int32_t>(attribute.altered_by - transaction) < 0);
}

}  // namespace

std::optional<Drift> DriftBetween(const Anatomy& before, const Anatomy& now, bool has_attached_rows) {
  if (now.oid != before.oid) return Drift{.why = "it is another table of the same name", .is_of_rows = true};
  if (now.membership != before.membership)
    return Drift{.why = "it has been out of the publication", .is_of_rows = true};
  if (now.key != before.key) return kOtherKey;
  for (const auto& [old, attribute] : std::views::zip(before.attributes, now.attributes)) {
    if (attribute.is_streamed && !old.is_streamed) return Drift{.why = "a column is no longer generated"};
  }
  if (has_attached_rows || HasLostPartition(before, now))
    return Drift{
        .why = "a partition has been attached, detached or dropped", .is_of_rows = true, .is_optional = true};
  if (IsRewritten(before, now))
    return Drift{.why = "ALTER TABLE has rewritten its rows", .is_optional = true};
  if (std::ranges::contains(std::views::zip_transform(MayBeRespelled, before.attributes, now.attributes),
                            true))
    return Drift{.why = "a column has another type", .is_optional = true};
  return std::nullopt;
}

Lineage Trace(const pgoutput::Relation& relation, uint32_t transaction, const Table& known,
              const Anatomy& now) {
  Lineage lineage;
  std::set<int> taken;
  std::set<int> identity;
  for (const auto& column : relation.columns) {
    const Column* const old = Find(known.columns, column.name, &Column::name);
    const Attribute* const present = Find(now.attributes, column.name, &Attribute::name);
    const Attribute* const fate = old != nullptr ? Find(now.attributes, old->id, &Attribute::id) : nullptr;
    int id = present != nullptr ? present->id : 0;
    if (old != nullptr && old->id != id) {
      if (id != 0 || fate == nullptr || WasDroppedBefore(*fate, transaction)) lineage.drift = kUnclearColumns;
      id = old->id;
    }
    if (id == 0 || !taken.insert(id).second) {
      lineage.drift = kUnclearColumns;
      id = 0;
    }
    lineage.ids.push_back(id);
    if (column.is_identity) identity.insert(id);
  }
  // A column that is still there has been there for as long as any later one.
  for (const Attribute& attribute : now.attributes) {
    if (attribute.is_streamed && !taken.contains(attribute.id) &&
        taken.upper_bound(attribute.id) != taken.end())
      lineage.drift = kUnclearColumns;
  }
  if (!lineage.drift && !relation.has_full_identity && identity != std::set(now.key.begin(), now.key.end()))
    lineage.drift = kOtherKey;
  return lineage;
}

pgoutput::Relation RelationOf(const Anatomy& anatomy) {
  pgoutput::Relation relation{.oid = anatomy.oid, .has_full_identity = true};
  for (const Attribute& attribute : anatomy.attributes) {
    if (attribute.is_streamed)
      relation.columns.emplace_back(attribute.name, attribute.type, attribute.modifier);
  }
  return relation;
}

}  // namespace flatbed::replication
