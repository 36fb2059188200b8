#include "engine/rejects_file.h"

#include <algorithm>
#include <filesystem>

#include "base/formatted.h"
#include "engine/error_json.h"
#include "stores/compression.h"
#include "values/encoding.h"
#include "values/json_text.h"

namespace flatbed {
namespace {

bool IsJson(const std::string& path) {
  const std::string extension = FileName::Of(path).extension;
  return extension == "jsonl" || extension == "json" || extension == "ndjson";
}

}  // namespace

Status RejectsFile::Output::Stage(const std::string& path, Publish mode) {
  ARROW_ASSIGN_OR_RAISE(location, Locate(path));
  return location.store->Stage(location.path, {.mode = mode, .owner_only = true}).Value(&file);
}

Status RejectsFile::Output::Flush() {
  const Compression compression = FileName::Of(location.path).compression;
  const std::string_view bytes = pending.bytes();
  pending.Clear();
  if (compression == Compression::kNone) return file->Write(bytes);
  ARROW_ASSIGN_OR_RAISE(const std::string member, CompressMember(bytes, compression));
  return file->Write(member);
}

Result<std::unique_ptr<RejectsFile>> RejectsFile::Open(Request request,
                                                       std::unique_ptr<RecordRestorer> restorer) {
  std::unique_ptr<RejectsFile> rejects(new RejectsFile);
  if (!request.path.empty()) ARROW_RETURN_NOT_OK(rejects->Stage(request.path, request.mode));
  rejects->request_ = std::move(request);
  rejects->restorer_ = std::move(restorer);
  return rejects;
}

std::string RejectsFile::ReasonsPathOf(const std::string& path) {
  return IsJson(path) ? path : path + ".reasons.jsonl";
}

Status RejectsFile::Stage(const std::string& path, Publish mode) {
  ARROW_ASSIGN_OR_RAISE(const Location location, Locate(path));
  // Nothing can stand beside a pipe.
  if (IsJson(path) || !location.store->PublishesAtomically(location.path)) return reasons_.Stage(path, mode);
  ARROW_RETURN_NOT_OK(records_.Stage(path, mode));
  return reasons_.Stage(ReasonsPathOf(path), mode);
}

Status RejectsFile::StageUnderFreeName() {
  const FileName parts = FileName::Of(request_.source_name);
  std::filesystem::path name =
      std::filesystem::path(request_.source_name == "-" ? "stdin" : request_.source_name);
  name = (name.has_filename() ? name : name.parent_path()).filename();
  if (!parts.openpgp_ending.empty()) name = name.stem();
  if (parts.compression != Compression::kNone) name = name.stem();
  std::string extension = parts.extension.empty() || IsJson(name) ? "txt" : parts.extension;
  if (request_.restorer_of || !restorer_->extension().empty())
    extension = request_.restorer_of ? "jsonl" : restorer_->extension();
  if (name.string().starts_with('.')) name = "files";
  for (int attempt = 1;; ++attempt) {
    const std::string number = attempt > 1 ? Formatted("-{}", attempt) : "";
    const std::string path = std::filesystem::path(request_.folder) /
                             Formatted("{}.rejects{}.{}", name.stem().string(), number, extension);
    ARROW_ASSIGN_OR_RAISE(const Location location, Locate(path));
    const auto is_in_the_way = [&](const std::string& other) {
      return location.store->IsSameFile(other, path) ||
             location.store->IsSameFile(other, ReasonsPathOf(path));
    };
    if (std::ranges::any_of(request_.other_outputs, is_in_the_way)) continue;
    const Status status = Stage(path, Publish::kIfAbsent);
    if (!IsMistake(status)) return status;
  }
}

// A header is written again only where it changes.
Status RejectsFile::AddRecord(const Rejection& rejection) {
  if (std::exchange(file_, rejection.file.index) != rejection.file.index) {
    if (request_.restorer_of) restorer_ = request_.restorer_of(rejection.file.index);
    if (!restorer_) return Status::IOError("a file of the source changed while it was being read");
    if (std::string preamble = restorer_->Preamble(); preamble != preamble_)
      records_.pending.Append(preamble_ = std::move(preamble));
  }
  // The last line of a file need not have an end, and another file's may follow it.
  const bool lacks_end = request_.restorer_of && !rejection.text.ends_with('\n') &&
                         !rejection.text.ends_with('\r') && !rejection.text.empty();
  records_.pending.Append(restorer_->Restore(lacks_end ? rejection.text + "\n" : rejection.text));
  return Status::OK();
}

Status RejectsFile::Add(const Rejection& rejection) {
  if (!reasons_.file) ARROW_RETURN_NOT_OK(StageUnderFreeName());
  Pile<char>& json = reasons_.pending;
  json.Push('{');
  AppendPlaceMembers(
      rejection.members.empty() ? request_.source_name : rejection.members[rejection.file.index].file,
      rejection.line, json);
  for (const RowError& error : rejection.errors) {
    json.Append(&error == rejection.errors.data() ? R"(,"errors":[{)" : "},{");
    AppendErrorMembers(rejection.Report(error), json);
  }
  json.Append("}]");
  if (records_.file) {
    ARROW_RETURN_NOT_OK(AddRecord(rejection));
  } else {
    json.Append(R"(,"record":)");
    AppendJsonString(JsonSafe(WithoutMarkers(rejection.text)), json);
  }
  json.Append("}\n");
  is_empty_ = false;
  for (Output* output : {&records_, &reasons_}) {
    if (output->pending.size() >= kMiB) ARROW_RETURN_NOT_OK(output->Flush());
  }
  return Status::OK();
}

Status RejectsFile::Commit(FileReport& report) {
  for (Output* output : {&reasons_, &records_}) {
    const auto& [store, path] = output->location;
    if (!output->file || (is_empty_ && !(store->PublishesAtomically(path) && store->Open(path).ok())))
      continue;
    ARROW_RETURN_NOT_OK(output->Flush());
    ARROW_ASSIGN_OR_RAISE(const std::string handle, output->file->Seal());
    ARROW_RETURN_NOT_OK(store->PublishStaged(handle));
    if (!is_empty_) report.reasons = std::exchange(report.rejects, path);
  }
  return Status::OK();
}

}  // namespace flatbed
