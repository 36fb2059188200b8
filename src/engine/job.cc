#include "engine/job.h"

#include <algorithm>

#include <ranges>
#include "base/text.h"
#include "definition/load.h"
#include "engine/database_source.h"
#include "engine/input.h"
#include "engine/lookup.h"
#include "engine/outputs.h"
#include "engine/target.h"
#include "engine/transfer.h"
#include "formats/json/json_numbers.h"
#include "formats/many/many_files.h"

namespace flatbed {
namespace {

// A copy is tried on what is known of the file so far. One that learns more is dropped and tried again: once
// each if a value speaks against a guess, a key repeats, a new row is just like a delivered one, or the
// target refuses a row. Where rows cannot be taken back, the first two are found out first.
class JobRun {
 public:
  JobRun(const Job& job, FileReport& report, Input& input, const SinkRequest& target, SinkOpener open_sink,
         const Surroundings& surroundings)
      : job_(job),
        report_(report),
        input_(input),
        target_(target),
        surroundings_(surroundings),
        open_sink_(std::move(open_sink)) {}

  Status Run() {
    ARROW_RETURN_NOT_OK(input_.SurveyStart());
    if (input_.has_guesses() && !CanTakeBack()) ARROW_RETURN_NOT_OK(SurveyWhole());
    for (;;) {
      report_ = BlankReport();
      ARROW_ASSIGN_OR_RAISE(const bool is_done, Attempt());
      if (is_done) return Status::OK();
    }
  }

 private:
  FileReport BlankReport() const {
    return {.file = report_.file,
            .target = report_.target,
            .members = input_.BlankMembers(),
            .timings = report_.timings};
  }

  Status SurveyWhole() {
    ++schema_version_;
    return input_.SurveyWhole();
  }

  Result<StepPlan> PlanSteps(const Description& source) const {
    ARROW_ASSIGN_OR_RAISE(StepPlan plan,
                          StepPlan::Make(source, job_.transformations,
                                         open_sink_ ? &target_.definition : nullptr, surroundings_));
    if (!open_sink_) return plan;
    if (!job_.primary_key.empty()) ARROW_RETURN_NOT_OK(plan.AddPrimaryKey(job_.primary_key, target_.merges));
    if (const auto& delivered = job_.transformations.delivered)
      ARROW_RETURN_NOT_OK(plan.AddWatermark(*delivered, now_));
    plan.verbatim = verbatim_;
    if (plan.sieve && surplus_lines_) plan.sieve->surplus_lines = *surplus_lines_;
    return plan;
  }

  Result<bool> Attempt() {
    ARROW_ASSIGN_OR_RAISE(const auto source, input_.OpenSource());
    const std::optional<Description> retyped = WithTypesSetAside(source->description());
    const Description& description = retyped ? *retyped : source->description();
    report_.notes = input_.Notes(description);
    auto plan = PlanSteps(description);
    // A column that has been empty so far is text, until the rest of the file says otherwise.
    const auto is_empty_so_far = [](const Field& field) { return field.is_guess && !field.declared_type; };
    if (!plan.ok() && std::ranges::any_of(input_.settled().fields, is_empty_so_far)) {
      ARROW_RETURN_NOT_OK(SurveyWhole());
      return false;
    }
    if (!plan.ok()) return BlameEmptyColumns(plan.status());
    if (job_.wants_profile) plan->blank_profile = Profile::Blank(description, plan->secrets);

    ARROW_ASSIGN_OR_RAISE(const auto sink, OpenSink(*plan));
    if (sink) {
      ARROW_ASSIGN_OR_RAISE(const bool has_changed, AdoptVerbatimColumns(*plan, *sink));
      if (has_changed) return false;
    }
    if (sink && sink->has_rows_already()) {
      report_.notes.emplace_back("the target has these rows from an earlier run, so nothing was written");
      return true;
    }
    ARROW_ASSIGN_OR_RAISE(const auto rejects, OpenRejects(*source));
    split_bytes_ = sink ? sink->split_bytes() : 0;
    if (plan->uses_line && splits_.empty()) {
      ARROW_ASSIGN_OR_RAISE(Passed chart, input_.Chart(split_bytes_));
      splits_ = std::move(chart.splits);
    }
    if (plan->key_count() > 0 && !repeats_ && !CanTakeBack()) ARROW_RETURN_NOT_OK(Rehearse(*plan));
    const bool may_try_again = input_.has_guesses() || plan->sieve || (sink && sink->may_refuse_rows());
    if (!may_try_again && (plan->key_count() == 0 || repeats_)) input_.MakeLast();

    ErrorLog log(description.definition, report_, rejects.get(), std::bind_front(&JobRun::CountRows, this));
    Result<bool> is_final = Read(*source, {.steps = *plan,
                                           .sink = sink.get(),
                                           .log = log,
                                           .report = report_,
                                           .finds_refused_rows = finds_refused_rows_});
    if (is_final.ValueOr(false)) {
      if (Status status = Conclude(description, log, sink.get(), rejects.get()); !status.ok())
        is_final = status;
    }
    if (is_final.ok() || !sink || !sink->has_refused_rows() || finds_refused_rows_) return is_final;
    finds_refused_rows_ = true;
    return false;
  }

