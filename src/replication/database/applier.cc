#include "replication/database/applier.h"

#include <ranges>

#include "stores/content_hash.h"

namespace flatbed::replication {
namespace {

using Entry = Fold::Entry;

// The table is `t` and the staged rows are `s`.
std::string InTarget(const Binding& binding) { return "t." + QuotedName(binding.column.name); }
std::string InStage(size_t index) { return Formatted("s.c{}", index); }

// `spell(index, binding)` for each.
std::string ListOf(std::span<const Binding> bindings, auto spell, std::string_view separator = ", ") {
  return SqlList(
      std::views::iota(size_t{0}, bindings.size()),
      [&](size_t index) { return spell(index, bindings[index]); }, separator);
}

}  // namespace

Applier::Applier(Dialect& dialect, std::vector<Binding> bindings)
    : dialect_(dialect), words_(dialect.merge_words()), bindings_(std::move(bindings)) {
  std::ranges::copy_if(bindings_, std::back_inserter(keys_), &Binding::is_key);
}

Result<const Applier::Stage*> Applier::EmptyStage(const std::string& purpose, std::vector<Binding> columns,
                                                  bool has_note) {
  if (const auto found = stages_.find(purpose); found != stages_.end()) {
    ARROW_RETURN_NOT_OK(dialect_.Query(words_.empty_table + " " + found->second.name.Sql()));
    return &found->second;
  }
  const TableName name{words_.temporary_schema,
                       Formatted("flatbed_{}_{}", purpose, ContentHash::Of(dialect_.table().Sql()))};
  const std::string list = ListOf(columns, [](size_t index, const Binding& each) {
    return Formatted("{} AS c{}", InTarget(each), index);
  });
  ARROW_RETURN_NOT_OK(dialect_.Query("DROP TABLE IF EXISTS " + name.Sql()));
  ARROW_RETURN_NOT_OK(
      dialect_.Query(Formatted("CREATE TEMPORARY TABLE {} AS SELECT {}{} FROM {} AS t LIMIT 0", name.Sql(),
                               list, has_note ? ", CAST('' AS text) AS note" : "", dialect_.table().Sql())));
  for (auto [index, binding] : std::views::enumerate(columns)) binding.column.name = Formatted("c{}", index);
  if (has_note) columns.push_back({.column = {.name = "note"}});
  return &(stages_[purpose] = {name, std::move(columns)});
}

Status Applier::Send(const TableName& into, std::span<const Binding> bindings, const Entries& entries,
                     const std::function<void(const Entry&, RowSender&)>& put) {
  if (entries.empty()) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto sender, RowSender::Open(dialect_, into, bindings));
  for (const Entry* const entry : entries) {
    put(*entry, *sender);
    ARROW_RETURN_NOT_OK(sender->EndRow());
  }
  Status status = sender->Finish();
  // The database knows a staged column only by its number.
  const Refusal* const refusal = RefusalOf(status);
  if (refusal == nullptr) return status;
  Refusal named = *refusal;
  const auto found =
      std::ranges::find(bindings, named.field, [](const Binding& each) { return each.column.name; });
  if (found != bindings.end()) named.field = found->field.name;
  return Refuse(std::move(named));
}

Status Applier::SendRows(const TableName& into, std::span<const Binding> bindings, const Entries& entries) {
  return Send(into, bindings, entries, [&](const Entry& entry, RowSender& sender) {
    sender.Put(PackedValues(keys_.empty() ? entry.key : entry.row));
  });
}

Status Applier::Apply(const Fold& fold) { return keys_.empty() ? ApplyWithoutKey(fold) : ApplyByKey(fold); }

