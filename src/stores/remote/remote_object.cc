#include "stores/remote/remote_object.h"

#include <list>
#include <mutex>
#include <thread>

#include "base/limits.h"
#include "base/text.h"
#include "stores/remote/background.h"

namespace flatbed::remote {
namespace {

constexpr int64_t kChunkBytes = 2 * kMiB;
constexpr int64_t kMostChunksAhead = 10;
constexpr size_t kBytesPerThread = 24 * kMiB;
constexpr size_t kUsualBudget = 2 * kBytesPerThread;

}  // namespace

struct RemoteObject::Chunk {
  size_t cost() const { return std::max(size, 64 * kKiB); }

  const RemoteObject* owner;
  int64_t index;
  size_t size;
  std::unique_ptr<char[]> bytes;
  std::shared_future<Status> fetched;
  std::atomic<size_t> served = 0;
  std::atomic<uint64_t> wanted_at = 0;  // by the cache's clock
};

// A chunk stays until it has been read, or has long been passed over. So when there are more readers than
// fit, as for the columns of a wide Parquet file, the others read past the cache and nothing is fetched in
// vain.
class RemoteObject::Cache {
 public:
  static Cache& Shared() {
    static Cache cache;
    return cache;
  }

  std::shared_ptr<Chunk> FindOrFetch(RemoteObject& owner, int64_t index, size_t size) {
    const std::scoped_lock lock(mutex_);
    for (const auto& chunk : chunks_) {
      if (chunk->owner != &owner || chunk->index != index) continue;
      chunk->wanted_at = clock_.load();
      return chunk;
    }
    auto chunk = std::make_shared<Chunk>(&owner, index, size);
    if (!MakeRoom(chunk->cost())) return nullptr;
    chunk->bytes = std::make_unique_for_overwrite<char[]>(size);
    chunk->wanted_at = clock_.load();
    chunk->fetched = InBackground(std::bind_front(&RemoteObject::Fetch, &owner, index * kChunkBytes,
                                                  std::span(chunk->bytes.get(), size)));
    held_ += chunk->cost();
    return chunks_.emplace_back(std::move(chunk));
  }

  void NoteRead(size_t bytes) { clock_ += bytes; }

  void Forget(const RemoteObject& owner) {
    std::vector<std::shared_ptr<Chunk>> gone;
    std::unique_lock lock(mutex_);
    std::erase_if(chunks_, [&](const auto& chunk) {
      if (chunk->owner == &owner) held_ -= gone.emplace_back(chunk)->cost();
      return chunk->owner == &owner;
    });
    lock.unlock();
    for (const auto& chunk : gone) chunk->fetched.wait();
  }

 private:
  bool MakeRoom(size_t cost) {
    for (auto each = chunks_.begin(); each != chunks_.end() && held_ + cost > kUsualBudget;) {
      const Chunk& chunk = **each;
      const bool may_go =
          (chunk.served >= chunk.size || clock_ - chunk.wanted_at > budget_) && HasEnded(chunk.fetched);
      if (may_go) held_ -= chunk.cost();
      each = may_go ? chunks_.erase(each) : std::next(each);
    }
    return held_ + cost <= budget_;
  }

  const size_t budget_ = std::max(kUsualBudget, kBytesPerThread* std::thread::hardware_concurrency());
  std::mutex mutex_;
  std::list<std::shared_ptr<Chunk>> chunks_;  // the oldest first
  size_t held_ = 0;
  std::atomic<uint64_t> clock_ = 0;  // bytes read
};

RemoteObject::~RemoteObject() {
  is_closing_ = true;
  Cache::Shared().Forget(*this);
}

std::shared_ptr<RemoteObject::Chunk> RemoteObject::ChunkAt(int64_t index) {
  const int64_t size = std::min(kChunkBytes, info_.size - index * kChunkBytes);
  return size > 0 ? Cache::Shared().FindOrFetch(*this, index, size) : nullptr;
}

void RemoteObject::FetchStart() { ChunkAt(0); }

Result<size_t> RemoteObject::ReadAt(int64_t offset, std::span<char> into) {
  into = into.first(std::clamp<int64_t>(info_.size - offset, 0, std::ssize(into)));
  // A reader that wants only the start is spared the rest.
  const int64_t ahead = std::min(kMostChunksAhead, (bytes_read_ += std::ssize(into)) / (kChunkBytes / 8));
  for (std::span<char> rest = into; !rest.empty();) {
    const int64_t index = offset / kChunkBytes;
    const std::span<char> piece = rest.first(std::min(std::ssize(rest), kChunkBytes - offset % kChunkBytes));
    const auto chunk = ChunkAt(index);
    for (int64_t next = index + 1; chunk && next <= index + ahead && ChunkAt(next);) ++next;
    ARROW_RETURN_NOT_OK(Named(chunk ? chunk->fetched.get() : Fetch(offset, piece)));
    if (chunk) {
      std::copy_n(chunk->bytes.get() + offset % kChunkBytes, piece.size(), piece.data());
      chunk->served += piece.size();
    }
    Cache::Shared().NoteRead(piece.size());
    rest = rest.subspan(piece.size());
    last_read_ = offset += std::ssize(piece);
  }
  return into.size();
}

Status RemoteObject::Fetch(int64_t offset, std::span<char> into) {
  if (is_closing_) return Replaced();
  Status status = driver_->Read(key_, info_.version, offset, into);
  if (IsNotFound(status)) return Replaced();
  if (driver_->traits().pins_versions) return status;
  if (!status.ok()) return IsReplaced(CompareVersion()) ? Replaced() : status;
  // A small file is checked here, so that many are checked at once.
  if (std::ssize(into) == info_.size) return CompareVersion();
  may_be_mixed_ = true;
  return status;
}

Status RemoteObject::CompareVersion() const {
  return TRY(driver_->Stat(key_)).value_or(Entry()).version == info_.version ? Status::OK() : Replaced();
}

Status RemoteObject::CheckUnchanged() const { return may_be_mixed_ ? Named(CompareVersion()) : Status::OK(); }

Status RemoteObject::Named(const Status& status) const {
  if (status.ok() || RefusalOf(status) != nullptr) return status;
  has_failed_ = true;
  if (IsReplaced(status)) return Status::IOError(Printable(info_.path), " changed while it was being read");
  return Status::IOError("cannot read ", Printable(info_.path), ": ", status.message());
}

}  // namespace flatbed::remote