  // 1.1 must not reach a column of text as 1.10, because its own column happens to look like decimals.
  // True if the source is to be read in another way.
  Result<bool> AdoptVerbatimColumns(const StepPlan& plan, const Sink& sink) {
    bool has_changed = false;
    for (size_t index = 0; index < plan.target_fields.size(); ++index) {
      const std::optional<size_t> column = plan.SourceOf(index);
      const std::optional<Kind> kind = sink.VerbatimKindOf(index);
      if (!column || !kind || std::ranges::contains(verbatim_.uses, index, &VerbatimPlan::Use::target_field))
        continue;
      const Field& field = plan.source->tables[plan.source->copied.value_or(0)].fields[*column].field;
      if (!(field.is_inferred || field.is_kept) || field.native || kind == field.type().kind) continue;
      const bool needs_type = plan.NeedsTypeOf(*column);
      if (needs_type && field.type().IsText()) continue;
      // The steps cannot take back a guess.
      if (!input_.request().settled || (needs_type && input_.has_guesses())) {
        ARROW_RETURN_NOT_OK(SurveyWhole());
        return true;
      }
      if (needs_type) ARROW_RETURN_NOT_OK(SetTypeAside(plan, *column, index));
      has_changed |= input_.ReadVerbatim(field.name, needs_type ? Kind::kString : *kind) || needs_type;
    }
    return has_changed;
  }

  Status SetTypeAside(const StepPlan& plan, size_t column, size_t target_field) {
    const Field& field = plan.source->tables[plan.source->copied.value_or(0)].fields[column].field;
    std::string_view obstacle;
    if (!plan.source->definition.records.empty()) obstacle = "it is computed with in a file of record types";
    if (input_.settled().shapes.size() > 1) obstacle = "it is computed with in files of several layouts";
    if (plan.merges() && plan.sieve && plan.sieve->column == column) obstacle = "the merge orders rows by it";
    if (!obstacle.empty()) {
      return Mistake(
          "{} goes to a column of text, and cannot stay as it is written because {}; state its type in the "
          "source's fields to have it spelled plainly, or change the column's type",
          Quoted(field.name), obstacle);
    }
    const auto text =
        static_cast<size_t>(std::ranges::find(verbatim_.columns, column) - verbatim_.columns.begin());
    if (text == verbatim_.columns.size()) {
      verbatim_.columns.push_back(column);
      fields_aside_.push_back(field);
    }
    if (plan.source->definition.format == "json") verbatim_.without_exponent = WithoutExponent;
    verbatim_.uses.emplace_back(text, target_field);
    return Status::OK();
  }

  // The source as the steps see it, if that is not as it is read.
  std::optional<Description> WithTypesSetAside(const Description& read) const {
    if (fields_aside_.empty()) return std::nullopt;
    Description description = read;
    for (const auto& [column, field] : std::views::zip(verbatim_.columns, fields_aside_))
      description.tables[0].fields[column].field = field;
    return description;
  }

  // In a feed, what cannot be planned for want of a column's type is the fault of this file, not of the feed.
  Result<bool> BlameEmptyColumns(const Status& mistake) {
    const auto is_empty = [](const Field& field) { return field.is_inferred && !field.declared_type; };
    const auto empty = std::ranges::find_if(input_.settled().fields, is_empty);
    if (!job_.make_receipt || !IsMistake(mistake) || empty == input_.settled().fields.end()) return mistake;
    if (CountRows() == 0 && job_.mode != Mode::kReplace) return true;
    return Refuse(
        {ErrorCode::kAmbiguous,
         Formatted("{} is empty in this file, so it is taken for text until a definition gives its type; {}",
                   Quoted(empty->name), mistake.message())});
  }

