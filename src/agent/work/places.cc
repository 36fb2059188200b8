// Looking at stores and databases.
#include <arrow/util/base64.h>

#include "agent/work/assignment.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "definition/connection.h"
#include "engine/browse.h"
#include "engine/error_json.h"
#include "feed/reach.h"
#include "stores/endpoint.h"
#include "stores/store.h"

namespace flatbed::agent {
namespace {

constexpr size_t kMostEntries = 5000;

JsonValue EntryAsJson(const Shown& entry, const std::string& within) {
  constexpr auto kKinds = std::to_array<std::string_view>({"file", "folder", "table"});
  const std::chrono::sys_seconds modified(std::chrono::seconds(entry.modified / 1'000'000));
  const bool needs_slash = !within.empty() && !within.ends_with('/') && !within.ends_with(':');
  const std::string name = JsonSafe(entry.name);
  return {{"name", name},
          {"location",
           within + (needs_slash ? "/" : "") + name + (entry.kind == Shown::Kind::kFolder ? "/" : "")},
          {"kind", kKinds[std::to_underlying(entry.kind)]},
          {"size", entry.size},
          {"modified", entry.modified == 0 ? JsonValue() : JsonValue(Formatted("{:%FT%TZ}", modified))}};
}

}  // namespace

Result<JsonValue> BrowsePlace(const Assignment& assignment) {
  const std::string location = TextMember(assignment.task, "location");
  std::vector<Shown> shown;
  if (location.empty()) {
    for (const std::string& folder : TextsMember(MemberOf(assignment.task, "allowed"), "folders"))
      shown.push_back({.name = folder, .kind = Shown::Kind::kFolder});
  } else {
    Job job;
    ARROW_RETURN_NOT_OK(LocateSource(location, assignment.folder, job));
    shown = TRY(Browse(job));
  }
  JsonValue entries = JsonValue::array();
  for (const Shown& entry : shown | std::views::take(kMostEntries))
    entries.push_back(EntryAsJson(entry, location));
  return JsonValue{{"entries", std::move(entries)}, {"truncated", shown.size() > kMostEntries}};
}

Result<JsonValue> TestConnection(const Assignment& assignment) {
  const Connection connection = TRY(FindConnection(TextMember(assignment.task, "name"), ""));
  const Status status = Reach(connection);
  return JsonValue{
      {"ok", status.ok()},
      {"message", JsonSafe(status.ok() ? "Reached " + ShownAddressOf(connection) : status.message())}};
}

Result<JsonValue> FetchPiece(const Assignment& assignment) {
  const auto [store, path] =
      TRY(Locate(TRY(FindFile(TextMember(assignment.task, "location"), assignment.folder))));
  const auto object = TRY(store->Open(path));
  const int64_t offset = NumberMember(assignment.task, "offset");
  const std::string bytes = TRY(object->ReadString(offset, 4 * kMiB));
  return JsonValue{{"base64", arrow::util::base64_encode(bytes)},
                   {"is_last", offset + std::ssize(bytes) >= object->size().value_or(0)}};
}

}  // namespace flatbed::agent
