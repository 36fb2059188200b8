#include "stores/compression.h"

#include <arrow/util/compression.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed {
namespace {

struct Scheme {
  Compression compression;
  std::string_view name;
  std::string_view extension;
  arrow::Compression::type codec;
  int level;
};

constexpr auto kSchemes = std::to_array<Scheme>({
    {Compression::kGzip, "gzip", ".gz", arrow::Compression::GZIP, 6},
    {Compression::kZstd, "zstd", ".zst", arrow::Compression::ZSTD, 3},
    {Compression::kBz2, "bz2", ".bz2", arrow::Compression::BZ2, 9},
});

const Scheme& SchemeOf(Compression compression) {
  return *std::ranges::find(kSchemes, compression, &Scheme::compression);
}

Compression CompressionOfContent(std::string_view start) {
  if (start.starts_with("\x1F\x8B\x08")) return Compression::kGzip;
  if (start.starts_with("\x28\xB5\x2F\xFD")) return Compression::kZstd;
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) return Compression::kBz2;
  return Compression::kNone;
}

const uint8_t* AsBytes(std::string_view text) { return reinterpret_cast<const uint8_t*>(text.data()); }

// ISA-L inflates about three times as fast as the zlib behind Arrow's codec.
class GzipDecompressor final : public arrow::util::Decompressor {
 public:
  GzipDecompressor() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  Result<DecompressResult> Decompress(int64_t input_size, const uint8_t* input, int64_t output_size,
                                      uint8_t* output) override {
    state_.next_in = const_cast<uint8_t*>(input);
    state_.avail_in = input_size;
    state_.next_out = output;
    state_.avail_out = output_size;
    const int result = isal_inflate(&state_);
    if (result == ISAL_INCORRECT_CHECKSUM) return Status::IOError("its checksum is wrong");
    if (result == ISAL_INVALID_WRAPPER) return Status::IOError("it holds bytes that are not gzip");
    if (result != ISAL_DECOMP_OK) return Status::IOError("a block cannot be decoded");
    return DecompressResult{.bytes_read = input_size - state_.avail_in,
                            .bytes_written = output_size - state_.avail_out};
  }

  bool IsFinished() override { return state_.block_state == ISAL_BLOCK_FINISH; }

  Status Reset() override {
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    return Status::OK();
  }

 private:
  inflate_state state_{};
};

class DecompressingStream final : public Stream {
 public:
  DecompressingStream(std::shared_ptr<Bytes> bytes, std::string_view scheme,
                      std::shared_ptr<arrow::util::Decompressor> decompressor)
      : input_(std::move(bytes), 0), scheme_(scheme), decompressor_(std::move(decompressor)) {}

  Result<size_t> Read(std::span<char> into) override {
    for (;;) {
      ARROW_ASSIGN_OR_RAISE(const std::string_view piece, input_.Peek());
      if (decompressor_->IsFinished()) {
        if (piece.empty()) return 0;
        if (piece.front() == '\0') {  // tapes and block devices pad with zeros
          input_.Consume(std::min(piece.find_first_not_of('\0'), piece.size()));
          continue;
        }
        ARROW_RETURN_NOT_OK(decompressor_->Reset());
      }
      const auto step = decompressor_->Decompress(std::ssize(piece), AsBytes(piece), std::ssize(into),
                                                  reinterpret_cast<uint8_t*>(into.data()));
      if (!step.ok()) return Damaged(step.status().message());
      input_.Consume(step->bytes_read);
      if (step->bytes_written > 0) return static_cast<size_t>(step->bytes_written);
      if (step->bytes_read == 0 && !decompressor_->IsFinished()) return Damaged("it is cut off");
    }
  }

 private:
  Status Damaged(std::string_view cause) const {
    return Refuse({ErrorCode::kDamagedCompression, Formatted("the {} data is damaged: {}", scheme_, cause)});
  }

  BytesCursor input_;
  std::string_view scheme_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
};

}  // namespace

FileName FileName::Of(std::string_view path) {
  std::filesystem::path name = AsciiLower(path.substr(0, path.find_last_not_of('/') + 1));
  FileName parts;
  // Alone, .asc is also a name for plain ASCII.
  if (const std::string ending = name.extension();
      ending == ".gpg" || ending == ".pgp" || (ending == ".asc" && name.stem().has_extension())) {
    parts.openpgp_ending = ending;
    name = name.stem();
  }
  if (const auto* scheme = std::ranges::find(kSchemes, name.extension().string(), &Scheme::extension);
      scheme != kSchemes.end()) {
    parts.compression = scheme->compression;
    name = name.stem();
  }
  if (name.has_extension()) parts.extension = name.extension().string().substr(1);
  return parts;
}

Result<std::shared_ptr<Bytes>> Decompressed(std::shared_ptr<Bytes> bytes, Compression named) {
  ARROW_ASSIGN_OR_RAISE(const std::string start, bytes->ReadString(0, 10));
  const Compression shown = CompressionOfContent(start);
  const Compression compression = shown != Compression::kNone ? shown : named;
  if (compression == Compression::kNone) return bytes;

  const Scheme& scheme = SchemeOf(compression);
  if (shown == Compression::kNone && compression == Compression::kGzip && start.size() > 2) {
    return Refuse({ErrorCode::kDamagedCompression, "the name ends in .gz, but the content is not gzip"});
  }
  std::shared_ptr<arrow::util::Decompressor> decompressor;
  if (compression == Compression::kGzip) {
    decompressor = std::make_shared<GzipDecompressor>();
  } else {
    ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(scheme.codec));
    ARROW_ASSIGN_OR_RAISE(decompressor, codec->MakeDecompressor());
  }
  return WindowOver(
      std::make_unique<DecompressingStream>(std::move(bytes), scheme.name, std::move(decompressor)));
}

Result<std::string> CompressMember(std::string_view bytes, Compression compression) {
  const Scheme& scheme = SchemeOf(compression);
  ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(scheme.codec, scheme.level));
  ARROW_ASSIGN_OR_RAISE(const auto compressor, codec->MakeCompressor());
  // More than any of the three can need, so that no call has to be repeated for want of room.
  std::string member(bytes.size() + bytes.size() / 50 + 1024, '\0');
  auto* const start = reinterpret_cast<uint8_t*>(member.data());
  int64_t size = 0;
  while (!bytes.empty()) {
    ARROW_ASSIGN_OR_RAISE(const auto step, compressor->Compress(std::ssize(bytes), AsBytes(bytes),
                                                                std::ssize(member) - size, start + size));
    bytes.remove_prefix(step.bytes_read);
    size += step.bytes_written;
  }
  for (bool more = true; more;) {
    ARROW_ASSIGN_OR_RAISE(const auto end, compressor->End(std::ssize(member) - size, start + size));
    size += end.bytes_written;
    more = end.should_retry;
  }
  member.resize(size);
  return member;
}

}  // namespace flatbed