Status Applier::ApplyByKey(const Fold& fold) {
  Entries gone;
  Entries partial;
  Entries added;
  Entries changed;
  for (const Entry& entry : fold.entries())
    (entry.row.empty()       ? gone
     : !entry.origin.empty() ? partial
     : entry.is_new          ? added
                             : changed)
        .push_back(&entry);

  // For integers this is their own order, in which the index and mostly the table have them.
  for (Entries* const entries : {&gone, &added, &changed}) {
    std::ranges::sort(*entries, {}, [](const Entry* entry) {
      return std::pair(entry->key.size(), std::string_view(entry->key));
    });
  }

  // Unsent values are fetched before any row changes.
  const Stage* rows = nullptr;
  if (!partial.empty()) {
    ARROW_ASSIGN_OR_RAISE(rows, EmptyStage("rows", bindings_, /*has_note=*/false));
    ARROW_RETURN_NOT_OK(CompleteInto(*rows, partial));
  }
  if (!gone.empty()) ARROW_RETURN_NOT_OK(DeleteKeys(gone));
  if (!added.empty()) {
    ARROW_ASSIGN_OR_RAISE(const auto failure,
                          Attempt(dialect_, [&] { return SendRows(dialect_.table(), bindings_, added); }));
    if (failure) changed.append_range(added);
  }
  if (rows == nullptr && !changed.empty()) {
    ARROW_ASSIGN_OR_RAISE(rows, EmptyStage("rows", bindings_, /*has_note=*/false));
  }
  if (rows == nullptr) return Status::OK();
  ARROW_RETURN_NOT_OK(SendRows(rows->name, rows->bindings, changed));
  return Upsert(*rows);
}

// The note has a 1 for each unsent value.
Status Applier::CompleteInto(const Stage& rows, const Entries& partial) {
  std::vector<Binding> columns = bindings_;
  columns.append_range(keys_);
  ARROW_ASSIGN_OR_RAISE(const Stage* const stage,
                        EmptyStage("partial", std::move(columns), /*has_note=*/true));
  ARROW_RETURN_NOT_OK(Send(stage->name, stage->bindings, partial, [](const Entry& entry, RowSender& sender) {
    std::string note;
    for (PackedValues values(entry.row); !values.empty();)
      note += values.Next().length == PackedValues::kUnsent ? '1' : '0';
    sender.Put(PackedValues(entry.row));
    sender.Put(PackedValues(entry.origin));
    sender.Put(note);
  }));
  const std::string values = ListOf(bindings_, [](size_t index, const Binding& each) {
    return Formatted("CASE substr(s.note, {}, 1) WHEN '1' THEN {} ELSE {} END", index + 1, InTarget(each),
                     InStage(index));
  });
  const std::string same_key = ListOf(
      keys_,
      [&](size_t index, const Binding& key) {
        return InTarget(key) + " = " + InStage(bindings_.size() + index);
      },
      " AND ");
  ARROW_ASSIGN_OR_RAISE(
      const int64_t found,
      dialect_.Change(Formatted("INSERT INTO {} SELECT {} FROM {} AS s JOIN {} AS t ON {}", rows.name.Sql(),
                                values, stage->name.Sql(), dialect_.table().Sql(), same_key)));
  return found == std::ssize(partial) ? Status::OK() : UnsentValueIsLost();
}

Status Applier::DeleteKeys(const Entries& gone) {
  ARROW_ASSIGN_OR_RAISE(const Stage* const stage, EmptyStage("gone", keys_, /*has_note=*/false));
  ARROW_RETURN_NOT_OK(Send(stage->name, stage->bindings, gone, [](const Entry& entry, RowSender& sender) {
    sender.Put(PackedValues(entry.key));
  }));
  return dialect_
      .Change(Formatted("DELETE FROM {} WHERE ({}) IN (SELECT * FROM {})", dialect_.table().Sql(),
                        ColumnList(keys_), stage->name.Sql()))
      .status();
}

