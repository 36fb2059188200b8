#include "formats/delta/delta_sink.h"

#include <arrow/type.h>

#include <algorithm>

#include <ranges>
#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "formats/delta/column_storage.h"
#include "formats/delta/delta.h"
#include "formats/delta/features.h"
#include "formats/delta/partition_values.h"
#include "formats/delta/paths.h"
#include "formats/delta/statistics.h"
#include "formats/delta/transaction.h"
#include "formats/folder/file_set.h"
#include "values/names.h"

namespace flatbed {
namespace delta {
namespace {

Status CheckTargetKeys(const Definition& target) {
  if (target.version) return Mistake("{}: version is for reading a table", target.PlaceOf("version"));
  if (target.app_id.empty() == target.app_version.has_value()) {
    return Mistake("{}: app_id and app_version need each other",
                   target.PlaceOf(target.app_version ? "app_version" : "app_id"));
  }
  return Status::OK();
}

// A vacuum would delete whatever else is in a table's folder.
Status CheckRoomForTable(const Location& table) {
  if (!table.store->PublishesAtomically(table.path)) return Mistake("a Delta table is a folder; name one");
  const auto found = TRY(table.store->Find(table.path));
  if (!found || !found->is_folder) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto entries, table.store->List(table.path));
  const auto is_hidden = [](const ObjectInfo& entry) {
    const std::string_view name = std::string_view(entry.path).substr(entry.path.rfind('/') + 1);
    return name.starts_with('.') || name == kJournalName;
  };
  if (std::ranges::all_of(entries, is_hidden) || TRY(IsDeltaTable(table))) return Status::OK();
  return Mistake("{} holds files and is no Delta table; name a new or empty folder", Printable(table.path));
}

// As the schema spells them; nothing unless it has them all.
std::optional<std::vector<std::string>> ColumnsNamed(std::span<const std::string> names,
                                                     const Schema& schema) {
  std::vector<std::string> spelled;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(schema.columns, FoldedName(name), [](const Column& column) {
      return FoldedName(column.field->name());
    });
    if (found == schema.columns.end()) return std::nullopt;
    spelled.push_back(found->field->name());
  }
  return spelled;
}

class TableEncoder final : public Encoder {
 public:
  TableEncoder(ColumnStorage storage, std::unique_ptr<Encoder> files)
      : storage_(std::move(storage)), files_(std::move(files)) {}

  Status Add(Batch& batch) override {
    ARROW_RETURN_NOT_OK(storage_.Apply(batch));
    return files_->Add(batch);
  }
  size_t held_bytes() const override { return files_->held_bytes(); }
  Result<std::unique_ptr<Part>> Seal() override { return files_->Seal(); }

 private:
  ColumnStorage storage_;
  std::unique_ptr<Encoder> files_;
};

class TableSink final : public Sink {
 public:
  TableSink(SinkRequest request, std::optional<Load> load)
      : request_(std::move(request)), load_(std::move(load)) {}

  Status Open() {
    ARROW_RETURN_NOT_OK(CheckTargetKeys(target_));
    const bool replaces = !request_.appends && request_.mode == Publish::kReplace;
    const bool supersedes = load_ && !load_->removed.empty();
    change_ = {.is_append = request_.appends && !supersedes,
               .app_id = target_.app_id,
               .app_version = target_.app_version.value_or(0)};
    ARROW_ASSIGN_OR_RAISE(
        change_.base, LoadSnapshot(table_, {}, replaces || supersedes ? Detail::kFiles : Detail::kNoFiles));
    const auto reached = base_.app_versions.find(target_.app_id);
    has_rows_already_ =
        target_.app_version && reached != base_.app_versions.end() && reached->second >= change_.app_version;
    if (has_rows_already_) return Status::OK();

    if (!base_.exists()) {
      ARROW_RETURN_NOT_OK(CheckRoomForTable(table_));
    } else if (request_.appends || replaces) {
      ARROW_ASSIGN_OR_RAISE(schema_, ReadableSchema(base_));
      ARROW_RETURN_NOT_OK(CheckWritable(base_, schema_, replaces || supersedes));
      ARROW_RETURN_NOT_OK(FindPartitionColumns(schema_, base_.metadata));
    } else {
      return Mistake("{} is a table already; --mode append adds to it, and --overwrite replaces its rows",
                     Printable(table_.path));
    }
    if (supersedes) ARROW_RETURN_NOT_OK(KeepOnlyRemovedFiles());
    const bool keeps_shape = request_.appends || (load_ && !request_.takes_over &&
                                                  target_.schema_changes != SchemaChanges::kAllow);
    ARROW_RETURN_NOT_OK(base_.exists() && keeps_shape ? KeepShape() : TakeShapeOfRows());
    return OpenFiles();
  }

