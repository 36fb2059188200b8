#include "feed/readiness.h"

#include <condition_variable>

#include "base/formatted.h"
#include "base/text.h"
#include "stores/compression.h"

namespace flatbed {
namespace {

constexpr Duration kUsualSettle = std::chrono::seconds(5);
constexpr Duration kSettleInMidLine = std::chrono::minutes(1);

// Other files show by themselves that they were cut short.
bool EndsInMidLine(const Arrival& arrival, const Definition& source, Store& store) {
  // In a store of objects, a file appears whole.
  if (source.openpgp.WrapsSource() || !store.has_empty_folders()) return false;
  const std::string format = FormatOfSource({.source = arrival.path, .source_definition = source});
  if ((format != "delimited" && format != "fixed") ||
      FileName::Of(arrival.path).compression != Compression::kNone || FileName::Of(arrival.path).is_zip() ||
      arrival.facts.size == 0)
    return false;
  const auto file = store.Open(arrival.path);
  constexpr int64_t kTailBytes = 16;
  std::string tail =
      file.ok()
          ? (*file)->ReadString(std::max<int64_t>(arrival.facts.size - kTailBytes, 0), kTailBytes).ValueOr("")
          : "";
  if (source.row_delimiter && tail.ends_with(source.row_delimiter->bytes)) return false;
  std::erase(tail, '\0');  // as in UTF-16
  constexpr char kEndOfFileMark = '\x1A';
  return !tail.ends_with('\n') && !tail.ends_with('\r') && !tail.ends_with(kEndOfFileMark);
}

void Sleep(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

}  // namespace

Status AwaitReadiness(Run& run, const Inbox& inbox, const Definition& source,
                      std::vector<Arrival>& arrivals) {
  const Feed& feed = run.feed;
  const auto now = std::chrono::floor<Duration>(std::chrono::system_clock::now()).time_since_epoch();
  Duration longest{0};
  std::vector<Arrival*> awaited;
  for (Arrival& arrival : arrivals) {
    if (arrival.owed_place || arrival.path == run.options.whole_file) continue;
    if (!feed.marker.empty()) {
      const std::optional<ObjectInfo> marker = TRY(inbox.FindMarker(arrival.path));
      if (!marker) arrival.readiness = Readiness::kUnmarked;
      // A marker that is older than its file may be left from the last delivery.
      if (!marker || marker->modified >= arrival.facts.modified) continue;
    }
    const Duration age = now - Duration(arrival.facts.modified);
    const bool is_cut =
        !feed.settle && age < kSettleInMidLine && EndsInMidLine(arrival, source, inbox.store());
    const Duration left =
        feed.settle.value_or(is_cut ? kSettleInMidLine : kUsualSettle) - std::max(age, Duration(0));
    if (left <= Duration(0)) continue;
    arrival.readiness = Readiness::kUnsettled;
    // A file dated in the future never grows old, so it can only be watched.
    if (!run.options.waits && age >= Duration(0)) continue;
    awaited.push_back(&arrival);
    longest = std::max(longest, left);
  }
  if (awaited.empty()) return Status::OK();
  if (longest > std::chrono::seconds(1)) {
    run.Note(Formatted("waiting {} for {} to settle; settle: 0s takes files at once",
                       std::chrono::ceil<std::chrono::seconds>(longest),
                       Counted(std::ssize(awaited), "file")));
  }
  Sleep(longest, run.options.stop);
  if (run.is_stopped()) return Status::OK();
  for (Arrival* arrival : awaited) {
    const std::optional<ObjectInfo> file = TRY(inbox.store().Find(arrival->path));
    if (!file || file->version == arrival->facts.version)
      arrival->readiness = file ? Readiness::kReady : Readiness::kGone;
  }
  return Status::OK();
}

}  // namespace flatbed
