// The engine advises flags, as in --in encoding=utf-16le. A feed has keys in their place.
#pragma once

#include <string>
#include <string_view>

#include "engine/report.h"

namespace flatbed {

// With source: {KEY: VALUE} for each --in KEY=VALUE, and likewise for --out.
std::string WordedForFeed(std::string_view message);
// All of its messages.
void WordForFeed(FileReport& report);

}  // namespace flatbed
