// A feed whose runs raise its alerts (docs/alerts.md). Front ends run feeds through this. An alert that
// cannot be sent changes no verdict. One thread uses it at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "feed/alerts/deadline.h"
#include "feed/alerts/outbox.h"
#include "feed/follow/source_folder.h"
#include "feed/run.h"
#include "feed/schedule/timetable.h"

namespace flatbed {

class AlertedFeed {
 public:
  // Checks the feed's schedule and alerts. Every failure is a mistake with its place.
  static Result<AlertedFeed> Of(Feed feed);
  // Likewise, with these channels in place of those that it states.
  static Result<AlertedFeed> With(Channels channels, Feed feed);

  const Feed& feed() const { return feed_; }
  // Nothing for a database, or for as long as the source cannot be made out, which is for a run to report.
  const std::optional<SourceFolder>& source();
  const Timetable& timetable() const { return timetable_; }

  // RunFeed, with each alert put in the outbox as it arises; and then as Tend. A stream runs on a thread
  // of its own, and is tended while it goes on.
  RunReport Run(const RunOptions& options);
  // Checks the deadlines that have passed, and sends what is in the outbox.
  void Tend(const RunOptions& options);

  bool has_unsent() const { return outbox_.has_unsent(); }
  std::optional<Instant> DeadlineAfter(Instant now) const;

 private:
  class Shift;

  AlertedFeed(Feed feed, Channels channels) : feed_(std::move(feed)), outbox_(std::move(channels)) {}

  Feed feed_;
  std::optional<SourceFolder> source_;
  bool is_located_ = false;
  Timetable timetable_;
  std::vector<Deadline> deadlines_;
  Outbox outbox_;
  AlertMemory memory_;
  AlertMemory memory_on_disk_;
};

}  // namespace flatbed