Status Applier::Upsert(const Stage& rows) {
  const std::string settings = SqlList(
      bindings_ | std::views::filter(std::not_fn(&Binding::is_key)),
      [](const Binding& each) { return Formatted("{0} = excluded.{0}", QuotedName(each.column.name)); });
  const std::string table = dialect_.table().Sql();
  const std::string insert = Formatted("{} INTO {} ({}) {} SELECT * FROM {}", words_.insert, table,
                                       ColumnList(bindings_), words_.after_columns, rows.name.Sql());
  const std::string upsert = Formatted("{} WHERE true ON CONFLICT ({}) DO {}", insert, ColumnList(keys_),
                                       settings.empty() ? "NOTHING" : "UPDATE SET " + settings);
  ARROW_ASSIGN_OR_RAISE(const auto failure,
                        Attempt(dialect_, [&] { return dialect_.Change(upsert).status(); }));
  if (!failure || RefusalOf(*failure) == nullptr) return failure.value_or(Status::OK());
  // Under a unique index of the copy's own, a value may have passed from one of these rows to another.
  const auto places = std::views::iota(size_t{0}, bindings_.size()) |
                      std::views::filter([&](size_t index) { return bindings_[index].is_key; }) |
                      std::ranges::to<std::vector>();
  ARROW_RETURN_NOT_OK(
      dialect_.Change(Formatted("DELETE FROM {} WHERE ({}) IN (SELECT {} FROM {} AS s)", table,
                                ColumnList(keys_), SqlList(places, InStage), rows.name.Sql())));
  return dialect_.Change(insert).status();
}

Status Applier::ApplyWithoutKey(const Fold& fold) {
  Entries gone;
  Entries added;
  for (const Entry& entry : fold.entries()) {
    if (entry.count < 0) gone.push_back(&entry);
    if (entry.count > 0) added.insert(added.end(), entry.count, &entry);
  }
  ARROW_RETURN_NOT_OK(SendRows(dialect_.table(), bindings_, added));
  return gone.empty() ? Status::OK() : DeleteEqualRows(gone);
}

// The note says how many go.
Status Applier::DeleteEqualRows(const Entries& gone) {
  ARROW_ASSIGN_OR_RAISE(const Stage* const stage, EmptyStage("gone", bindings_, /*has_note=*/true));
  int64_t wanted = 0;
  ARROW_RETURN_NOT_OK(Send(stage->name, stage->bindings, gone, [&](const Entry& entry, RowSender& sender) {
    sender.Put(PackedValues(entry.key));
    sender.Put(std::to_string(-entry.count));
    wanted -= entry.count;
  }));
  const auto in_table = bindings_ | std::views::transform(InTarget) | std::ranges::to<std::vector>();
  const auto in_stage = std::views::iota(size_t{0}, bindings_.size()) | std::views::transform(InStage) |
                        std::ranges::to<std::vector>();
  static constexpr std::string_view kDelete = R"(
    DELETE FROM {0} WHERE {1} IN (
      SELECT place FROM (SELECT t.{1} AS place, s.note, row_number() OVER (PARTITION BY s.{1}) AS number
                         FROM {2} AS s JOIN {0} AS t ON {3}) AS equal
      WHERE number <= CAST(note AS bigint)))";
  ARROW_ASSIGN_OR_RAISE(const int64_t deleted,
                        dialect_.Change(Formatted(kDelete, dialect_.table().Sql(), words_.row_id,
                                                  stage->name.Sql(), dialect_.Same(in_table, in_stage))));
  if (deleted == wanted) return Status::OK();
  return Refuse({ErrorCode::kDatabase,
                 "a row that is deleted or updated is not in the copy; run --afresh, on the feed that reads "
                 "PostgreSQL, loads the table again"});
}

Status Applier::Fill(size_t column, const std::string& value) {
  ARROW_ASSIGN_OR_RAISE(const Stage* const stage,
                        EmptyStage(Formatted("fill{}", column), {bindings_[column]}, /*has_note=*/false));
  const Entry one;
  ARROW_RETURN_NOT_OK(Send(stage->name, stage->bindings, {&one},
                           [&](const Entry&, RowSender& sender) { sender.Put(value); }));
  return dialect_
      .Change(Formatted("UPDATE {} SET {} = (SELECT c0 FROM {})", dialect_.table().Sql(),
                        QuotedName(bindings_[column].column.name), stage->name.Sql()))
      .status();
}

}  // namespace flatbed::replication
