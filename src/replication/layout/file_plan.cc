#include "replication/layout/file_plan.h"

#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "batch/column_match.h"
#include "replication/layout/heading.h"
#include "replication/layout/value_check.h"
#include "values/names.h"

namespace flatbed::replication::layout {
namespace {

// Replicate's seven in their order, and then those that only some files have.
constexpr auto kHeaderColumns = std::to_array<std::string_view>(
    {"change_seq", "change_oper", "change_mask", "stream_position", "operation", "transaction_id",
     "timestamp", "partition_name", "table", "user"});
constexpr size_t kUsualHeaderColumns = 7;

// A column as the file has it.
struct Stated {
  std::string name;
  std::optional<Column> type;
  std::optional<std::string> role;  // of a header column: its name without the prefix
};

// From `name`, or `name:TYPE`.
Stated StatedBy(const std::string& cell) {
  const size_t colon = cell.rfind(':');
  auto type = colon != cell.npos ? ColumnOfType(std::string_view(cell).substr(colon + 1)) : std::nullopt;
  return {.name = type ? cell.substr(0, colon) : cell, .type = std::move(type)};
}

class Planner {
 public:
  Planner(const Task& task, const TableName& name, const DataFile& file, const Metadata* metadata)
      : task_(task),
        file_(file),
        metadata_(metadata),
        own_(metadata != nullptr && metadata->own ? &*metadata->own : nullptr),
        prefix_(own_ != nullptr ? own_->header_prefix : task.settings.header_prefix),
        is_plain_(!file.load && metadata == nullptr && !task.settings.change_columns.empty()),
        table_{.name = name},
        plan_{.path = file.path,
              .definition = metadata != nullptr ? metadata->dialect : task.job.source_definition,
              .mask_order = own_ != nullptr ? own_->mask_order : task.settings.mask_order} {}

  Result<FilePlan> Run() {
    if (definition_.encoding.empty()) definition_.encoding = task_.job.source_definition.encoding;
    ARROW_RETURN_NOT_OK(TakeRecordType());
    ARROW_ASSIGN_OR_RAISE(heading_, ReadHeading(file_.path, definition_));
    plan_.is_empty = heading_.is_empty;
    ARROW_RETURN_NOT_OK(metadata_ != nullptr          ? GoByMetadata()
                        : !definition_.fields.empty() ? GoByDefinition()
                                                      : GoByHeading());
    ARROW_RETURN_NOT_OK(PlaceColumns());
    ARROW_RETURN_NOT_OK(PlaceHeaderColumns());
    if (!table_.has_key()) ARROW_RETURN_NOT_OK(TakeKey());
    KeepBytes();
    FinishDefinition();
    plan_.table = std::make_shared<Table>(std::move(table_));
    return std::move(plan_);
  }

 private:
  bool is_delimited() const { return definition_.format == "delimited"; }

  // Each record type of a definition declares a table.
  Status TakeRecordType() {
    if (definition_.records.empty()) return Status::OK();
    const auto type = std::ranges::find_if(
        definition_.records, [&](const RecordType& each) { return IsNameOf(each.name, table_.name); });
    if (type == definition_.records.end()) {
      return Refuse({ErrorCode::kRecordType, Formatted("the definition has no record type for the table {}",
                                                       Printable(table_.name.Text()))});
    }
    definition_.record = type->name;
    definition_.fields = type->fields;
    definition_.rules.append_range(type->rules);
    definition_.unique.append_range(type->unique);
    return Status::OK();
  }

  void MarkHeaderColumns(std::vector<Stated>& columns) const {
    if (file_.load) return;
    for (const auto& [index, column] : std::views::enumerate(columns)) {
      const size_t place = index;
      const std::string name = AsciiLower(column.name);
      const std::string role = name.substr(std::min(prefix_.size(), name.size()));
      const bool is_known =
          name.starts_with(AsciiLower(prefix_)) && std::ranges::contains(kHeaderColumns, role);
      if (is_plain_) {
        if (place < task_.settings.change_columns.size()) column.role = task_.settings.change_columns[place];
      } else if (own_ != nullptr ? place + own_->table.columns.size() < columns.size()
                                 : is_known && (!prefix_.empty() || place == 0 || columns[place - 1].role)) {
        column.role = role;
      }
    }
  }

