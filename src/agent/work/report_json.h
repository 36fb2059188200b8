// The engine's findings in the shapes of the console's API.
#pragma once

#include "agent/json.h"
#include "engine/preview.h"
#include "engine/report.h"

namespace flatbed::agent {

std::string_view StatusName(Verdict verdict);
JsonValue InputAsJson(const FileReport& input);
JsonValue NotesAsJson(const FileReport& report);
JsonValue PreviewAsJson(const Preview& preview);
// Its reason, with its first error.
std::string WhyNot(const FileReport& report);

}  // namespace flatbed::agent
