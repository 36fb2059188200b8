#include "formats/lake/folder_target.h"

#include "base/formatted.h"
#include "base/text.h"
#include "formats/folder/folder_sink.h"
#include "formats/lake/folder_load.h"
#include "stores/compression.h"
#include "stores/content_hash.h"

namespace flatbed::lake {
namespace {

class FolderTarget final : public LoadTarget {
 public:
  FolderTarget(Location folder, std::string only_file, const Format& format)
      : history_(std::move(folder), std::move(only_file)), format_(format) {}

  Status Lock() override { return history_.Lock(); }

  Result<Contents> Inspect() override {
    ARROW_ASSIGN_OR_RAISE(const Manifest last, history_.Last());
    ARROW_ASSIGN_OR_RAISE(const bool is_intact, HasFilesOfLastLoad(last));
    Contents contents{.exists = last.serial > 0,
                      .has_rows = last.rows > 0,
                      .was_remade = last.serial > 0 && (!is_intact || last.home != TRY(journal_.Home()))};
    if (is_intact && !last.files.empty()) return contents;

    ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> paths, ListVisibleFiles(history_));
    contents.exists |= !paths.empty();
    contents.has_rows = std::ranges::any_of(paths, [&](const std::string& path) {
      return path == history_.only_file() || BelongsToDataset(path) ||
             std::ranges::contains(format_.extensions, FileName::Of(path).extension);
    });
    contents.was_remade |= last.rows > 0 && !contents.has_rows;
    return contents;
  }

  Result<std::optional<int64_t>> CountRows() override {
    ARROW_ASSIGN_OR_RAISE(const Manifest last, history_.Last());
    ARROW_ASSIGN_OR_RAISE(const LiveFiles files, history_.FilesSince(1, last));
    int64_t rows = 0;
    for (const auto& [path, live] : files) {
      ARROW_ASSIGN_OR_RAISE(auto object, history_.Open(live));
      if (!object) continue;
      ARROW_ASSIGN_OR_RAISE(const std::string hash, HashOf(std::move(object)));
      if (hash != live.file.xxh128) {
        return Refuse({ErrorCode::kDamagedFile,
                       Formatted("{} has changed since it was loaded with {}; restore or remove it",
                                 Printable(journal_.PathOf(path)), Counted(live.file.rows, "row"))});
      }
      rows += live.file.rows;
    }
    return std::optional(rows);
  }

  Status ReadReceipts(int64_t first, int64_t last, const TakeReceipt& take) override {
    ARROW_ASSIGN_OR_RAISE(const Manifest newest, history_.Last());
    for (int64_t serial = std::max<int64_t>(first, 1); serial <= std::min(last, newest.serial); ++serial) {
      ARROW_ASSIGN_OR_RAISE(const Manifest manifest, history_.Read(serial));
      if (!manifest.receipt.empty()) ARROW_RETURN_NOT_OK(take(serial, manifest.receipt));
    }
    return Status::OK();
  }

  Status Record(std::string_view receipt) override {
    ARROW_RETURN_NOT_OK(history_.Settle());
    ARROW_ASSIGN_OR_RAISE(Manifest next, history_.Last());
    ++next.serial;
    next.home = TRY(journal_.Home());
    next.files.clear();
    next.removed.clear();
    next.receipt = receipt;
    ARROW_ASSIGN_OR_RAISE(const auto staged, history_.Stage());
    return history_.Commit(*staged, next);
  }

  Result<std::unique_ptr<Sink>> OpenSink(const SinkRequest& request) override {
    return OpenFolderLoad(request, format_, history_);
  }

 private:
  static Result<std::string> HashOf(std::shared_ptr<Bytes> bytes) {
    ContentHash hash;
    for (BytesCursor cursor(std::move(bytes), 0);;) {
      ARROW_ASSIGN_OR_RAISE(const std::string_view piece, cursor.Peek());
      if (piece.empty()) return hash.Text();
      hash.Add(piece);
      cursor.Consume(piece.size());
    }
  }

  Result<bool> HasFilesOfLastLoad(const Manifest& last) const {
    ARROW_ASSIGN_OR_RAISE(const LiveFiles files, history_.FilesSince(last.serial, last));
    for (const auto& [path, live] : files) {
      ARROW_ASSIGN_OR_RAISE(const auto object, history_.Open(live));
      if (!object || object->size() != live.file.size) return false;
    }
    return true;
  }

  FolderHistory history_;
  const Journal& journal_ = history_.journal();
  const Format& format_;
};

}  // namespace

std::unique_ptr<LoadTarget> OpenFolderTarget(Location folder, std::string only_file, const Format& format) {
  return std::make_unique<FolderTarget>(std::move(folder), std::move(only_file), format);
}

}  // namespace flatbed::lake