  bool has_rows_already() const override { return has_rows_already_; }
  int64_t split_bytes() const override { return files_->split_bytes(); }
  size_t least_row_bytes() const override { return files_->least_row_bytes(); }
  std::map<std::string, std::string> facts() const override {
    return files_ ? files_->facts() : Sink::facts();
  }

  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    ARROW_ASSIGN_OR_RAISE(auto storage, ColumnStorage::Make(target_, schema_));
    ARROW_ASSIGN_OR_RAISE(auto encoder, files_->MakeEncoder());
    return std::make_unique<TableEncoder>(std::move(storage), std::move(encoder));
  }

  Status Append(Part& part) override { return files_->Append(part); }

  Result<std::string> Prepare() override {
    ARROW_ASSIGN_OR_RAISE(written_, files_->Finish());
    std::vector<NewFile> files;
    files.reserve(written_.size());
    for (WrittenFile& each : written_) {
      NewFile& file = files.emplace_back(
          NewFile{.name = each.path, .size = each.size, .statistics = std::move(each.handle)});
      for (const auto& [name, value] : std::views::zip(change_.partition_columns, each.partition)) {
        const auto column = std::ranges::find(schema_.columns, name, &Column::physical_name);
        if (value) value = PartitionText(*std::move(value), *column->field->type());
        file.partition_values.emplace_back(name, std::move(value));
      }
    }
    ARROW_ASSIGN_OR_RAISE(const std::string folder, folder_->Seal());
    return PrepareTransaction(change_, files, folder);
  }

  Status Commit(std::span<const std::string> handles, std::string_view receipt) override {
    if (load_ && load_->before_commit) {
      ARROW_RETURN_NOT_OK(load_->before_commit(base_.segment.version, written_, receipt));
      load_->before_commit = nullptr;
    }
    return CommitTransaction(table_, handles, receipt);
  }

  Result<bool> Recover(std::span<const std::string> handles) override {
    return RecoverTransaction(table_, handles);
  }

 private:
  Status KeepOnlyRemovedFiles() {
    std::erase_if(change_.base.files,
                  [&](const DataFile& file) { return !load_->removed.contains(PercentDecoded(file.uri)); });
    if (base_.files.size() == load_->removed.size()) return Status::OK();
    return Refuse(
        {ErrorCode::kChangedFile,
         Formatted(
             "the rows of its earlier load cannot be told from others, since another writer has compacted or "
             "rewritten their files in {}; delete them there, and state on_changed: append",
             Printable(table_.path))});
  }

  Status GrowColumns() {
    ARROW_ASSIGN_OR_RAISE(const std::string wanted, SchemaTextFor(target_));
    ARROW_ASSIGN_OR_RAISE(change_.schema,
                          GrownSchemaText(change_.schema, wanted, /*widens=*/!request_.appends));
    if (change_.schema == base_.metadata.schema) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(schema_, ParseSchema(change_.schema, Mapping::kNone));
    change_.protocol = ProtocolFor(base_.protocol, schema_);
    return Status::OK();
  }

