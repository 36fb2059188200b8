// Turns batches into text: it prints the columns, has a Style spell them, joins them into rows, and then
// encodes and compresses, all on the engine's threads.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "batch/sink.h"
#include "formats/format.h"
#include "formats/text/style.h"
#include "stores/compression.h"

namespace flatbed {

// All that encoders share. It outlives them.
struct TextTarget {
  static Result<TextTarget> Make(const SinkRequest& request, const MakeStyle& make_style);

  Definition definition;
  Encoding encoding;
  Compression compression;
  std::unique_ptr<Style> style;
  std::string starts_with;  // by which a reader tells these rows from other records
};

// The file's bytes, or in an encoding with shift states still UTF-8.
struct TextPart final : Part {
  size_t bytes() const override { return text.size(); }

  Pile<char> text;
  std::optional<bool> ends_blank;  // nothing without rows
};

// From UTF-8 to the bytes of the file.
Status Finalize(const TextTarget& target, Converter& converter, bool ends_text, Pile<char>& text);

Result<std::unique_ptr<Encoder>> MakeTextEncoder(const TextTarget& target);

}  // namespace flatbed
