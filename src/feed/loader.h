// One load after another along a route, each with its receipt.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "feed/book.h"
#include "feed/journal.h"
#include "feed/run.h"

namespace flatbed {

// What the parts of one run share.
class Run {
 public:
  Run(const Feed& of, const RunOptions& with) : feed(of), options(with) {}

  // These three are thread-safe.
  void Tell(FileReport input);
  // The report keeps one entry for each key: the last, with the rows of all.
  void TellAndSum(FileReport input, const std::string& key);
  void Note(std::string_view text);
  bool is_stopped() const { return options.stop.stop_requested(); }

  const Feed& feed;
  const RunOptions& options;
  std::string state_folder;
  Journal journal;
  RunReport report{.id = NewId()};

 private:
  std::mutex mutex_;
  std::map<std::string, size_t> sums_;  // places in the report
};

bool IsDone(const FileReport& report);

class FeedLoader {
 public:
  FeedLoader(Run& run, Book& book) : run_(run), book_(book) {}

  // Of the route, with a receipt to fill in.
  struct Load {
    Job job;
    Receipt receipt;
    std::function<Status()> last_check;  // before the commit
  };
  Load NewLoad() const;

  // Some loads have nothing to commit. After one that is done, the caller has the book catch up.
  FileReport Execute(Load load);

 private:
  Status Prepare(Load& load);
  Result<std::optional<std::string>> ReceiptFor(const Load& load, const Loaded& loaded) const;
  Status CheckShrink(const Job& job, int64_t rows) const;

  Run& run_;
  Book& book_;
  Kept kept_;
  int64_t kept_in_ = 0;
};

}  // namespace flatbed
