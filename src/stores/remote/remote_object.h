// One version of a remote file, read in chunks. Those after a read are fetched ahead, within one budget of
// memory for the whole process.
#pragma once

#include <atomic>
#include <memory>

#include "stores/remote/driver.h"

namespace flatbed::remote {

class RemoteObject final : public Object {
 public:
  RemoteObject(std::shared_ptr<Driver> driver, std::string key, ObjectInfo info)
      : driver_(std::move(driver)), key_(std::move(key)), info_(std::move(info)) {}
  ~RemoteObject() override;

  const ObjectInfo& info() const { return info_; }
  bool has_failed() const { return has_failed_; }
  void FetchStart();

  Result<size_t> ReadAt(int64_t offset, std::span<char> into) override;
  std::optional<int64_t> size() const override { return info_.size; }
  std::string version() const override { return info_.version; }
  Status CheckUnchanged() const override;
  int64_t read_position() const override { return last_read_; }

 private:
  struct Chunk;
  class Cache;

  // Null if there is no room.
  std::shared_ptr<Chunk> ChunkAt(int64_t index);
  Status Fetch(int64_t offset, std::span<char> into);
  Status CompareVersion() const;
  Status Named(const Status& status) const;

  std::shared_ptr<Driver> driver_;
  std::string key_;
  ObjectInfo info_;
  std::atomic<int64_t> last_read_ = 0;
  std::atomic<int64_t> bytes_read_ = 0;
  std::atomic<bool> may_be_mixed_ = false;
  std::atomic<bool> is_closing_ = false;
  mutable std::atomic<bool> has_failed_ = false;
};

}  // namespace flatbed::remote
