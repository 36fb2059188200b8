// All that happens to a batch between the source's decoder and the sink's encoder:
//
//   the source's rules and keys → what was loaded before → filters → computed columns → the target's fields
//   → its rules and keys → its primary key
//
// A StepPlan is made once, before any row is read, and is shared. Each thread runs it in Steps of its own.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "steps/checks.h"
#include "steps/conform.h"
#include "steps/primary_key.h"
#include "steps/profile/profile.h"
#include "steps/transformations.h"
#include "steps/verbatim.h"
#include "steps/watermark/sieve.h"

namespace flatbed {

struct StepPlan {
  // Without a target, the source is only checked. A failure is a mistake.
  static Result<StepPlan> Make(const Description& source, const Transformations& transformations,
                               const Definition* target, const Surroundings& surroundings);

  // These two add to a plan that has a target.
  Status AddPrimaryKey(std::span<const std::string> names, bool merges);
  Status AddWatermark(const Delivered& delivered, Now now);

  bool merges() const { return primary_key && primary_key->merges; }
  // The key of a merge comes last.
  size_t key_count() const {
    return source_checks.keys.size() + target_checks.keys.size() + (merges() ? 1 : 0);
  }
  // The source's column that a field of the target copies, unless the target states a type other than text.
  std::optional<size_t> SourceOf(size_t target_field) const;
  // Whether anything is computed from a column of the source, or demanded of its type.
  bool NeedsTypeOf(size_t column) const;
  // As the sink gets them.
  std::vector<Field> WrittenFields() const;
  // The target's field that holds the watermark as the source has it; empty if none does.
  std::string WatermarkInTarget() const;
  // What a row grows by, at least.
  size_t bytes_added() const;

  struct Computed {
    std::string name;
    Expression expression;
    size_t position;
    std::optional<size_t> copied;  // the source's column, if the expression is its name
  };

  const Description* source = nullptr;
  CheckPlan source_checks;
  std::vector<Expression> filters;
  std::vector<Computed> computed;
  std::vector<Field> fields;                 // with the computed columns
  std::vector<std::optional<size_t>> picks;  // for each of them, the source's column that it is
  std::shared_ptr<arrow::Schema> schema;     // of those
  bool reshapes = false;                     // they are not just the source's

  const Definition* target = nullptr;
  std::vector<MatchedField> target_fields;
  CheckPlan target_checks;
  std::optional<PrimaryKeyPlan> primary_key;
  VerbatimPlan verbatim;

  int64_t lines_loaded = 0;
  std::optional<SievePlan> sieve;

  bool uses_line = false;
  // The folded names of the sensitive fields, and of what is computed from them.
  std::set<std::string> secrets;
  Profile blank_profile;  // without tables, unless the source is to be profiled
};

// What the steps have gathered from a stretch of batches.
struct StepTally {
  int64_t rows_filtered = 0;
  int64_t rows_skipped = 0;
  int64_t records_aside = 0;  // sound ones that are not the rows: headers, trailers and filler
  std::vector<KeyRun> keys;
  std::vector<SieveTally> sieved;
  std::vector<MoreRemarks> more_remarks;
  Profile profile;
};

class Steps {
 public:
  // As for Checks, keys are collected while `repeats` is null.
  static Result<std::unique_ptr<Steps>> Make(const StepPlan& plan, const std::vector<Repeats>* repeats);

  // Leaves in the batch all its errors and remarks and, if there is a target, just the rows for that.
  void Apply(Batch& batch, StepTally& tally);
  size_t held_bytes() const;
  void Seal(StepTally& tally);

 private:
  Steps(const StepPlan& plan, const std::vector<Repeats>* repeats);

  void CheckSource(Batch& batch);
  int64_t SkipLoadedLines(Batch& batch) const;
  void Filter(Batch& batch, StepTally& tally);
  void Compute(Batch& batch);

  const StepPlan& plan_;
  Checks source_checks_;
  std::vector<BatchEvaluator> filters_;
  std::vector<BatchEvaluator> computed_;
  std::optional<Conform> conform_;
  std::optional<Verbatim> verbatim_;
  Checks target_checks_;
  std::optional<Sieve> sieve_;
  std::optional<PrimaryKey> primary_key_;
  std::vector<uint32_t> kept_;
  Profile profile_ = plan_.blank_profile;
};

}  // namespace flatbed