  Status GoByMetadata() {
    std::vector<Stated> listed;
    listed.reserve(metadata_->columns.size());
    for (const Column& column : metadata_->columns) listed.push_back({.name = column.name, .type = column});
    MarkHeaderColumns(listed);
    table_.version = metadata_->version;
    for (const auto& [bit, column] : std::views::enumerate(listed)) {
      if (column.role) continue;
      table_.columns.push_back(*column.type);
      bits_.push_back(bit);
    }
    plan_.record_count = metadata_->record_count;
    stated_ = listed;
    if (own_ != nullptr) {
      if (!std::ranges::equal(table_.columns, own_->table.columns, {}, &Column::name, &Column::name))
        return Refuse(
            {ErrorCode::kDamagedFile, "its .dfm has other columns under dataInfo than under customInfo"});
      table_ = own_->table;
      plan_.booleans = own_->booleans;
      has_header_ = own_->has_header;
    } else if (definition_.format != "json") {
      FindHeaderOf(listed);
    }
    declared_ = table_.Fields();
    return Status::OK();
  }

  // Replicate's .dfm does not say whether there is one. It has names, or types, or both.
  void FindHeaderOf(const std::vector<Stated>& listed) {
    has_header_ =
        std::ranges::equal(heading_.cells, listed, [](const std::string& cell, const Stated& column) {
          return cell == column.name || ColumnOfType(cell).value_or(Column{}).type == column.type->type;
        });
    if (has_header_) return;
    std::vector<Stated> named;
    for (const std::string& cell : heading_.cells) {
      const auto found = std::ranges::find(listed, FoldedName(StatedBy(cell).name),
                                           [](const Stated& column) { return FoldedName(column.name); });
      if (found == listed.end()) return;
      named.push_back(*found);
    }
    has_header_ = named.size() == listed.size();
    if (has_header_) stated_ = std::move(named);
  }

  void TakeHeading() {
    for (const std::string& cell : heading_.cells)
      stated_.push_back(is_delimited() ? StatedBy(cell) : Stated{.name = cell});
    MarkHeaderColumns(stated_);
  }

  Status GoByDefinition() {
    declared_ = definition_.fields;
    TakeHeading();
    const auto named = std::ranges::count_if(declared_, [&](const Field& field) {
      return std::ranges::contains(stated_, FoldedName(field.name),
                                   [](const Stated& column) { return FoldedName(column.name); });
    });
    const bool is_stated = definition_.header || definition_.header_line;
    const bool has_types_alone =
        named == 0 && !heading_.cells.empty() &&
        std::ranges::all_of(heading_.cells, [](const auto& cell) { return ColumnOfType(cell).has_value(); });
    has_header_ = is_stated ? definition_.HasHeader() : has_types_alone || 2 * named > std::ssize(declared_);
    const bool has_names = is_delimited() && has_header_ && !has_types_alone && !heading_.is_empty;
    if (!heading_.fields.empty() || (has_names && !has_many_tables())) return Status::OK();

    // The definition gives the order, and the file only its header columns.
    std::erase_if(stated_, [&](const Stated& column) { return is_delimited() || !column.role; });
    if (is_plain_) {
      stated_.clear();
      for (const std::string& role : task_.settings.change_columns)
        stated_.push_back({.name = is_delimited() ? prefix_ + role : role, .role = role});
    } else if (is_delimited() && !file_.load &&
               heading_.cells.size() == kUsualHeaderColumns + declared_.size()) {
      for (const std::string_view role : std::span(kHeaderColumns).first(kUsualHeaderColumns))
        stated_.push_back({.name = prefix_ + std::string(role), .role = std::string(role)});
    }
    for (const Field& field : declared_) stated_.push_back({.name = field.name});
    return Status::OK();
  }

