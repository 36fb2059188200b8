#include "replication/postgresql/roster.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/postgresql/postgresql_reader.h"
#include "databases/target/table_shape.h"
#include "engine/many_tables.h"
#include "replication/postgresql/text_rows.h"

namespace flatbed::replication {
namespace {

using Attribute = Anatomy::Attribute;

// A fill is no part of a table's shape.
bool HasSameColumns(const Table& left, const Table& right) {
  const auto bare = [](Column column) { return column.fill.reset(), column; };
  return std::ranges::equal(left.columns, right.columns, {}, bare, bare);
}

Status CheckHeapsAreDistinct(std::span<const TableName> names,
                             std::span<const std::optional<Inspection>> inspections) {
  std::unordered_map<uint32_t, const TableName*> owners;
  for (const auto& [name, inspection] : std::views::zip(names, inspections)) {
    if (!inspection) continue;
    for (const Anatomy::Heap& heap : inspection->anatomy.heaps) {
      if (const auto [other, is_new] = owners.emplace(heap.oid, &name); !is_new) {
        return Mistake("{} and {} share a partition; leave one of them out of tables",
                       Quoted(other->second->Text()), Quoted(name.Text()));
      }
    }
  }
  return Status::OK();
}

}  // namespace

Result<Claimed> Claimed::Of(Replica& replica, std::span<const TableName> tables) {
  ARROW_RETURN_NOT_OK(replica.Claim(tables));
  Progress progress = TRY(replica.ReadProgress());
  return Claimed{{tables.begin(), tables.end()}, std::move(progress)};
}

Result<std::vector<TableName>> SelectedTables(const Task& task, Session& session, const Progress& progress) {
  ARROW_ASSIGN_OR_RAISE(std::vector<ListedTable> listed, postgresql::ListTables(session));
  if (auto selected = SelectTables(task.job.source_definition, listed); selected.ok()) return selected;
  for (const std::string& text : progress.tables | std::views::keys) {
    if (std::ranges::contains(listed, text, [](const ListedTable& each) { return each.name.Text(); }))
      continue;
    ARROW_ASSIGN_OR_RAISE(listed.emplace_back().name, TableName::Parse(text));
  }
  return SelectTables(task.job.source_definition, listed);
}

Followed* Roster::OwnerOf(uint32_t heap) const {
  const auto found = owners_.find(heap);
  return found != owners_.end() ? found->second : nullptr;
}

Status Roster::Look() {
  ARROW_ASSIGN_OR_RAISE(const SlotState state, slot_.State());
  for (const auto& [name, followed] : tables_) {
    if (followed.table) claimed_.progress.tables.try_emplace(name);
  }
  ARROW_ASSIGN_OR_RAISE(const std::vector<TableName> names,
                        SelectedTables(task_, session_, claimed_.progress));
  ARROW_RETURN_NOT_OK(Enrol(names));
  ARROW_ASSIGN_OR_RAISE(auto inspections, InspectAndPublish(names));
  const std::set<std::string> followed_so_far = std::exchange(bookmark_.tables, {});
  for (const auto& [name, inspection] : std::views::zip(names, inspections)) {
    if (inspection) bookmark_.tables.insert(name.Text());
  }
  for (const std::string& name : followed_so_far) {
    if (!bookmark_.tables.contains(name))
      task_.note(Formatted("{} is gone or no longer among the tables, and is not followed", Printable(name)));
  }
  for (auto& [name, followed] : tables_) {
    followed.is_published = false;
    if (followed_so_far.contains(name) && bookmark_.tables.contains(name)) continue;
    followed.epoch = 0;
    followed.is_unsaved |= bookmark_.tables.contains(name);
  }
  for (auto [name, inspection] : std::views::zip(names, inspections)) {
    if (!inspection) continue;
    Followed& followed = tables_.at(name.Text());
    followed.is_published = inspection->anatomy.membership != 0;
    followed.seen_at = state.log_end;
    if (std::exchange(followed.objection, inspection->objection) != inspection->objection &&
        !followed.is_published) {
      FileReport report{.file = name.Text()};
      report.Conclude(
          Refuse({ErrorCode::kUnsupported, "the table is not replicated: " + inspection->objection}));
      task_.tell(std::move(report));
    }
    if (followed.epoch != bookmark_.epoch)
      ARROW_RETURN_NOT_OK(
          NoteDrift(followed, {.why = "some of its changes were not read", .is_of_rows = true}));
    ARROW_RETURN_NOT_OK(Absorb(followed, *std::move(inspection)));
  }
  return Status::OK();
}

Status Roster::Enrol(std::span<const TableName> names) {
  const auto is_known = [&](const TableName& name) { return tables_.contains(name.Text()); };
  if (std::ranges::all_of(names, is_known)) return Status::OK();
  if (!tables_.empty() || !std::ranges::equal(names, claimed_.tables, {}, &TableName::Text, &TableName::Text))
    claimed_ = TRY(Claimed::Of(replica_, names));
  const Progress& progress = claimed_.progress;
  for (const TableName& name : names | std::views::filter(std::not_fn(is_known))) {
    Followed& followed = tables_[name.Text()] = {.name = name};
    const auto stored = progress.tables.find(name.Text());
    if (stored == progress.tables.end()) continue;
    ARROW_ASSIGN_OR_RAISE(static_cast<TableBookmark&>(followed), TableBookmark::Parse(stored->second));
    NoteAnatomy(followed, followed.anatomy);
  }
  return Status::OK();
}

Result<std::vector<std::optional<Inspection>>> Roster::InspectAndPublish(std::span<const TableName> names) {
  ARROW_ASSIGN_OR_RAISE(auto inspections, Inspect(session_, names, slot_.name()));
  ARROW_RETURN_NOT_OK(CheckHeapsAreDistinct(names, inspections));
  std::vector<uint32_t> fit;
  bool is_current = true;
  for (const auto& inspection : inspections) {
    if (!inspection) continue;
    if (inspection->objection.empty()) fit.push_back(inspection->anatomy.oid);
    is_current &= inspection->objection.empty() == (inspection->anatomy.membership != 0);
  }
  ARROW_RETURN_NOT_OK(slot_.Publish(fit));
  return is_current ? std::move(inspections) : Inspect(session_, names, slot_.name());
}

Status Roster::LookAt(Followed& followed, pgoutput::Lsn position) {
  if (followed.seen_at > position) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const SlotState state, slot_.State());
  ARROW_ASSIGN_OR_RAISE(auto inspections, Inspect(session_, {&followed.name, 1}, slot_.name()));
  followed.seen_at = state.log_end;
  return inspections[0] ? Absorb(followed, *std::move(inspections[0])) : Status::OK();
}

