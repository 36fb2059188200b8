#include "feed/alerts/trouble.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/content.h"

namespace flatbed {
namespace {

// A word with a digit may be a time, a process or the name of a temporary file.
std::string WithoutNumbers(std::string_view message) {
  std::string words;
  for (const auto word : message | std::views::split(' ')) {
    if (std::ranges::none_of(word, IsDigit)) words += std::string_view(word);
  }
  return words;
}

}  // namespace

std::string Digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return Formatted("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string KeyOfTrouble(const FileReport& input, bool is_file) {
  if (input.verdict > Verdict::kRefused) return Digest("failed\n" + WithoutNumbers(input.reason));
  std::string key = input.file;
  if (const Result<Location> file = Locate(input.file); is_file && file.ok()) {
    const std::optional<ObjectInfo> found = file->store->Find(file->path).ValueOr(std::nullopt);
    key = Formatted("{}\n{}", AddressOf(input.file), found && !found->is_folder ? found->size : UINTMAX_MAX);
    // One that was turned down unread is not read for this.
    if (input.counts.rows_read > 0 && input.verdict == Verdict::kRefused)
      key += ReadContent(*file, input.file).ValueOr(Content()).facts.xxh128;
  }
  for (const Cause& cause : input.causes) {
    key += Formatted("\n{} {}", NameOf(cause.first.fault.code), cause.first.field);
    // A table changes from run to run, and its bad row moves.
    if (is_file) key += Formatted(" {} {}", cause.first.line, cause.count);
  }
  return Digest(key);
}

}  // namespace flatbed
