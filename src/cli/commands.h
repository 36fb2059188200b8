// The commands, once their arguments are parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "definition/feed.h"
#include "engine/report.h"

namespace flatbed {

enum ExitStatus : uint8_t {
  kDone = 0,
  kRefused = 1,
  kWrongCommand = 2,
  kEnvironmentFailed = 3,
  kDoneWithRejects = 4
};

ExitStatus ExitStatusOf(Verdict verdict);
// Tells of a failure.
ExitStatus Conclude(const Status& status);
// To standard error. That it is closed is no reason to stop.
void Tell(const std::string& text);
// To standard output.
Status Print(const std::string& text);

struct Request {
  std::vector<std::string> sources;
  std::optional<std::string> target;  // nothing for `check`
  std::string source_definition;
  std::string target_definition;
  std::vector<std::string> source_settings;
  std::vector<std::string> target_settings;
  std::vector<std::string> filters;
  std::vector<std::string> columns;
  std::string rejects;
  std::string report;
  std::optional<Mode> mode;
  std::vector<std::string> keys;
  bool overwrite = false;
  int threads = 1;
  int rows = 20;  // of a preview
};

// `copy` or `check`.
ExitStatus Execute(Request request);
ExitStatus ShowFiles(const Request& request);
ExitStatus Infer(const Request& request);
ExitStatus ShowPreview(const Request& request);

}  // namespace flatbed