  Status KeepShape() {
    change_.protocol = base_.protocol;
    change_.schema = base_.metadata.schema;
    if (load_ && load_->may_grow) ARROW_RETURN_NOT_OK(GrowColumns());
    change_.partition_columns = base_.metadata.partition_columns;
    if (target_.partition_by.empty() ||
        ColumnsNamed(target_.partition_by, schema_) == change_.partition_columns)
      return Status::OK();
    if (!request_.appends) {
      change_.partition_columns = ColumnsNamed(target_.partition_by, schema_).value_or(target_.partition_by);
      return Status::OK();
    }
    return Mistake("{}: partition_by differs from the table's, which an append keeps; leave it out",
                   target_.PlaceOf("partition_by"));
  }

  // An old table keeps what still applies: its partitioning, and the comments of a schema that is the same.
  Status TakeShapeOfRows() {
    const std::vector<Column> old_columns = std::move(schema_.columns);
    ARROW_ASSIGN_OR_RAISE(change_.schema, SchemaTextFor(target_));
    ARROW_ASSIGN_OR_RAISE(schema_, ParseSchema(change_.schema, Mapping::kNone));
    const auto is_same = [](const Column& a, const Column& b) { return a.field->Equals(b.field); };
    if (std::ranges::equal(old_columns, schema_.columns, is_same)) change_.schema = base_.metadata.schema;
    change_.protocol = ProtocolFor(base_.protocol, schema_);
    const auto& wanted =
        target_.partition_by.empty() ? base_.metadata.partition_columns : target_.partition_by;
    // FileSet explains a stated column that is not there.
    change_.partition_columns = ColumnsNamed(wanted, schema_).value_or(target_.partition_by);
    return Status::OK();
  }

  Status OpenFiles() {
    ARROW_ASSIGN_OR_RAISE(const ColumnStorage storage, ColumnStorage::Make(target_, schema_));
    SinkRequest stored = request_;
    stored.definition.fields = storage.fields();
    stored.definition.partition_by = change_.partition_columns;
    // The storage has converted what datetime_as asks for; a datetime that is left is the table's own.
    if (std::ranges::contains(storage.fields(), Kind::kDateTime,
                              [](auto& field) { return field.type().kind; }))
      stored.definition.datetime_as = DateTimeAs::kKeep;

    constexpr int64_t kUsualMeasuredColumns = 32;  // -1 stands for all
    const auto measured =
        static_cast<size_t>(ParseInteger(base_.metadata.Property("delta.dataSkippingNumIndexedCols"))
                                .value_or(kUsualMeasuredColumns));
    ARROW_ASSIGN_OR_RAISE(folder_, table_.store->StageFolder(table_.path, {.mode = FolderMode::kAdd}));
    return FileSet::Open(
               {.target = std::move(stored),
                .name_file = [run = RandomUuid()](
                                 int64_t number) { return Formatted("part-{:05}-{}.parquet", number, run); },
                .open_file = std::bind_back(OpenMeasuredSink, measured),
                .may_reject_rows = false},
               *folder_)
        .Value(&files_);
  }

  SinkRequest request_;
  std::optional<Load> load_;
  const Location& table_ = request_.location;
  const Definition& target_ = request_.definition;
  Change change_;
  const Snapshot& base_ = change_.base;
  Schema schema_;
  bool has_rows_already_ = false;
  std::unique_ptr<StagedFolder> folder_;
  std::unique_ptr<FileSet> files_;
  std::vector<WrittenFile> written_;
};

}  // namespace

Result<std::unique_ptr<Sink>> OpenLoad(const SinkRequest& request, Load load) {
  auto sink = std::make_unique<TableSink>(request, std::move(load));
  ARROW_RETURN_NOT_OK(sink->Open());
  return sink;
}

}  // namespace delta

Result<std::unique_ptr<Sink>> OpenDeltaSink(const SinkRequest& request) {
  auto sink = std::make_unique<delta::TableSink>(request, std::nullopt);
  ARROW_RETURN_NOT_OK(sink->Open());
  return sink;
}

}  // namespace flatbed
