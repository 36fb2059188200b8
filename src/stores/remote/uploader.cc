#include "stores/remote/uploader.h"

#include <condition_variable>

#include "base/limits.h"
#include "stores/remote/background.h"

namespace flatbed::remote {
namespace {

constexpr size_t kMostFillingBytes = 24 * kMiB;

std::atomic<size_t> filling_bytes = 0;

// Bounds the parts that are on their way. One that is larger than the bound goes alone.
class Gate {
 public:
  static Gate& Shared() {
    static Gate gate;
    return gate;
  }

  // The room is given back when the result is destroyed.
  std::shared_ptr<void> Enter(size_t bytes) {
    constexpr size_t kMostBytes = 5 * kLeastPartBytes;
    bytes = std::max(bytes, kMiB);
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return bytes_ == 0 || bytes_ + bytes <= kMostBytes; });
    bytes_ += bytes;
    return {this, [bytes](Gate* gate) { gate->Leave(bytes); }};
  }

 private:
  void Leave(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    bytes_ -= bytes;
    has_room_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable has_room_;
  size_t bytes_ = 0;
};

}  // namespace

Uploader::~Uploader() {
  filling_bytes -= part_.size();
  for (const auto& task : tasks_) task.wait();
}

// S3 takes 10,000 parts, which so reach its limit of a file's size.
size_t Uploader::PartBytes() const {
  return kLeastPartBytes << std::clamp<int64_t>((parts_sent_ - 4500) / 500, 0, 9);
}

Status Uploader::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, PartBytes() - (draft_.size - bytes_sent_));
    const size_t of_others = filling_bytes - part_.size();
    if (!spilled_part_ && of_others > kMostFillingBytes && part_.size() + piece.size() > 16 * kKiB)
      spilled_part_.emplace(0);
    if (spilled_part_) {
      ARROW_RETURN_NOT_OK(spilled_part_->Append(piece));
    } else {
      if (part_.size() + piece.size() > kMiB) part_.reserve(PartBytes());
      part_ += piece;
      filling_bytes += piece.size();
    }
    draft_.size += std::ssize(piece);
    bytes.remove_prefix(piece.size());
    if (std::cmp_equal(draft_.size - bytes_sent_, PartBytes())) ARROW_RETURN_NOT_OK(SendPart());
  }
  return Status::OK();
}

Result<std::string> Uploader::TakePart() {
  std::string part = std::exchange(part_, {});
  filling_bytes -= part.size();
  if (const auto spilled = std::move(spilled_part_)) {
    spilled_part_.reset();
    part.resize(part.size() + spilled->size());
    ARROW_RETURN_NOT_OK(spilled->ReadAt(0, std::span(part).last(spilled->size())));
  }
  return part;
}

Status Uploader::SendPart() {
  for (; !tasks_.empty() && HasEnded(tasks_.front()); tasks_.pop_front())
    ARROW_RETURN_NOT_OK(tasks_.front().get());
  if (!has_begun())
    begun_ = tasks_.emplace_back(
        InBackground([this, draft = draft_] { return driver_.Begin(draft).Value(&upload_); }));
  auto room = Gate::Shared().Enter(draft_.size - bytes_sent_);
  std::string part = TRY(TakePart());
  auto before = driver_.traits().takes_parts_at_once || tasks_.empty() ? begun_ : tasks_.back();
  // The future keeps its task, so the task itself lets go of what it holds.
  auto send = [this, before, number = parts_sent_++, offset = std::exchange(bytes_sent_, draft_.size),
               room = std::move(room), part = std::move(part)] mutable {
    const auto held = std::move(room);
    const std::string bytes = std::move(part);
    const Status status = std::exchange(before, {}).get();
    return status.ok() ? upload_->Send(number, offset, bytes) : status;
  };
  tasks_.push_back(InBackground(std::move(send)));
  return Status::OK();
}

Status Uploader::Close(std::atomic<int64_t>& room) {
  if (std::exchange(is_closed_, true)) return Status::OK();
  if (!has_begun() && !driver_.traits().renames && draft_.size <= room) {
    room -= draft_.size;
    return TakePart().Value(&draft_.bytes);
  }
  if (!has_begun() || draft_.size > bytes_sent_) ARROW_RETURN_NOT_OK(SendPart());
  tasks_.push_back(InBackground([this, earlier = tasks_] {
    for (const auto& task : earlier) ARROW_RETURN_NOT_OK(task.get());
    ARROW_RETURN_NOT_OK(std::exchange(upload_, nullptr)->Finish().Value(&draft_.token));
    if (!driver_.traits().renames) return Status::OK();
    // A request that was repeated unseen could have added its bytes twice.
    const auto found = driver_.Stat(draft_.hidden);
    if (!found.ok() || (*found && (*found)->size == draft_.size)) return found.status();
    return Status::IOError("the server does not have the bytes that were sent");
  }));
  return Status::OK();
}

Result<Draft> Uploader::Await() {
  if (!tasks_.empty()) ARROW_RETURN_NOT_OK(tasks_.back().get());
  return draft_;
}

}  // namespace flatbed::remote
