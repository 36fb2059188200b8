#include "feed/content.h"

#include "base/text.h"
#include "stores/compression.h"
#include "stores/content_hash.h"
#include "stores/listing.h"

namespace flatbed {
namespace {

// NUL is the other half of a line end in UTF-16.
bool IsOfLineEnd(char c) { return c == '\n' || c == '\r' || c == '\0'; }

class ContentReader {
 public:
  ContentReader(Content& content, const FileFacts* older) : content_(content), older_(older) {}

  Status Add(std::shared_ptr<Object> object, std::string_view name) {
    ARROW_ASSIGN_OR_RAISE(auto bytes, Decompressed(std::move(object), FileName::Of(name).compression));
    int64_t& size = content_.facts.content_size;
    for (BytesCursor cursor(std::move(bytes), 0);;) {
      ARROW_ASSIGN_OR_RAISE(std::string_view piece, cursor.Peek());
      if (piece.empty()) break;
      if (older_ != nullptr && size == older_->content_size) {
        content_.starts_with_older = hash_.Text() == older_->xxh128;
        content_.continues_its_last_line = !IsOfLineEnd(last_) && !IsOfLineEnd(piece[0]);
      } else if (older_ != nullptr && size < older_->content_size) {
        piece = piece.substr(0, older_->content_size - size);
      }
      hash_.Add(piece);
      last_ = piece.back();
      size += std::ssize(piece);
      cursor.Consume(piece.size());
    }
    content_.facts.xxh128 = hash_.Text();
    return Status::OK();
  }

 private:
  Content& content_;
  const FileFacts* older_;
  ContentHash hash_;
  char last_ = '\n';
};

}  // namespace

Result<Content> ReadContent(const Location& location, const std::string& name, const FileFacts* older) {
  const std::string& path = location.path;
  const std::optional<ObjectInfo> info = TRY(location.store->Find(path));
  ARROW_ASSIGN_OR_RAISE(const auto object, location.store->Open(location.path));
  Content content{.facts = {.name = name,
                            .size = info ? info->size : 0,
                            .version = object->version(),
                            .modified = info ? info->modified : 0}};
  ContentReader reader(content, older);
  if (!FileName::Of(path).is_zip()) {
    ARROW_RETURN_NOT_OK(reader.Add(object, path));
    return content;
  }
  ARROW_ASSIGN_OR_RAISE(const auto archive, Listing::Of(location, /*opens_archives=*/true));
  if (!archive) return Status::IOError(Printable(path), " is gone");
  for (const ListedFile& file : archive->files()) {
    ARROW_ASSIGN_OR_RAISE(auto entry, archive->Open(file));
    ARROW_RETURN_NOT_OK(reader.Add(std::move(entry), file.name));
  }
  return content;
}

Result<bool> HasContent(const Location& location, const FileFacts& file) {
  const std::optional<ObjectInfo> found = TRY(location.store->Find(location.path));
  if (!found || found->is_folder) return false;
  const Result<Content> content = ReadContent(location, file.name);
  return RefusalOf(content.status()) == nullptr && TRY(content).facts.xxh128 == file.xxh128;
}

}  // namespace flatbed