  Status GoByHeading() {
    TakeHeading();
    has_header_ = true;
    for (const auto& [index, column] : std::views::enumerate(stated_)) {
      if (!heading_.fields.empty()) column.type = ColumnOfField(heading_.fields[index]);
      if (column.role || !column.type) continue;
      table_.columns.emplace_back(*column.type).name = column.name;
    }
    declared_ = table_.Fields();
    const auto is_known = [](const Stated& column) { return column.type || column.role; };
    if (!declared_.empty() && std::ranges::all_of(stated_, is_known)) return Status::OK();
    return Refuse(
        {ErrorCode::kNoHeader,
         "nothing gives the types of its columns: that takes a .dfm file, a definition, or a header "
         "with types, as in id:INT4"});
  }

  // The engine reads the columns as they stand in the file, and then those that a default fills.
  Status PlaceColumns() {
    std::vector<std::string> names;
    std::vector<size_t> positions;
    definition_.fields.clear();
    for (const Stated& column : stated_) {
      if (!column.role) {
        names.push_back(column.name);
        positions.push_back(definition_.fields.size());
      }
      definition_.fields.push_back({.name = column.name, .declared_type = Type{}});
    }
    ARROW_ASSIGN_OR_RAISE(
        auto matches, MatchColumns(names, {.fields = declared_, .extra_columns = definition_.extra_columns}));
    const bool has_columns = !table_.columns.empty();
    for (auto& [field, column, is_declared] : matches) {
      const size_t position = column ? positions[*column] : definition_.fields.size();
      const size_t bit = bits_.empty() ? position : bits_[plan_.places.size()];
      // A delete has only its key, so the engine cannot check this.
      plan_.places.emplace_back(position, bit, std::exchange(field.mandatory, false));
      if (!has_columns) table_.columns.push_back(ColumnOfField(field));
      field.declared_type = field.type();
      if (!column) definition_.fields.emplace_back();
      definition_.fields[position] = std::move(field);
    }
    return Status::OK();
  }

  Status PlaceHeaderColumns() {
    const auto find = [&](std::string_view role) -> std::optional<size_t> {
      const auto found =
          std::ranges::find_if(stated_, [&](const Stated& column) { return column.role == role; });
      return found != stated_.end() ? std::optional<size_t>(found - stated_.begin()) : std::nullopt;
    };
    plan_.operation = find("change_oper").or_else([&] { return find("operation"); });
    plan_.mask = find("change_mask");
    plan_.table_name = find("table");
    if (plan_.operation || file_.load || is_plain_ || plan_.is_empty) return Status::OK();
    const bool has_stored_changes = std::ranges::any_of(stated_, [](const Stated& column) {
      return column.role || AsciiLower(column.name).ends_with("change_oper");
    });
    // Flatbed writes nothing but inserts where there is no such column.
    if (own_ != nullptr || (!has_stored_changes && !file_.is_in_change_folder)) return Status::OK();
    return Refuse(
        {ErrorCode::kMissingColumn,
         Formatted("neither {0}change_oper nor {0}operation is there to tell inserts from updates and "
                   "deletes; header_prefix says how they are named, and change_columns where they stand",
                   Printable(prefix_))});
  }

  Status TakeKey() {
    std::vector<std::string> key = task_.job.primary_key;
    const auto unique = std::ranges::find_if(declared_, &Field::unique);
    if (key.empty() && unique != declared_.end()) key = {unique->name};
    if (key.empty() && !definition_.unique.empty()) key = definition_.unique[0];
    for (int position = 0; const std::string& name : key) {
      auto column = std::ranges::find(table_.columns, name, &Column::name);
      if (column == table_.columns.end()) {
        column = std::ranges::find(table_.columns, FoldedName(name),
                                   [](const Column& each) { return FoldedName(each.name); });
      }
      if (column == table_.columns.end())
        return Refuse({ErrorCode::kMissingColumn, Formatted("the key's column {} is missing", Quoted(name))});
      column->key_position = ++position;
    }
    return Status::OK();
  }

  // Read as a string, a typed file's bytes would be taken for UTF-8.
  void KeepBytes() {
    for (const auto& [stored, column, field] :
         std::views::zip(heading_.fields, stated_, definition_.fields)) {
      const std::string type = column.type.value_or(Column{}).type;
      const bool has_bytes = type == "BYTES" || type == "BLOB" || column.role == "change_mask";
      if (has_bytes && stored.type().kind == Kind::kBinary) field.declared_type = stored.type();
    }
  }