Status Roster::LookAtPartitioned(pgoutput::Lsn position) {
  for (Followed& followed : tables_ | std::views::values) {
    if (followed.is_published && followed.anatomy.is_partitioned)
      ARROW_RETURN_NOT_OK(LookAt(followed, position));
  }
  return Status::OK();
}

Status Roster::Absorb(Followed& followed, Inspection inspection) {
  if (inspection.anatomy == followed.anatomy) return Status::OK();
  std::erase_if(inspection.attached, [&](uint32_t oid) {
    return std::ranges::contains(followed.anatomy.heaps, oid, &Anatomy::Heap::oid);
  });
  const std::string attached = SqlList(inspection.attached, [](uint32_t oid) { return std::to_string(oid); });
  SqlRows filled;
  if (followed.table && !attached.empty()) {
    ARROW_ASSIGN_OR_RAISE(
        filled,
        session_.Run("SELECT FROM unnest($1::oid[]) AS heap WHERE pg_relation_size(heap) IS DISTINCT FROM 0",
                     {"{" + attached + "}"}));
  }
  if (const auto drift = DriftBetween(followed.anatomy, inspection.anatomy, !filled.empty()))
    ARROW_RETURN_NOT_OK(NoteDrift(followed, *drift));
  NoteAnatomy(followed, std::move(inspection.anatomy));
  followed.is_unsaved = true;
  return Status::OK();
}

void Roster::NoteAnatomy(Followed& followed, Anatomy anatomy) {
  followed.anatomy = std::move(anatomy);
  followed.may_be_altered = true;
  for (const Anatomy::Heap& heap : followed.anatomy.heaps) owners_[heap.oid] = &followed;
}

