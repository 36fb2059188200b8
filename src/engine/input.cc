#include "engine/input.h"

#include <algorithm>
#include <chrono>
#include <ctime>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/complete.h"
#include "engine/database_source.h"
#include "formats/delta/delta.h"
#include "formats/many/many_files.h"
#include "stores/openpgp/openpgp.h"
#include "values/names.h"

namespace flatbed {
namespace {

bool HasUniqueKey(const Definition& definition) {
  const auto has_key = [](const RecordType& type) { return !type.unique.empty(); };
  return !definition.unique.empty() || std::ranges::any_of(definition.AllFields(), &Field::unique) ||
         std::ranges::any_of(definition.records, has_key);
}

std::optional<LowerBound> BoundOf(const Delivered* delivered) {
  if (delivered == nullptr || !delivered->kind || delivered->floor == kLowestMark) return std::nullopt;
  return LowerBound{.column = delivered->rule.field,
                    .kind = *delivered->kind,
                    .value = TextOfMark(RoundedDown(delivered->floor, kMarksInOne), *delivered->kind)};
}

}  // namespace

Result<Input> Input::Open(const Job& job, Scope surroundings, bool needs_distinct_lines) {
  Input input(job);
  SourceRequest& request = input.request_;
  request = {.path = job.source, .surroundings = std::move(surroundings), .tuning = job.tuning};
  request.needs_distinct_lines = needs_distinct_lines || HasUniqueKey(job.source_definition) ||
                                 HasUniqueKey(job.target_definition) || job.mode == Mode::kMerge ||
                                 job.transformations.delivered;
  Definition definition = job.source_definition;
  if (job.source_database) {
    ARROW_ASSIGN_OR_RAISE(input.reader_, ReaderOf(job));
    input.use_ = UseOf(job);
    input.bound_ = BoundOf(job.transformations.delivered.get());
    ARROW_RETURN_NOT_OK(input.Redefine(std::move(definition)));
    return input;
  }
  ARROW_ASSIGN_OR_RAISE(const Location location, openpgp::LocateDecrypted(job.source, definition.openpgp));
  request.path = location.path;
  request.store = location.store;
  const std::optional<ObjectInfo> found = TRY(location.store->Find(location.path));
  if (found) request.modified = found->modified;
  if (definition.format.empty() && found && found->is_folder && TRY(IsDeltaTable(location)))
    definition.format = "delta";
  if (definition.format != "delta") {
    ARROW_ASSIGN_OR_RAISE(auto listing,
                          Listing::Of(location, /*opens_archives=*/definition.format != "binary"));
    if (listing) {
      request.definition = std::move(definition);
      input.many_ = std::make_shared<ManyFiles>(std::move(listing), request);
      return input;
    }

    ARROW_ASSIGN_OR_RAISE(request.object, location.store->Open(location.path));
    if (!request.object->size()) request.object = input.pipe_ = std::make_shared<SpooledPipe>(request.object);
  }
  ARROW_RETURN_NOT_OK(input.Redefine(std::move(definition)));
  return input;
}

Status Input::Redefine(Definition definition) {
  request_.definition = std::move(definition);
  unread_.reset();
  if (many_) return Status::OK();
  if (reader_) return Complete(request_.definition);
  ARROW_ASSIGN_OR_RAISE(format_, PrepareSource(request_));
  return format_->name == "delta" ? PinDeltaVersion(request_) : Status::OK();
}

Result<std::unique_ptr<Source>> Input::OpenSource() const {
  if (unread_) return std::move(unread_);
  if (reader_) return reader_->OpenSource(request_, use_, bound_);
  return many_ ? OpenManySource(*many_, request_.settled) : format_->open_source(request_);
}

Now Input::now() const {
  if (reader_) return {.utc = reader_->clock().utc, .local = reader_->clock().local};
  constexpr int64_t kMicroseconds = 1'000'000;
  const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm local{};
  localtime_r(&seconds, &local);
  const int64_t utc = now.time_since_epoch().count();
  return {.utc = utc, .local = utc + local.tm_gmtoff * kMicroseconds};
}

std::vector<MemberReport> Input::BlankMembers() const {
  std::vector<MemberReport> members;
  for (size_t file = 0; many_ && file < many_->files().size(); ++file)
    members.emplace_back(many_->files()[file].name);
  return members;
}

std::unique_ptr<RecordRestorer> Input::RestorerOf(size_t file) const {
  const Result<Member> member = many_->Open(file, std::nullopt);
  return member.ok() && member->source ? member->source->MakeRestorer() : nullptr;
}

Status Input::CheckUnchanged() const {
  return request_.object ? request_.object->CheckUnchanged() : Status::OK();
}

Status Input::SurveyStart(SurveyReach reach) {
  ARROW_ASSIGN_OR_RAISE(unread_, OpenSource());
  if (!unread_->IsOpenToSurvey()) return Status::OK();
  constexpr int64_t kAsGoodAsAll = 4096 * kMiB;
  // Growing eightfold, all the looks together cost little more than the last.
  for (int64_t bytes = std::max(job_.tuning.sample_bytes, reach.least_bytes);; bytes *= 8) {
    ARROW_ASSIGN_OR_RAISE(const bool is_enough,
                          Survey(bytes < kAsGoodAsAll ? std::optional(bytes) : std::nullopt,
                                 /*is_to_keep=*/false, bytes >= reach.most_bytes));
    if (is_enough) return Status::OK();
  }
}

Status Input::SurveyWhole(bool is_to_keep) { return Survey(std::nullopt, is_to_keep).status(); }

bool Input::ReadVerbatim(const std::string& name, Kind kind) {
  if (!request_.settled || !verbatim_.emplace(FoldedName(name), kind).second) return false;
  ApplyVerbatim(settled_);
  request_.settled = settled_;
  return true;
}

void Input::ApplyVerbatim(Settled& settled) const {
  for (Settled& shape : settled.shapes) ApplyVerbatim(shape);
  for (size_t index = 0; index < settled.fields.size() && !verbatim_.empty(); ++index) {
    Field& field = settled.fields[index];
    const auto found = verbatim_.find(FoldedName(field.name));
    if (found == verbatim_.end() || field.native || !(field.is_inferred || field.is_kept)) continue;
    field.declared_type = Type{.kind = found->second};
    field.pattern.clear();
    field.number = {};
    if (request_.definition.records.empty()) field.checks = {};  // the steps see to them
    field.is_guess = false;
    std::erase_if(settled.doubts, [&](const Doubt& doubt) { return doubt.field == index; });
  }
}

Result<bool> Input::Survey(std::optional<int64_t> bytes, bool is_to_keep, bool is_last_look) {
  request_.settled.reset();
  ARROW_ASSIGN_OR_RAISE(const auto source, OpenSource());
  Pass pass = PassOver(*source);
  pass.yield = DecoderRequest::Yield::kEvidence;
  if (bytes) pass.until = source->opening().end + *bytes;
  const Result<Passed> passed = RunPass(pass);
  ARROW_RETURN_NOT_OK(CheckUnchanged());
  ARROW_RETURN_NOT_OK(passed.status());

  ARROW_ASSIGN_OR_RAISE(
      settled_, source->Settle(passed->summary, {.is_whole = passed->is_whole, .is_to_keep = is_to_keep}));
  ApplyVerbatim(settled_);
  for (Doubt& doubt : settled_.doubts) {
    if (passed->is_whole || !doubt.may_pass) continue;
    if (!is_last_look) return false;
    doubt.message += " (a copy reads on, and later rows may settle it)";
  }
  for (const Doubt& doubt : doubts()) {
    const Field& field = settled_.fields[doubt.field];
    if (field.is_inferred) continue;
    return Refuse({ErrorCode::kAmbiguous, Formatted("in {}, {}", Quoted(field.name), doubt.message),
                   doubt.line, field.name});
  }
  request_.settled = settled_;
  return true;
}

std::vector<std::string> Input::Notes(const Description& description) const {
  std::vector<std::string> notes = description.notes;
  for (const Doubt& doubt : doubts()) {
    notes.push_back(Formatted("{} stays text: {}", Quoted(settled_.fields[doubt.field].name), doubt.message));
  }
  return notes;
}

Pass Input::PassOver(Source& source) const {
  Pass pass{.source = source, .threads = job_.threads, .tuning = job_.tuning};
  if (reader_) pass.threads = std::min(pass.threads, DatabaseReader::kMostThreads);
  if (job_.on_progress && many_) {
    pass.on_progress = [this] {
      job_.on_progress(many_->StoredBytesBefore(many_->files_done),
                       many_->StoredBytesBefore(many_->files().size()));
    };
  }
  if (job_.on_progress && request_.object)
    pass.on_progress = [this] {
      job_.on_progress(request_.object->read_position(), request_.object->size());
    };
  return pass;
}

Result<Passed> Input::Chart(int64_t split_bytes) const {
  ARROW_ASSIGN_OR_RAISE(const auto source, OpenSource());
  Pass pass = PassOver(*source);
  pass.yield = DecoderRequest::Yield::kCounts;
  pass.split_bytes = split_bytes;
  return RunPass(pass);
}

void Input::MakeLast() const {
  if (pipe_) pipe_->StopSpooling();
}

}  // namespace flatbed
