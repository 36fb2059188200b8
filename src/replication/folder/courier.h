// What follows a file's publication: its command, its move or removal, and its row in the reference file.
// Files go in order, and leave the manifest only after all three, so each step may be repeated.
#pragma once

#include <optional>

#include "replication/folder/post_command.h"
#include "replication/folder/reference_file.h"
#include "replication/replica.h"

namespace flatbed::replication::folder {

class Courier {
 public:
  static Status CheckSettings(const Task& task, const Location& root);
  Courier(const Task& task, const FileFormat& format, Location root, Manifest& manifest);

  // Call it only while the manifest is as it was saved. A command that asks to be tried again holds back the
  // later files, and is no failure.
  Status Deliver();
  // When a followed feed tries that one again.
  std::optional<Replica::Clock::time_point> retry_at() const { return retry_at_; }

 private:
  Result<bool> DeliverOne(const Delivery& file);
  void Postpone(const Delivery& file, const std::string& trouble);
  Status PutAway(const std::string& path);
  Status Save();

  const Task& task_;
  Location root_;
  std::string archive_;
  Manifest& manifest_;
  PostCommand command_;
  ReferenceFile reference_;

  std::optional<Replica::Clock::time_point> retry_at_;
  std::chrono::seconds pause_{};
  bool has_given_up_ = false;
};

}  // namespace flatbed::replication::folder