  // False if the pass has learned something that changes its rows.
  Result<bool> Read(Source& source, Destination destination) {
    KeyLedger ledger(destination.steps.key_count(), job_.tuning.held_bytes / 2,
                     target_.merges ? std::optional(target_.definition.duplicate_keys) : std::nullopt);
    std::optional<Delivery> delivery;
    if (destination.steps.sieve) destination.delivery = &delivery.emplace(*destination.steps.sieve);
    destination.ledger = &ledger;
    destination.repeats = repeats_ ? &*repeats_ : nullptr;
    destination.schema_version = schema_version_;
    Pass pass = input_.PassOver(source);
    pass.destination = &destination;
    pass.split_bytes = split_bytes_;
    pass.splits = splits_;
    Result<Passed> passed = RunPass(pass);
    ARROW_RETURN_NOT_OK(input_.CheckUnchanged());
    ARROW_RETURN_NOT_OK(passed.status());
    if (passed->summary.needs_survey) {
      ARROW_RETURN_NOT_OK(SurveyWhole());
      return false;
    }
    lines_ = passed->summary.lines;
    if (delivery) watermark_note_ = delivery->Note();
    if (repeats_ || !passed->is_whole) return true;
    splits_ = std::move(passed->splits);
    if (delivery && !surplus_lines_ && !surplus_lines_.emplace(delivery->surplus_lines()).empty())
      return false;
    ARROW_ASSIGN_OR_RAISE(repeats_, ledger.FindRepeats(job_.threads));
    return std::ranges::all_of(*repeats_, &Repeats::empty);
  }

  // Reads the file for its repeated keys alone. If it gives up, so will the pass that follows.
  Status Rehearse(const StepPlan& plan) {
    ARROW_ASSIGN_OR_RAISE(const auto source, input_.OpenSource());
    FileReport unseen = BlankReport();
    ErrorLog log(source->description().definition, unseen, nullptr);
    return Read(*source, {.steps = plan, .sink = nullptr, .log = log, .report = unseen}).status();
  }

  std::optional<int64_t> CountRows() const {
    if (input_.is_pipe()) return std::nullopt;
    const Result<Passed> chart = input_.Chart(0);
    return chart.ok() ? std::optional(chart->summary.records) : std::nullopt;
  }

  Result<std::unique_ptr<Sink>> OpenSink(const StepPlan& plan) {
    if (!open_sink_) return nullptr;
    SinkRequest request = target_;
    request.surroundings = surroundings_(target_.definition.folder);
    request.definition.fields = plan.WrittenFields();
    if (plan.primary_key) request.primary_key = plan.primary_key->names;
    if (plan.merges()) request.newer_by = plan.WatermarkInTarget();
    request.finds_refused_rows = finds_refused_rows_;
    ARROW_ASSIGN_OR_RAISE(auto sink, open_sink_(request));
    target_fields_ = std::move(request.definition.fields);
    report_.facts = sink->facts();
    return sink;
  }

  Result<std::unique_ptr<RejectsFile>> OpenRejects(const Source& source) const {
    const bool is_wanted =
        !job_.rejects.empty() || (job_.target && job_.source_definition.on_error == OnError::kRejectRows);
    if (!is_wanted) return nullptr;
    if (job_.rejects.empty() && job_.rejects_folder.empty() && job_.source_definition.openpgp.Decrypts()) {
      return Mistake(
          "the rejects of an encrypted source are clear text, and need a place of your choosing; state {}",
          job_.make_receipt ? "the feed's rejects" : "--rejects");
    }
    const ManyFiles* const many = input_.many();
    return RejectsFile::Open({.path = job_.rejects,
                              .mode = job_.overwrite ? Publish::kReplace : Publish::kIfAbsent,
                              .folder = job_.rejects_folder,
                              .source_name = many != nullptr ? many->root().path : NameForRejects(job_),
                              .other_outputs = {job_.target.value_or(""), job_.report},
                              .restorer_of = many != nullptr ? std::bind_front(&Input::RestorerOf, &input_)
                                                             : RejectsFile::RestorerOf()},
                             source.MakeRestorer());
  }

  bool CanTakeBack() const {
    const auto is_atomic = [](const std::string& path) {
      const auto location = Locate(path);
      return !location.ok() || location->store->PublishesAtomically(location->path);
    };
    return (job_.target_database || is_atomic(job_.target.value_or(""))) && is_atomic(job_.rejects);
  }

