// The format of a folder's data files, from the target's keys. Immutable.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "replication/table.h"
#include "replication/task.h"

namespace flatbed::replication::folder {

class FileFormat {
 public:
  // A key that a .dfm file could not pass on to readers is a mistake.
  static Result<FileFormat> Of(const Task& task);

  // It has no fields.
  const Definition& definition() const { return definition_; }
  // With its dot: ".csv.gz".
  const std::string& extension() const { return extension_; }
  bool is_text() const { return definition_.format != "parquet"; }

  SinkRequest RequestFor(std::span<const Column> columns, Location location) const;
  // The request came from RequestFor. The sink is a FileSink.
  Result<std::unique_ptr<Sink>> OpenFile(std::span<const Column> columns, const SinkRequest& request) const;
  // Lets an encoder of such a sink take batches of strings.
  Result<std::unique_ptr<Encoder>> TakingText(std::span<const Column> columns,
                                              Result<std::unique_ptr<Encoder>> encoder) const;

 private:
  explicit FileFormat(const Task& task) : task_(&task), definition_(task.job.target_definition) {}

  Status CheckKeys() const;
  Status ChooseExtension();

  const Task* task_;
  Definition definition_;
  std::string extension_;
};

}  // namespace flatbed::replication::folder
