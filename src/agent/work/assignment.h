// A task as its worker sees it, and the work for each kind. Each gives the result of the last event.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "agent/json.h"
#include "engine/report.h"

namespace flatbed::agent {

struct Assignment {
  JsonValue task;
  std::string folder;  // the working one: the feed's own, or else one that goes with the task
  int threads = 1;
  std::stop_token stop;
  // Both are thread-safe. The second waits until the console has the event, and is false after a stop.
  std::function<void(const JsonValue&)> tell;
  std::function<bool(const JsonValue&)> hand_over;
};

// samples.cc
Result<JsonValue> InferFromSample(const Assignment& assignment);
Result<JsonValue> PreviewSample(const Assignment& assignment);
Result<JsonValue> ReadLinesOfSample(const Assignment& assignment);

// places.cc
Result<JsonValue> BrowsePlace(const Assignment& assignment);
Result<JsonValue> TestConnection(const Assignment& assignment);
Result<JsonValue> FetchPiece(const Assignment& assignment);

// feed_run.cc
Result<JsonValue> RunAssignedFeed(const Assignment& assignment);

// feed_errands.cc
Result<JsonValue> DeliverFile(const Assignment& assignment);
Result<JsonValue> InspectFeed(const Assignment& assignment);

}  // namespace flatbed::agent
