// The life of runs and of jobs' runs in the catalogue. A run is queued, running, and then ended for good.
// Each call is made within a transaction.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "console/catalogue/catalogue.h"

namespace flatbed::console {

class RunBook {
 public:
  // `url` is the console's, for links in mail.
  RunBook(Db& db, std::string url) : db_(db), url_(std::move(url)) {}

  // `run` has a `feed_id` and a `trigger`, and may have `started_by`, `options` and `job_run_id`. A schedule
  // shares a run that already waits. The result is the id.
  Result<int64_t> Queue(const JsonValue& run);
  // An empty message keeps the one that the run has. Its job goes on.
  Status End(int64_t run, std::string_view status, const std::string& message);
  // For a failure that the feed's own alerts cannot have seen. Its owner is told.
  Status Fail(int64_t run, const std::string& message);
  // A continuous run that has ended by itself would only end again, so its feed waits a while.
  Status Rest(int64_t run);
  // Its agent has lost it, so another takes its place. Receipts keep that one from loading anything twice.
  Status Recover(int64_t run);
  Status Cancel(int64_t run);
  // Of the feeds `f` that meet the SQL condition, so that they start again with what has changed.
  Status RestartContinuous(const std::string& condition, const JsonValue& values);

  // A job that is still running is a conflict.
  Result<int64_t> StartJob(int64_t job, const std::string& started_by);
  Status CancelJob(int64_t job);

  // To the owner of the run's feed, and to `others`.
  Status MailAbout(int64_t run, const JsonValue& letter, std::vector<std::string> others);

 private:
  Status AdvanceJob(int64_t job_run);
  Status EndJob(const JsonValue& job_run, std::string_view status);

  Db& db_;
  std::string url_;
};

}  // namespace flatbed::console
