#include "formats/delta/log.h"

#include <nlohmann/json.hpp>

#include <map>
#include <ranges>

#include <chrono>
#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/delta/checkpoint.h"
#include "formats/delta/paths.h"
#include "values/json_text.h"
#include "values/numbers.h"

namespace flatbed::delta {
namespace {

constexpr size_t kVersionDigits = 20;
constexpr size_t kPartDigits = 10;

std::optional<int64_t> NumberOf(std::string_view digits, size_t width) {
  if (digits.size() != width || CountDigits(digits) != width) return std::nullopt;
  const auto number = ParseInteger(digits);
  return number && *number < INT64_MAX ? std::optional(*number) : std::nullopt;
}

// How many parts the checkpoint has of which this is one; nothing for any other file.
std::optional<int64_t> PartCountOf(std::span<const std::string_view> words) {
  constexpr size_t kUuidSize = 36;
  if (words.size() < 3 || words[1] != "checkpoint") return std::nullopt;
  const bool is_parquet = words.back() == "parquet";
  if (words.size() == 3 && is_parquet) return 1;
  if (words.size() == 4 && words[2].size() == kUuidSize && (is_parquet || words[3] == "json")) return 1;
  if (words.size() != 5 || !is_parquet) return std::nullopt;
  const auto part = NumberOf(words[2], kPartDigits);
  const auto count = NumberOf(words[3], kPartDigits);
  return part && count && *part >= 1 && *part <= *count ? count : std::nullopt;
}

Status ForEachLine(const std::shared_ptr<Bytes>& bytes, const std::function<Status(std::string_view)>& take) {
  constexpr size_t kPieceBytes = 256 * kKiB;
  const int64_t size = bytes->size().value_or(0);
  std::string text;
  for (int64_t offset = 0; offset < size; offset += kPieceBytes) {
    ARROW_ASSIGN_OR_RAISE(const auto piece,
                          bytes->ReadString(offset, std::min<size_t>(kPieceBytes, size - offset)));
    text += piece;
    std::string_view rest = text;
    for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; rest.remove_prefix(end + 1))
      ARROW_RETURN_NOT_OK(take(rest.substr(0, end)));
    if (rest.size() > kMaxActionBytes) {
      return Refuse({ErrorCode::kLimitExceeded,
                     Formatted("an action passes the limit of {} MiB", kMaxActionBytes / kMiB)});
    }
    text.erase(0, text.size() - rest.size());
  }
  return take(text);
}

Status ReadJsonActions(const std::shared_ptr<Bytes>& bytes, const ActionVisitor& visit) {
  int64_t number = 0;
  bool is_empty = true;
  ARROW_RETURN_NOT_OK(ForEachLine(bytes, [&](std::string_view line) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return Status::OK();
    const Json actions = ParseJson(line);
    if (!actions.is_object()) return DamagedTable(Formatted("line {} is no whole JSON object", number));
    is_empty = false;
    for (const auto& [kind, body] : actions.get_ref<const Json::object_t&>()) {
      if (!body.is_null()) ARROW_RETURN_NOT_OK(visit({.kind = kind, .body = body}));
    }
    return Status::OK();
  }));
  return is_empty ? DamagedTable("this file is empty") : Status::OK();
}

Status ReadLogFile(const Location& table, const std::string& name, bool wants_files,
                   const ActionVisitor& visit) {
  ARROW_ASSIGN_OR_RAISE(const auto object, OpenInTable(table, name));
  Status status;
  try {
    status = name.ends_with(".json") ? ReadJsonActions(object, visit)
                                     : ReadParquetActions(object, wants_files, visit);
  } catch (const Json::exception& error) {
    status = DamagedTable("an action is malformed: " + CauseOf(error));
  }
  return InFile(name, status);
}

}  // namespace

