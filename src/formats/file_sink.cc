#include "formats/file_sink.h"

#include "stores/openpgp/openpgp.h"

namespace flatbed {

Status FileSink::Stage(const SinkRequest& request) {
  const auto& [store, path] = request.location;
  auto file = TRY(Use(store).Stage(path, {.mode = request.mode}));
  return openpgp::Encrypting(std::move(file), path, request.definition.openpgp).Value(&file_);
}

Status FileSink::Write(std::string_view bytes) {
  // Small pieces are gathered, so that a page header does not cost a system call of its own.
  constexpr size_t kSmall = 16 * kKiB;
  position_ += std::ssize(bytes);
  const bool is_small = bytes.size() < kSmall;
  if (is_small) pending_ += bytes;
  if (is_small && pending_.size() < 16 * kSmall) return Status::OK();
  ARROW_RETURN_NOT_OK(file_->Write(pending_));
  pending_.clear();
  return is_small ? Status::OK() : file_->Write(bytes);
}

Status FileSink::Flush() { return file_->Write(std::exchange(pending_, {})); }

Result<std::string> FileSink::Prepare() {
  ARROW_RETURN_NOT_OK(Finish());
  ARROW_RETURN_NOT_OK(Flush());
  return file_->Seal();
}

Status StagedSink::Commit(std::span<const std::string> handles, std::string_view /*receipt*/) {
  for (const std::string& handle : handles) ARROW_RETURN_NOT_OK(store_->PublishStaged(handle));
  return Status::OK();
}

Result<bool> StagedSink::Recover(std::span<const std::string> handles) {
  for (const std::string& handle : handles) {
    if (!TRY(store_->IsPublished(handle))) return false;
  }
  return true;
}

}  // namespace flatbed
