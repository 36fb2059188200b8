// A feed: a source, steps and a target that run repeatedly (docs/feeds.md). Plain data, free to copy.
// feed_options.cc declares the key behind each member. Paths are as they were written, relative to `folder`.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "definition/definition.h"
#include "definition/yaml.h"

namespace flatbed {

using Duration = std::chrono::microseconds;

// Enumerators stand in the order of their option's choices.
enum class Mode : uint8_t { kAppend, kReplace, kMerge, kReplicate };
enum class NullWatermark : uint8_t { kRefuse, kInclude, kSkip };
enum class OrderBy : uint8_t { kName, kModified };
enum class OnChanged : uint8_t { kRefuse, kAppend, kSupersede };
enum class OnOddFile : uint8_t { kHold, kSkip, kLoad };
enum class AfterLoad : uint8_t { kLeave, kArchive, kDelete };

// Whose receipts or progress a target has. It holds no secret, and does not depend on the working folder.
struct Identity {
  std::string feed;
  std::string source;
  std::string target;

  bool operator==(const Identity&) const = default;
};

struct FeedEnd {
  std::string location;         // it may hold a password; empty for a connection's root
  std::string definition_file;  // a definition, schema file or sample
  // A map of a definition's keys, which beat those of the file.
  YamlNode keys{.shape = YamlNode::Shape::kMap};
};

struct NamedExpression {
  std::string name;
  std::string expression;  // "*" stands for the source's columns
};

struct WatermarkRule {
  std::string field;     // empty if there is no watermark
  std::string lookback;  // a duration or a number, by the field's type
  NullWatermark on_null = NullWatermark::kRefuse;
};

struct Schedule {
  std::string cron;
  std::string timezone;
  std::optional<Duration> every;
  std::optional<bool> watch;
  int64_t retries = 5;
  Duration backoff = std::chrono::seconds(10);
};

// A file that is due.
struct Expectation {
  std::string by;  // a cron expression, or a time of day
  std::string timezone;
  std::string files;  // a glob of names
  std::string place;
};

struct Alerts {
  std::vector<std::string> email;
  std::string smtp;  // a URL, which may hold a password, or a connection's name
  std::string from;
  std::string webhook;  // all of its path may be a secret
  std::vector<std::string> on{"refusal", "failure", "missing", "lag"};
  bool include_values = false;
  std::vector<Expectation> expect;
};

struct Feed {
  std::string name;
  FeedEnd source;
  FeedEnd target;
  std::vector<std::string> filters;
  std::vector<NamedExpression> columns;
  std::optional<Mode> mode;
  std::vector<std::string> primary_key;
  WatermarkRule watermark;

  std::optional<Duration> settle;
  std::string marker;
  OrderBy order_by = OrderBy::kName;
  OnChanged on_changed = OnChanged::kRefuse;
  OnOddFile on_duplicate = OnOddFile::kHold;
  OnOddFile on_late = OnOddFile::kHold;
  std::optional<AfterLoad> after_load;
  std::string archive;
  std::string quarantine;
  std::string rejects;

  YamlNode replication{.shape = YamlNode::Shape::kMap};  // the keys that replication.h reads

  Schedule schedule;
  Alerts alerts;

  std::string path;                                        // of its file
  std::string folder;                                      // of that
  std::map<std::string, std::string, std::less<>> places;  // of the stated keys, as "file:line"

  std::string PlaceOf(std::string_view key) const {
    const auto found = places.find(key);
    return found != places.end() ? found->second : path;
  }
};

// With its ${NAME}s read. It has a name, a source and a target. Every failure is a mistake with its place.
Result<Feed> LoadFeed(const std::string& path);

}  // namespace flatbed
