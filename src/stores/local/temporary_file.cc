#include "stores/local/temporary_file.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <filesystem>

#include "base/limits.h"

namespace flatbed {
namespace {

std::atomic<bool> encrypts = false;

// AES in counter mode, which is its own inverse and can start anywhere.
Status Scramble(const unsigned char* key, int64_t offset, std::span<char> bytes) {
  constexpr int kBlockBytes = 16;
  const std::array<uint64_t, 2> counter = {0, std::byteswap(static_cast<uint64_t>(offset / kBlockBytes))};
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
  std::array<unsigned char, kBlockBytes> skipped{};
  auto* const data = reinterpret_cast<unsigned char*>(bytes.data());
  int count = 0;
  const bool is_done =
      EVP_EncryptInit_ex(context.get(), EVP_aes_256_ctr(), nullptr, key,
                         reinterpret_cast<const unsigned char*>(counter.data())) == 1 &&
      EVP_EncryptUpdate(context.get(), skipped.data(), &count, skipped.data(),
                        static_cast<int>(offset % kBlockBytes)) == 1 &&
      EVP_EncryptUpdate(context.get(), data, &count, data, static_cast<int>(bytes.size())) == 1;
  return is_done ? Status::OK() : Status::IOError("cannot encrypt a temporary file");
}

}  // namespace

void EncryptTemporaryFiles() { encrypts = true; }
bool AreTemporaryFilesEncrypted() { return encrypts; }

Status TemporaryFile::CreateRest() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "flatbed-XXXXXX";
  if (error) return Status::IOError("cannot use the temporary folder (TMPDIR): ", error.message());
  if (encrypts && RAND_priv_bytes(key_.emplace().data(), sizeof(Key)) != 1)
    return Status::IOError("cannot make a key for a temporary file");
  rest_.emplace(mkostemp(path.data(), O_CLOEXEC), "a file in the temporary folder (TMPDIR)");
  if (!rest_->is_open()) return SystemFailure("create", rest_->name());
  unlink(path.c_str());
  return Status::OK();
}

Status TemporaryFile::Append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  const std::string_view held = bytes.substr(0, bytes_in_memory_ - start_.size());
  start_.reserve(bytes_in_memory_);
  start_ += held;
  bytes.remove_prefix(held.size());
  if (bytes.empty()) return Status::OK();
  if (!rest_) ARROW_RETURN_NOT_OK(CreateRest());
  if (!key_) return rest_->Write(bytes);
  for (std::string piece; !bytes.empty(); bytes.remove_prefix(piece.size())) {
    piece = bytes.substr(0, kMiB);
    ARROW_RETURN_NOT_OK(Scramble(key_->data(), size_ - std::ssize(bytes), piece));
    ARROW_RETURN_NOT_OK(rest_->Write(piece));
  }
  return Status::OK();
}

Status TemporaryFile::ReadAt(int64_t offset, std::span<char> into) const {
  const size_t held = start_.copy(into.data(), into.size(), std::min<size_t>(offset, start_.size()));
  if (held == into.size() || !rest_) return Status::OK();
  offset += static_cast<int64_t>(held);
  ARROW_RETURN_NOT_OK(rest_->ReadAt(offset - std::ssize(start_), into.subspan(held)));
  return key_ ? Scramble(key_->data(), offset, into.subspan(held)) : Status::OK();
}

}  // namespace flatbed