  // Rejects are durable before the data commits.
  Status Conclude(const Description& source, const ErrorLog& log, Sink* sink, RejectsFile* rejects) {
    report_.reason = log.Objection();
    if (!report_.reason.empty()) {
      report_.verdict = Verdict::kRefused;
      report_.counts.rows_written = 0;
      return job_.rejects.empty() ? Status::OK() : rejects->Commit(report_);
    }
    const Counts& counts = report_.counts;
    std::optional<std::string> receipt = "";
    if (job_.make_receipt) {
      ARROW_ASSIGN_OR_RAISE(receipt,
                            job_.make_receipt({report_, source, target_fields_, lines_, watermark_note_}));
    }
    if (!receipt) sink = nullptr;
    std::string handle;
    if (sink != nullptr) {
      if (counts.rows_read !=
          counts.rows_written + counts.rows_rejected + counts.rows_filtered + counts.rows_skipped) {
        return Status::UnknownError(
            "a bug in Flatbed: the rows written, rejected, filtered and skipped do not add up to those read");
      }
      ARROW_ASSIGN_OR_RAISE(handle, sink->Prepare());
    }
    if (rejects != nullptr) ARROW_RETURN_NOT_OK(rejects->Commit(report_));
    if (sink != nullptr) ARROW_RETURN_NOT_OK(sink->Commit({&handle, 1}, *receipt));
    for (Counts& of_file : report_.members | std::views::transform(&MemberReport::counts)) {
      if (sink != nullptr)
        of_file.rows_written =
            of_file.rows_read - of_file.rows_rejected - of_file.rows_filtered - of_file.rows_skipped;
    }
    report_.verdict = counts.rows_rejected > 0 ? Verdict::kOkWithRejects : Verdict::kOk;
    return Status::OK();
  }

  const Job& job_;
  FileReport& report_;
  Input& input_;
  const SinkRequest& target_;
  const Surroundings& surroundings_;
  SinkOpener open_sink_;

  std::vector<Field> target_fields_;
  VerbatimPlan verbatim_;
  std::vector<Field> fields_aside_;  // of its columns
  int64_t lines_ = 0;
  std::string watermark_note_;
  Now now_ = input_.now();
  int schema_version_ = 0;
  int64_t split_bytes_ = 0;
  std::vector<Split> splits_;
  std::optional<std::vector<Repeats>> repeats_;
  std::optional<std::vector<int64_t>> surplus_lines_;
  bool finds_refused_rows_ = false;
};

Result<std::shared_ptr<Object>> PinSource(const Job& job) {
  if (job.source_database) return nullptr;
  const auto [store, path] = TRY(Locate(job.source));
  if (store->is_local()) return nullptr;
  const std::optional<ObjectInfo> found = TRY(store->Find(path));
  return found && !found->is_folder ? store->Pin(*found) : nullptr;
}

Status Run(const Job& job, FileReport& report) {
  if (IsTransfer(job)) return Transfer(job, report);
  SinkRequest target{
      .definition = job.target_definition, .tuning = job.tuning, .merges = job.mode == Mode::kMerge};
  std::unique_ptr<LoadTarget> own_target;
  SinkOpener open_sink = job.open_sink;
  if (job.target) {
    ARROW_ASSIGN_OR_RAISE(open_sink, PrepareTarget(job, target, own_target));
  }
  // Each of the next steps would ask a remote store for the source again.
  const auto pinned = TRY(PinSource(job));
  const Surroundings surroundings = SurroundingsOf(job);
  ARROW_ASSIGN_OR_RAISE(Input input, Input::Open(job, surroundings(job.source_definition.folder)));
  if (input.many() != nullptr)
    ARROW_RETURN_NOT_OK(CheckOutputsAreNotListed(job, input.many()->root(), input.many()->files()));
  return JobRun(job, report, input, target, std::move(open_sink), surroundings).Run();
}

}  // namespace

FileReport RunJob(const Job& job) {
  FileReport report{.file = job.source, .target = job.target.value_or("")};
  try {
    report.Conclude(Run(job, report));
  } catch (const std::exception& error) {  // out of memory, or of threads
    report.Conclude(Status::OutOfMemory("out of resources: ", error.what()));
  }
  return report;
}

}  // namespace flatbed
