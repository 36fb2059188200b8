// Sends one file in parts while it is written. The parts of all files share one budget of memory: a writer
// waits for room, and parts that fill slowly wait in a temporary file. One thread writes at a time.
#pragma once

#include <deque>
#include <future>
#include <memory>
#include <optional>

#include "stores/local/temporary_file.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {

class Uploader {
 public:
  Uploader(Driver& driver, Draft draft) : driver_(driver), draft_(std::move(draft)) {}
  Uploader(const Uploader&) = delete;
  // It discards nothing.
  ~Uploader();

  const std::string& hidden() const { return draft_.hidden; }
  bool has_begun() const { return begun_.valid(); }

  Status Write(std::string_view bytes);
  // Does not wait for the server. Where the store allows, a file that fits `room` stays in its draft, to go
  // in one request, and takes that much of the room.
  Status Close(std::atomic<int64_t>& room);
  // After Close.
  Result<Draft> Await();

 private:
  size_t PartBytes() const;
  Result<std::string> TakePart();
  Status SendPart();

  Driver& driver_;
  Draft draft_;
  std::string part_;
  std::optional<TemporaryFile> spilled_part_;
  int64_t parts_sent_ = 0;
  int64_t bytes_sent_ = 0;
  bool is_closed_ = false;
  std::unique_ptr<Upload> upload_;
  std::shared_future<Status> begun_;
  std::deque<std::shared_future<Status>> tasks_;
};

}  // namespace flatbed::remote