  void FinishDefinition() {
    for (const auto& [index, field] : std::views::enumerate(definition_.fields)) {
      // Changes have many rows for one key.
      field.unique &= file_.load.has_value();
      if (!Trim(field.name).empty()) continue;
      if (definition_.format == "json") field.path = Formatted("[{}]", nlohmann::json(field.name).dump());
      field.name = Formatted("column_{}", index + 1);
    }
    if (!file_.load) definition_.unique.clear();
    if (is_delimited()) {
      if (!definition_.first_data_row)
        definition_.first_data_row = has_header_ ? heading_.next_line + definition_.header_lines - 1 : 1;
      definition_.header = false;
      definition_.header_line.reset();
      definition_.header_lines = 1;
      if (!definition_.places.contains("empty_rows") && (metadata_ != nullptr || !table_.has_key()))
        definition_.empty_rows = EmptyRows::kKeep;
    }
    // A key of JSON that came late would be a column that the table lacks.
    if (definition_.extra_columns == ExtraColumns::kKeep) definition_.extra_columns = ExtraColumns::kReject;
    if (has_many_tables()) return SortRecordsByTable();
    definition_.records.clear();
    definition_.record.clear();
  }

  bool has_many_tables() const {
    return is_plain_ && is_delimited() && !definition_.records.empty() &&
           std::ranges::contains(task_.settings.change_columns, "table");
  }

  // The rows of other tables are only cut here, since their values may span lines, and checked in their turn.
  void SortRecordsByTable() {
    const std::string delimiter = RE2::QuoteMeta(definition_.delimiter.value_or(Token{","}).bytes);
    const std::string quote = Formatted("(?:{})?", RE2::QuoteMeta(definition_.quote.bytes));
    const std::string before = Formatted("(?:{0}[\\w :.@+-]*?{0}{1}){{{2}}}", quote, delimiter,
                                         *std::exchange(plan_.table_name, {}));
    const std::vector<Field> own = std::exchange(definition_.fields, {});
    for (RecordType& type : definition_.records) {
      std::vector<Field> texts(own.begin(), own.begin() + std::ssize(task_.settings.change_columns));
      for (const Field& field : type.fields) {
        texts.push_back({.name = field.name,
                         .declared_type = Type{},
                         .sensitive = field.sensitive,
                         .default_value = field.default_value});
      }
      const bool is_own = type.name == definition_.record;
      type = {.name = type.name,
              .matches = Formatted("{0}{1}{2}{1}{3}", before, quote, RE2::QuoteMeta(type.name), delimiter),
              .fields = is_own ? own : texts,
              .place = type.place};
      if (is_own) type.rules = std::exchange(definition_.rules, {});
    }
  }

  const Task& task_;
  const DataFile& file_;
  const Metadata* metadata_;
  const Metadata::Own* own_;
  std::string prefix_;
  bool is_plain_;

  Table table_;
  FilePlan plan_;
  Definition& definition_ = plan_.definition;
  Heading heading_;
  bool has_header_ = false;
  std::vector<Stated> stated_;
  std::vector<Field> declared_;  // the table's columns
  std::vector<size_t> bits_;     // of those, where a .dfm numbers them
};

}  // namespace

Status CheckSourceKeys(const Task& task) {
  const Definition& definition = task.job.source_definition;
  if (definition.on_error == OnError::kRejectRows) {
    return Mistake(
        "{}: a replica that left out rows would be no copy, so a file is applied whole or not at all",
        definition.PlaceOf("on_error"));
  }
  const std::vector<std::string>& columns = task.settings.change_columns;
  for (const std::string& name : columns) {
    if (!std::ranges::contains(kHeaderColumns, name))
      return Mistake("change_columns: expected {}, and not {}", OneOf(kHeaderColumns), Quoted(name));
    if (std::ranges::count(columns, name) > 1) return Mistake("change_columns: {} is stated twice", name);
  }
  return Status::OK();
}

Result<FilePlan> PlanFile(const Task& task, const TableName& table, const DataFile& file,
                          const Metadata* metadata) {
  return Planner(task, table, file, metadata).Run();
}

}  // namespace flatbed::replication::layout
