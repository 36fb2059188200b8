// Whole-file compression: gzip, zstd and bz2.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "stores/bytes.h"

namespace flatbed {

enum class Compression : uint8_t { kNone, kGzip, kZstd, kBz2 };

// What a file's name says. For "June.CSV.gz.pgp": the extension "csv", gzip, and ".pgp".
struct FileName {
  std::string extension;
  Compression compression = Compression::kNone;
  std::string openpgp_ending;

  bool is_zip() const { return extension == "zip" && compression == Compression::kNone; }

  static FileName Of(std::string_view path);
};

// The content of `bytes`, which the name or else the first bytes may show to be compressed. Every member is
// read and verified; damage, or an early end, is a refusal from the read that meets it.
Result<std::shared_ptr<Bytes>> Decompressed(std::shared_ptr<Bytes> bytes, Compression named);

// One whole member. Members written one after another make a valid file.
Result<std::string> CompressMember(std::string_view bytes, Compression compression);

}  // namespace flatbed
