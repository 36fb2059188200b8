// A nameless private file in the temporary folder (TMPDIR), for what must wait and does not fit in memory. It
// goes with its process. The first bytes stay in memory, so a small job never touches the disk.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "stores/local/descriptor.h"

namespace flatbed {

// From now on, what this process spills is encrypted with keys that only its memory holds.
void EncryptTemporaryFiles();
// Then what cannot use a TemporaryFile must keep clear text off the disk in another way.
bool AreTemporaryFilesEncrypted();

class TemporaryFile {
 public:
  explicit TemporaryFile(size_t bytes_in_memory) : bytes_in_memory_(bytes_in_memory) {}

  Status Append(std::string_view bytes);
  // All of `into` lies before size(). Threads may read at once, but not while one appends.
  Status ReadAt(int64_t offset, std::span<char> into) const;
  int64_t size() const { return size_; }

 private:
  using Key = std::array<unsigned char, 32>;

  Status CreateRest();

  size_t bytes_in_memory_;
  std::string start_;
  std::optional<Descriptor> rest_;
  std::optional<Key> key_;
  int64_t size_ = 0;
};

}  // namespace flatbed
