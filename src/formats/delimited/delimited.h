// Delimited text, read and written in any dialect. docs/text.md has the rules.
#pragma once

#include "formats/format.h"

namespace flatbed {

Result<std::unique_ptr<Source>> OpenDelimitedSource(const SourceRequest& request);
Result<std::unique_ptr<Sink>> OpenDelimitedSink(const SinkRequest& request);

class Style;
Result<std::unique_ptr<Style>> MakeDelimitedStyle(const Definition& definition);

}  // namespace flatbed
