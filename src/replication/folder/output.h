// What the writers of load files and change files share: the files that the next commit publishes.
#pragma once

#include <map>
#include <span>
#include <string>

#include "replication/folder/manifest.h"
#include "replication/folder/metadata_file.h"
#include "replication/folder/staging.h"
#include "values/zone.h"

namespace flatbed::replication::folder {

// In microseconds since 1970.
int64_t Now();

class Output {
 public:
  Output(const Task& task, FileFormat format, Zone zone, Location root, Manifest& manifest)
      : task_(task),
        format_(std::move(format)),
        zone_(std::move(zone)),
        staging_(std::move(root)),
        manifest_(manifest) {}

  const Replication& settings() const { return task_.settings; }
  const FileFormat& format() const { return format_; }
  Staging& staging() { return staging_; }

  // Later change files of the table sort after a file of this name.
  void NoteName(const TableName& table, std::string_view path);
  std::string NameChangeFile(const TableName& table);

  // Takes a file that is written to its end, and gives it its .dfm. A table's files come in their order.
  Status Finish(DataFile file, const Table& table, std::span<const Column> columns);
  // Makes those files durable, replaces the manifest, and publishes them.
  Status Commit();

 private:
  const Task& task_;
  FileFormat format_;
  Zone zone_;
  Staging staging_;
  Manifest& manifest_;
  Describer describer_{task_, format_, staging_.root().path};
  std::map<std::string, int64_t> last_times_;  // in the names of each table's files
  std::vector<std::string> finished_;
};

}  // namespace flatbed::replication::folder
