// What an alert says, for people and for programs (docs/alerts.md). It holds no secret and no sensitive
// value, since it is kept on disk until it is sent.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "definition/feed.h"
#include "engine/report.h"
#include "feed/replicate/lag.h"
#include "feed/schedule/cron.h"

namespace flatbed {

// As `alerts.on` names them.
inline constexpr std::string_view kRefusalEvent = "refusal";
inline constexpr std::string_view kFailureEvent = "failure";
inline constexpr std::string_view kMissingEvent = "missing";
inline constexpr std::string_view kLagEvent = "lag";
inline constexpr std::string_view kSuccessEvent = "success";

// All its text is UTF-8.
struct Alert {
  std::string id;  // the same however often it is sent
  Instant time;
  std::string subject;  // one line
  std::string text;
  std::string json;
};

// Whether the input was not read, but waits for someone to decide about it or about an earlier one.
bool IsHeld(const FileReport& input);
bool IsHeldBack(const FileReport& input);
std::string_view EventOf(const FileReport& input);

// There is at least one input.
Alert AlertOfInputs(const Feed& feed, std::string_view event, std::span<const FileReport* const> inputs,
                    std::string id, Instant time);

struct MissedDeadline {
  std::string files;  // the glob; empty for any
  Instant deadline;
  std::string deadline_text;
  std::string since_text;
  bool has_come_late = false;
};

Alert AlertOfDeadline(const Feed& feed, const MissedDeadline& missed, std::string id, Instant time);

Alert AlertOfLag(const Feed& feed, const LagReading& lag, std::string id, Instant time);

}  // namespace flatbed
