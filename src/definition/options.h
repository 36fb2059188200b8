// The one declaration of every key of a definition, feed or connection. YAML loading, --in and --out, the
// JSON Schema and the option reference are all derived from these tables.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "definition/definition.h"
#include "definition/yaml.h"

namespace flatbed {

struct Alerts;
struct Connection;
struct Expectation;
struct Feed;
struct Replication;
struct Schedule;

// What an option takes, as far as a form or an editor needs to know.
enum class Takes : uint8_t {
  kText,
  kFlag,
  kNumber,
  kNumberOrText,
  kChoice,
  kType,
  kTextList,
  kKeys,
  // These name the place of a mistake themselves.
  kControls,
  kDrives,
  kFields,
  kRules,
  kRecords,
  kColumns,
  kEnd,
  kSchedule,
  kAlerts,
  kExpectations,
  kRanges,
};

// Options that belong together.
struct Topic {
  std::string_view title;
  std::vector<std::string_view> formats;  // those that use the options; empty for all
};

template <typename Owner>
struct Option {
  struct Value {
    Takes takes;
    std::function<Status(Owner&, const YamlNode&)> set;  // a failure does not name the key or its place
    std::vector<std::string_view> choices;
    int64_t minimum = 0;
  };

  std::string_view key;
  const Topic* topic;
  Value value;
  std::string_view when_left_out;
  std::string_view meaning;
  // For a key that says nothing about how a text file is read: gives a target the source's value.
  std::function<void(const Owner& source, Owner& target)> hand_on;
};

std::span<const Option<Definition>> DefinitionOptions();
std::span<const Option<Field>> FieldOptions();
std::span<const Option<Rule>> RuleOptions();
std::span<const Option<RecordType>> RecordOptions();
std::span<const Option<Connection>> ConnectionOptions();
std::span<const Option<Feed>> FeedOptions();
std::span<const Option<Replication>> ReplicationOptions();
std::span<const Option<Schedule>> ScheduleOptions();
std::span<const Option<Alerts>> AlertOptions();
std::span<const Option<Expectation>> ExpectationOptions();

}  // namespace flatbed
