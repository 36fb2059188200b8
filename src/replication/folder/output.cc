#include "replication/folder/output.h"

#include <chrono>

#include "base/formatted.h"
#include "replication/folder/names.h"

namespace flatbed::replication::folder {

int64_t Now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch()).count();
}

void Output::NoteName(const TableName& table, std::string_view path) {
  int64_t& last = last_times_[table.Text()];
  last = std::max(last, TimeOfChangeStem(StemOf(path)).value_or(0));
}

std::string Output::NameChangeFile(const TableName& table) {
  const int64_t utc = Now() / 1000;
  int64_t& last = last_times_[table.Text()];
  last = std::max(last + 1, utc + int64_t{1000} * zone_.OffsetOfInstant(utc / 1000));
  return Formatted("{}/{}{}", ChangeFolderOf(table, settings()), ChangeStem(last), format_.extension());
}

Status Output::Finish(DataFile file, const Table& table, std::span<const Column> columns) {
  TableState& state = manifest_.Update(table.name.Text());
  file.previous = std::exchange(state.last_file, StemOf(file.path));
  state.version = table.version;
  finished_.push_back(file.path);
  if (!settings().post_command.empty() || (settings().reference_file && file.is_of_changes())) {
    // The time tells a load file from one of an earlier life of the folder.
    manifest_.deliveries.push_back({.path = file.path,
                                    .id = Formatted("{}@{}", file.path, file.opened_at),
                                    .schema = table.name.schema,
                                    .table = table.name.name,
                                    .is_of_changes = file.is_of_changes(),
                                    .has_metadata = settings().metadata_files});
  }
  if (!settings().metadata_files) return Status::OK();
  finished_.push_back(MetadataPathOf(file.path));
  ARROW_ASSIGN_OR_RAISE(const auto metadata, staging_.Create(finished_.back()));
  return metadata->Write(describer_.Describe(file, table, columns));
}

Status Output::Commit() {
  ARROW_RETURN_NOT_OK(staging_.Seal());
  manifest_.published = std::exchange(finished_, {});
  ARROW_RETURN_NOT_OK(manifest_.SetTablesAside(staging_.root()));
  ARROW_RETURN_NOT_OK(manifest_.Save(staging_.root()));
  return staging_.Publish(manifest_.published);
}

}  // namespace flatbed::replication::folder
