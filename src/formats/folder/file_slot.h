// The store that the sink of one file of a folder is given. What the sink stages is that file, which is
// published with its folder; the store can do nothing else.
#pragma once

#include <memory>

#include "stores/store.h"

namespace flatbed {

class FileSlot final : public Store {
 public:
  // Without a file, the bytes are only counted.
  explicit FileSlot(std::unique_ptr<StagedFile> file) : file_(std::move(file)) {}

  int64_t size() const { return size_; }

  // The slot outlives what this returns.
  Result<std::unique_ptr<StagedFile>> Stage(const std::string& /*path*/, StageOptions /*options*/) override {
    return std::make_unique<Writer>(*this);
  }
  bool PublishesAtomically(const std::string& /*path*/) override { return true; }

  Result<std::vector<ObjectInfo>> List(const std::string& /*folder*/) override { return Unable(); }
  Result<std::optional<ObjectInfo>> Find(const std::string& /*path*/) override { return std::nullopt; }
  Result<std::shared_ptr<Object>> Open(const std::string& /*path*/) override { return Unable(); }
  bool IsSameFile(const std::string& /*read_path*/, const std::string& /*write_path*/) override {
    return false;
  }
  Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& /*path*/,
                                                    FolderOptions /*options*/) override {
    return Unable();
  }
  Status PublishStaged(const std::string& /*handle*/) override { return Unable(); }
  Result<bool> IsPublished(const std::string& /*handle*/) override { return false; }
  Status MakeFolders(const std::string& /*path*/) override { return Unable(); }
  Status Remove(const std::string& /*path*/) override { return Unable(); }

 private:
  class Writer final : public StagedFile {
   public:
    explicit Writer(FileSlot& slot) : slot_(slot) {}
    Status Write(std::string_view bytes) override {
      slot_.size_ += std::ssize(bytes);
      return slot_.file_ ? slot_.file_->Write(bytes) : Status::OK();
    }
    Result<std::string> Seal() override { return slot_.file_ ? slot_.file_->Seal() : std::string(); }

   private:
    FileSlot& slot_;
  };

  static Status Unable() { return Mistake("this format cannot be one of the files of a folder"); }

  std::unique_ptr<StagedFile> file_;
  int64_t size_ = 0;
};

}  // namespace flatbed
