// What every sink that makes one file shares: the staged file, and committing it.
//
// A folder target appends a Part to whichever of its files has room. So a Part must suit any sink that was
// opened with the same definition, and hold nothing that is one file's own.
#pragma once

#include <memory>
#include <string>

#include "batch/sink.h"
#include "formats/format.h"

namespace flatbed {

// A sink whose handles are those of what it has staged in a store.
class StagedSink : public Sink {
 public:
  Status Commit(std::span<const std::string> handles, std::string_view receipt) final;
  Result<bool> Recover(std::span<const std::string> handles) final;

 protected:
  Store& Use(std::shared_ptr<Store> store) { return *(store_ = std::move(store)); }

 private:
  std::shared_ptr<Store> store_;
};

class FileSink : public StagedSink {
 public:
  Result<std::string> Prepare() final;

  // Call once, before anything is written.
  Status Stage(const SinkRequest& request);
  // Writes the small pieces that it has gathered, and gives their memory back.
  Status Flush();

 protected:
  Status Write(std::string_view bytes);
  int64_t position() const { return position_; }

 private:
  // Writes whatever ends the file.
  virtual Status Finish() = 0;

  std::unique_ptr<StagedFile> file_;
  std::string pending_;
  int64_t position_ = 0;
};

}  // namespace flatbed
