// A receipt: what a feed commits with its rows (docs/feeds.md). The target keeps them as a log of JSON texts,
// and all that a feed knows of its past follows from that log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "definition/feed.h"
#include "engine/report.h"
#include "feed/kept.h"

namespace flatbed {

// Of receipts, and of the files in the state folder.
inline constexpr int kStoredFormat = 1;

struct FileFacts {
  std::string name;  // within the source's folder
  int64_t size = 0;
  std::string version;
  int64_t modified = 0;
  // These two are of the content, after decompression.
  int64_t content_size = 0;
  std::string xxh128;
};

enum class Event : uint8_t {
  kLoad,
  kSkip,     // files were passed over
  kAdopt,    // the feed takes on the receipts of another
  kAfresh,   // it starts beside them
  kReset,    // it forgets its own
  kEmptied,  // the target was found without the rows of all receipts so far
  kRecount,  // it was found without some, and the user has accepted that
};

struct Receipt {
  int64_t number = 0;  // the target's
  std::string id;
  Event event = Event::kLoad;
  Identity by;
  Identity adopted;
  std::string run;
  std::string at;
  Mode mode = Mode::kAppend;

  std::optional<FileFacts> file;
  int64_t lines = 0;
  bool is_continued = false;  // only the lines after those of the file's last load were loaded
  bool is_to_go = false;      // the file will be archived or deleted, and its name is free again
  std::vector<FileFacts> passed_over;

  Counts counts;
  int64_t rows_before = -1;  // in the target, if they were counted
  std::vector<int64_t> supersedes;

  // These two can be long, so the state folder notes only which receipts have them.
  std::string watermark_note;
  std::optional<Kept> kept;
  bool has_note = false;
  bool has_kept = false;

  std::string ToJson() const;
  // One of a later format is a failure.
  static Result<Receipt> FromJson(int64_t number, std::string_view text);
};

std::string_view NameOf(Event event);
std::string_view NameOf(Mode mode);

// Unique, and in order of time.
std::string NewId();
// In ISO 8601 and UTC.
std::string TimeNow();

Status LaterFormat(std::string_view what, int64_t format);

}  // namespace flatbed