Result<Segment> FindSegment(const Location& table, std::optional<int64_t> version) {
  Segment segment;
  const std::string folder = PathOf(table, kLogFolder);
  if (const auto found = TRY(table.store->Find(folder + '/')); !found || !found->is_folder) return segment;
  ARROW_ASSIGN_OR_RAISE(const std::vector<ObjectInfo> files, table.store->List(folder));

  int64_t latest = -1;
  std::map<std::pair<int64_t, int64_t>, std::vector<std::string>> parts;  // by version and count
  for (const ObjectInfo& file : files) {
    const std::string_view name = std::string_view(file.path).substr(file.path.rfind('/') + 1);
    std::vector<std::string_view> words;
    for (const auto word : std::views::split(name, '.')) words.emplace_back(word);
    const auto number = words.empty() ? std::nullopt : NumberOf(words[0], kVersionDigits);
    if (!number || file.is_folder) continue;
    if (words.size() == 2 && words[1] == "json") latest = std::max(latest, *number);
    // A writer that dies may leave an empty checkpoint, or only some of its parts.
    const auto count = file.size > 0 ? PartCountOf(words) : std::nullopt;
    if (!count) continue;
    latest = std::max(latest, *number);
    auto& found = parts[{*number, *count}];
    found.push_back(Formatted("{}/{}", kLogFolder, name));
    if (std::ssize(found) == *count && *number <= version.value_or(*number) &&
        *number >= segment.first_commit)
      segment = {.checkpoint = found, .first_commit = *number + 1};
  }
  if (latest >= 0 && version > latest)
    return Mistake("version {}: the table's latest version is {}", *version, latest);
  segment.version = latest < 0 ? latest : version.value_or(latest);
  return segment;
}

Status ReadSegment(const Location& table, const Segment& segment, bool wants_files,
                   const ActionVisitor& visit) {
  std::vector<std::string> sidecars;
  const ActionVisitor visit_state = [&](const Action& action) {
    return visit({.kind = action.kind, .body = action.body, .is_from_checkpoint = true});
  };
  const ActionVisitor visit_manifest = [&](const Action& action) {
    if (action.kind != "sidecar") return visit_state(action);
    if (!wants_files) return Status::OK();
    if (sidecars.size() == kMaxFiles) return DamagedTable("a checkpoint has too many sidecars");
    return NameOfUri(table, action.body.at("path").get<std::string>(), Formatted("{}/_sidecars/", kLogFolder))
        .Value(&sidecars.emplace_back());
  };
  for (const std::string& name : segment.checkpoint)
    ARROW_RETURN_NOT_OK(ReadLogFile(table, name, wants_files, visit_manifest));
  for (const std::string& name : sidecars) ARROW_RETURN_NOT_OK(ReadLogFile(table, name, true, visit_state));
  for (int64_t version = segment.first_commit; version <= segment.version; ++version)
    ARROW_RETURN_NOT_OK(ReadCommit(table, version, visit));
  return Status::OK();
}

Status ReadCommit(const Location& table, int64_t version, const ActionVisitor& visit) {
  return ReadLogFile(table, LogName(version, "json"), /*wants_files=*/true, visit);
}

int64_t MillisecondsNow() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

Json ParseJson(std::string_view text) {
  const size_t brackets = std::ranges::count_if(text, [](char c) { return c == '{' || c == '['; });
  // The parser would take a NUL for the end.
  if (text.contains('\0') || (brackets > kMaxNesting && CheckJson(text))) return Json::value_t::discarded;
  return Json::parse(text, nullptr, /*allow_exceptions=*/false);
}

int64_t IntegerOf(const Json& value) {
  if (value.is_number_integer() && !(value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX))
    return value.get<int64_t>();
  throw Json::type_error::create(302, "expected a whole number", nullptr);
}

const Json* FindMember(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::string CauseOf(const std::exception& error) {
  const std::string_view message = error.what();
  return Printable(Trim(message.substr(message.find(']') + 1)));
}

}  // namespace flatbed::delta