Status Roster::NoteDrift(Followed& followed, const Drift& drift) {
  if (!followed.table || followed.table->awaits_reload) return Status::OK();
  if (drift.is_optional && task_.settings.on_rewrite == OnRewrite::kIgnore) return Status::OK();
  const std::string name = Printable(followed.name.Text());
  if (!replica_.keeps_rows()) {
    if (!drift.is_of_rows) return Status::OK();
    return Mistake("{} has to be loaded again, since {}, and changes: apply cannot express that; {}", name,
                   drift.why,
                   drift.is_optional ? "state changes: store, or on_rewrite: ignore"
                                     : "state changes: store, or give the feed an empty folder");
  }
  if (followed.is_published) task_.note(Formatted("{} is loaded again, since {}", name, drift.why));
  Table table = *followed.table;
  table.awaits_reload = true;
  followed.table = std::make_shared<Table>(std::move(table));
  followed.is_unsaved = true;
  return Status::OK();
}

Result<Table> Roster::VersionOf(const Followed& followed, const pgoutput::Relation& relation,
                                std::span<const int> ids, const Anatomy& anatomy) {
  // The catalogue may have a later key, which these changes do not carry.
  std::vector<int> identity;
  for (const auto& [sent, id] : std::views::zip(relation.columns, ids)) {
    if (sent.is_identity) identity.push_back(id);
  }
  const bool is_key_present =
      relation.has_full_identity || std::ranges::is_permutation(identity, anatomy.key);
  const std::vector<int>& key = is_key_present ? anatomy.key : identity;

  Table table{.name = followed.name};
  for (const auto& [sent, id] : std::views::zip(relation.columns, ids)) {
    ARROW_ASSIGN_OR_RAISE(Column column, types_.ColumnOf(sent.type, sent.modifier));
    column.name = sent.name;
    column.id = id;
    const auto in_key = std::ranges::find(key, id);
    column.key_position = in_key != key.end() ? static_cast<int>(in_key - key.begin()) + 1 : 0;
    const auto attribute = std::ranges::find(anatomy.attributes, id, &Attribute::id);
    if (attribute != anatomy.attributes.end() && attribute->fill)
      column.fill = Respelled(column, *attribute->fill);
    table.columns.push_back(std::move(column));
  }
  // A partition can have its columns in an order of its own.
  if (!std::ranges::contains(ids, 0)) std::ranges::sort(table.columns, {}, &Column::id);
  if (followed.table)
    table.version = followed.table->version + (HasSameColumns(table, *followed.table) ? 0 : 1);
  return table;
}

Result<std::vector<size_t>> Roster::Reshape(Followed& followed, const pgoutput::Relation& relation,
                                            uint32_t transaction) {
  const Lineage lineage = Trace(relation, transaction, *followed.table, followed.anatomy);
  if (lineage.drift) ARROW_RETURN_NOT_OK(NoteDrift(followed, *lineage.drift));
  ARROW_ASSIGN_OR_RAISE(Table table, VersionOf(followed, relation, lineage.ids, followed.anatomy));
  if (table.version != followed.table->version) {
    table.awaits_reload = followed.table->awaits_reload;
    followed.table = std::make_shared<Table>(std::move(table));
    followed.is_unsaved = true;
  }
  const std::vector<Column>& columns = followed.table->columns;
  std::vector<size_t> places;
  places.reserve(columns.size());
  for (const auto& sent : relation.columns)
    places.push_back(std::ranges::find(columns, sent.name, &Column::name) - columns.begin());
  return places;
}

Result<std::shared_ptr<const Table>> Roster::VersionToLoad(const Followed& followed, const Anatomy& anatomy) {
  std::vector<int> ids;
  for (const Attribute& attribute : anatomy.attributes) {
    if (attribute.is_streamed) ids.push_back(attribute.id);
    if (attribute.is_streamed || attribute.is_dropped) continue;
    task_.note(Formatted("{}: the generated column {} is left out, since PostgreSQL does not stream it",
                         Printable(followed.name.Text()), Quoted(attribute.name)));
  }
  ARROW_ASSIGN_OR_RAISE(Table table, VersionOf(followed, RelationOf(anatomy), ids, anatomy));
  return std::make_shared<const Table>(std::move(table));
}

}  // namespace flatbed::replication
