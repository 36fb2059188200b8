// The Sink of delimited, fixed-length and JSON text. Its parts are TextParts.
#pragma once

#include <memory>

#include "batch/sink.h"
#include "formats/format.h"
#include "formats/text/style.h"

namespace flatbed {

Result<std::unique_ptr<Sink>> OpenTextSink(const SinkRequest& request, const MakeStyle& make_style);

}  // namespace flatbed
