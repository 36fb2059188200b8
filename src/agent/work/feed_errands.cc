// What is done to a feed besides running it.
#include <fnmatch.h>

#include "agent/work/assigned_feed.h"
#include "base/text.h"
#include "base/uri.h"
#include "engine/error_json.h"
#include "feed/inspect.h"
#include "stores/listing.h"

namespace flatbed::agent {
namespace {

// Where the feed will find a file of that name.
Result<std::string> PlaceForUpload(const Location& source, const std::string& name) {
  const auto& [store, path] = source;
  if (IsLeftOut(name, /*is_folder=*/false))
    return Mistake("a feed passes over a file named {}; rename it", Quoted(name));
  constexpr std::string_view kWildcards = "*?[";
  if (path.find_first_of(kWildcards) == path.npos) {
    const std::optional<ObjectInfo> found = TRY(store->Find(path));
    const bool is_folder = found ? found->is_folder : !LastPart(path).contains('.');
    return is_folder ? Joined(path, name) : path;
  }
  const std::string pattern(LastPart(path));
  if (ParentOf(path).find_first_of(kWildcards) != path.npos)
    return Mistake("the feed reads many folders, so it has no one place for an upload");
  if (fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) != 0)
    return Mistake("the feed takes files named {}, and this is {}", Quoted(pattern), Quoted(name));
  return Joined(ParentOf(path), name);
}

Status PublishUpload(Store& store, const std::string& path, const std::shared_ptr<Bytes>& bytes,
                     Publish mode) {
  const auto staged = TRY(store.Stage(path, {.mode = mode}));
  if (bytes) {
    BytesCursor cursor(bytes, 0);
    for (std::string_view piece = TRY(cursor.Peek()); !piece.empty(); piece = TRY(cursor.Peek())) {
      ARROW_RETURN_NOT_OK(staged->Write(piece));
      cursor.Consume(piece.size());
    }
  }
  return store.PublishStaged(TRY(staged->Seal()));
}

}  // namespace

Result<JsonValue> DeliverFile(const Assignment& assignment) {
  const auto [feed, job] = TRY(AssignedFeed::Of(assignment));
  if (job.source_database) return Mistake("the feed reads a database, and takes no files");
  const Location upload = TRY(Locate(TextMember(assignment.task, "file")));
  const Location source = TRY(Locate(job.source));
  const std::string path = TRY(PlaceForUpload(source, std::string(LastPart(upload.path))));
  const bool replaces = FlagMember(assignment.task, "replace");
  if (!replaces && TRY(source.store->Has(path))) return JsonValue{{"exists", true}};
  ARROW_RETURN_NOT_OK(PublishUpload(*source.store, path, TRY(upload.store->Open(upload.path)),
                                    replaces ? Publish::kReplace : Publish::kIfAbsent));
  if (!feed.marker.empty())
    ARROW_RETURN_NOT_OK(PublishUpload(*source.store, path + feed.marker, nullptr, Publish::kReplace));
  return JsonValue{{"path", path}};
}

Result<JsonValue> InspectFeed(const Assignment& assignment) {
  const Feed feed = TRY(AssignedFeed::Of(assignment)).feed;
  const std::string command = TextMember(assignment.task, "command");
  std::string text;
  if (command == "verify") {
    text = TRY(VerifyFeed(feed, "", assignment.threads)).text;
  } else if (command == "reset") {
    ARROW_RETURN_NOT_OK(ResetFeed(feed, "", [&](const std::string& forgotten) {
      text = forgotten + "\nThe feed is reset.\n";
      return true;
    }));
  } else if (const Status status = DescribeStatus(feed, "", text); !status.ok()) {
    text += status.message();
  }
  return JsonValue{{"text", IsUtf8(text) ? text : JsonSafe(text)}};
}

}  // namespace flatbed::agent
