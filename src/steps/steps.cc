#include "steps/steps.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "values/names.h"

namespace flatbed {
namespace {

// Where the output has a column of that name, or else at its end.
size_t PlaceOf(const std::string& name, StepPlan& plan) {
  std::vector<Field>& fields = plan.fields;
  auto same = std::ranges::find(fields, name, &Field::name);
  if (same == fields.end())
    same = std::ranges::find(fields, FoldedName(name),
                             [](const Field& field) { return FoldedName(field.name); });
  const auto position = static_cast<size_t>(same - fields.begin());
  fields.resize(std::max(fields.size(), position + 1));
  plan.picks.resize(fields.size());
  return position;
}

// Those whose names the output does not have yet.
void AddSourceColumns(const Table& table, StepPlan& plan) {
  std::set<std::string> taken;
  for (const Field& field : plan.fields) taken.insert(FoldedName(field.name));
  for (size_t index = 0; index < table.fields.size(); ++index) {
    if (!taken.empty() && taken.contains(FoldedName(table.fields[index].field.name))) continue;
    plan.fields.push_back(table.fields[index].field);
    plan.picks.emplace_back(index);
  }
}

// The source's column, if the expression is no more than its name.
std::optional<size_t> BareColumnOf(const Expression& expression, std::string_view text, const Table& table) {
  if (expression.variables().size() != 1 || expression.variables()[0] >= table.fields.size())
    return std::nullopt;
  const size_t index = expression.variables()[0];
  const auto bare = [](std::string name) {
    std::erase(name, '"');
    return FoldedName(name);
  };
  return bare(std::string(text)) == bare(table.fields[index].field.name) ? std::optional(index)
                                                                         : std::nullopt;
}

Status CompileColumns(const Transformations& transformations, const Scope& scope, size_t table,
                      StepPlan& plan) {
  const std::vector<const Field*> in_reach = plan.source->FieldsInReach(table);
  const Table& own = plan.source->tables[table];
  const bool is_whole = transformations.are_columns_whole && !transformations.columns.empty();
  if (!is_whole) AddSourceColumns(own, plan);
  std::set<size_t> stated;
  for (const auto& [name, text] : transformations.columns) {
    if (is_whole && text == "*") {
      AddSourceColumns(own, plan);
      continue;
    }
    const std::string place = (is_whole ? "columns: " : "--column ") + Printable(name);
    const auto expression = Expression::Compile(text, scope);
    ARROW_RETURN_NOT_OK(At(place, expression.status()));
    const size_t position = PlaceOf(name, plan);
    if (!stated.insert(position).second) return Mistake("{} is stated twice", place);
    const std::optional<size_t> copied = BareColumnOf(*expression, text, own);
    const std::optional<size_t> bare = is_whole ? copied : std::nullopt;
    plan.picks[position] = bare;
    Field& field = plan.fields[position];
    field = bare ? own.fields[*bare].field : Field{.declared_type = expression->type()};
    field.name = name;
    if (field.native) field.native = field.native->WithName(name);
    if (!bare) plan.computed.emplace_back(name, *expression, position, copied);
    if (std::ranges::any_of(expression->variables(),
                            [&](size_t index) { return in_reach[index]->sensitive; }))
      plan.secrets.insert(FoldedName(name));
  }
  plan.reshapes = !transformations.columns.empty();
  plan.schema =
      arrow::schema(plan.fields | std::views::transform(ArrowFieldOf) | std::ranges::to<std::vector>());
  return Status::OK();
}

Status PlanForTarget(const Transformations& transformations, const Surroundings& surroundings,
                     StepPlan& plan) {
  const Description& source = *plan.source;
  if (!source.copied) return CopiedRecordType(source.definition).status();
  Scope scope = surroundings("");
  if (!transformations.filters.empty() || !transformations.columns.empty())
    scope.variables = source.VariablesOf(*source.copied);
  for (const std::string& text : transformations.filters) {
    const auto filter = Expression::CompileCondition(text, scope);
    ARROW_RETURN_NOT_OK(At(transformations.are_columns_whole ? "filter" : "--filter", filter.status()));
    plan.filters.push_back(*filter);
  }
  ARROW_RETURN_NOT_OK(CompileColumns(transformations, scope, *source.copied, plan));

  const Definition& target = *plan.target;
  ARROW_ASSIGN_OR_RAISE(plan.target_fields, PlanTarget(plan.fields, target));
  Description written = DescriptionOf(target, plan.target_fields);
  if (const auto type = FindRecordType(target, target.record)) {
    written.tables[0].rules.append_range(target.records[*type].rules);
    written.tables[0].unique.append_range(target.records[*type].unique);
  }
  return CheckPlan::Make(written, surroundings(target.folder), plan.source_checks.keys.size())
      .Value(&plan.target_checks);
}

}  // namespace

Result<StepPlan> StepPlan::Make(const Description& source, const Transformations& transformations,
                                const Definition* target, const Surroundings& surroundings) {
  StepPlan plan{.source = &source, .target = target, .lines_loaded = transformations.lines_loaded};
  plan.uses_line = plan.lines_loaded > 0;
  ARROW_ASSIGN_OR_RAISE(plan.source_checks,
                        CheckPlan::Make(source, surroundings(source.definition.folder), 0));
  if (target != nullptr) ARROW_RETURN_NOT_OK(PlanForTarget(transformations, surroundings, plan));

  for (const Definition* definition : {&source.definition, target != nullptr ? target : &source.definition}) {
    for (const Field* field : definition->AllFields()) {
      if (field->sensitive) plan.secrets.insert(FoldedName(field->name));
    }
  }
  if (source.definition.openpgp.Decrypts()) {
    for (const Field& field : source.AllFields()) plan.secrets.insert(FoldedName(field.name));
    for (const auto& each : plan.target_fields) plan.secrets.insert(FoldedName(each.field.name));
  }
  // A column that is merely kept may be the one from which a path picks a secret.
  const auto is_picked_secret = [](const Field& field) { return field.sensitive && !field.path.empty(); };
  const bool picks_secret = std::ranges::any_of(source.definition.fields, is_picked_secret);
  for (const MatchedField& match : source.tables[0].fields) {
    if (picks_secret && !match.is_declared && match.field.type().kind == Kind::kJson)
      plan.secrets.insert(FoldedName(match.field.name));
  }
  for (const CheckPlan* checks : {&plan.source_checks, &plan.target_checks}) {
    for (const CheckPlan::CompiledRule& rule : checks->rules) plan.uses_line |= rule.check.uses_line();
  }
  for (const Expression& filter : plan.filters) plan.uses_line |= filter.uses_line();
  for (const Computed& column : plan.computed) plan.uses_line |= column.expression.uses_line();
  return plan;
}

Status StepPlan::AddPrimaryKey(std::span<const std::string> names, bool merges) {
  auto key = CheckPlan::Key::Make(DescriptionOf(*target, target_fields), 0, names);
  ARROW_RETURN_NOT_OK(At("the primary key", key.status()));
  PrimaryKeyPlan own{.key = *std::move(key), .merges = merges};
  own.key.number = key_count();
  for (const size_t column : own.key.columns) {
    const std::string& name = target_fields[column].field.name;
    if (std::ranges::contains(own.names, name)) return Mistake("the primary key has {} twice", Quoted(name));
    own.names.push_back(name);
    own.key.is_sensitive |= secrets.contains(FoldedName(name));
  }
  Fault& fault = own.key.error.fault;
  fault = {ErrorCode::kDuplicateKey,
           fault.message + " and other values; mend the key, or state duplicate_keys: last"};
  primary_key = std::move(own);
  return Status::OK();
}

Status StepPlan::AddWatermark(const Delivered& delivered, Now now) {
  std::vector<size_t> used;
  for (const std::optional<size_t>& pick : picks) {
    if (pick) used.push_back(*pick);
  }
  for (const Computed& column : computed) used.append_range(column.expression.variables());
  return SievePlan::Make(delivered, source->FieldsInReach(source->copied.value_or(0)), std::move(used),
                         merges(), now)
      .Value(&sieve);
}

std::optional<size_t> StepPlan::SourceOf(size_t target_field) const {
  const MatchedField& match = target_fields[target_field];
  if (!match.column) return std::nullopt;
  const auto stated = std::ranges::find(target->fields, match.field.name, &Field::name);
  if (stated != target->fields.end() && (!stated->type().IsText() || !stated->pattern.empty()))
    return std::nullopt;
  const auto column = std::ranges::find(computed, *match.column, &Computed::position);
  return column != computed.end() ? column->copied : picks[*match.column];
}

bool StepPlan::NeedsTypeOf(size_t column) const {
  const auto uses = [&](const Expression& each) { return std::ranges::contains(each.variables(), column); };
  const auto is_declared_copy = [&](const MatchedField& match) {
    return match.is_declared && match.column && picks[*match.column] == column;
  };
  return (sieve && sieve->column == column) || std::ranges::any_of(filters, uses) ||
         std::ranges::any_of(computed, uses, &Computed::expression) ||
         std::ranges::any_of(source_checks.rules, uses, &CheckPlan::CompiledRule::check) ||
         !target_checks.rules.empty() || std::ranges::any_of(target_fields, is_declared_copy) ||
         std::ranges::count(picks, std::optional(column)) > 1 ||
         source->tables[source->copied.value_or(0)].fields[column].field.checks != CheckKeys{};
}

std::vector<Field> StepPlan::WrittenFields() const {
  auto written = target_fields | std::views::transform(&MatchedField::field) | std::ranges::to<std::vector>();
  for (const VerbatimPlan::Use& use : verbatim.uses) {
    Field& field = written[use.target_field];
    if (field.type().kind != Kind::kString) field.declared_type = Type{};
  }
  return written;
}

std::string StepPlan::WatermarkInTarget() const {
  for (const MatchedField& match : target_fields) {
    if (sieve && match.column && picks[*match.column] == sieve->column && !match.field.type().IsText())
      return match.field.name;
  }
  return "";
}

size_t StepPlan::bytes_added() const {
  size_t bytes = computed.size() * sizeof(Int128);
  for (const MatchedField& match : target_fields) bytes += match.column ? 0 : LeastBytesOf(match);
  return bytes;
}

Steps::Steps(const StepPlan& plan, const std::vector<Repeats>* repeats)
    : plan_(plan), source_checks_(plan.source_checks, repeats), target_checks_(plan.target_checks, repeats) {
  for (const Expression& filter : plan.filters) filters_.emplace_back(filter, "", "in the filter: ");
  for (const StepPlan::Computed& column : plan.computed)
    computed_.emplace_back(column.expression, column.name, "");
  if (plan.sieve) sieve_.emplace(*plan.sieve);
  if (plan.primary_key) primary_key_.emplace(*plan.primary_key, repeats, sieve_ ? &*sieve_ : nullptr);
}

Result<std::unique_ptr<Steps>> Steps::Make(const StepPlan& plan, const std::vector<Repeats>* repeats) {
  std::unique_ptr<Steps> steps(new Steps(plan, repeats));
  if (plan.target != nullptr) {
    ARROW_ASSIGN_OR_RAISE(steps->conform_, Conform::Make(plan.fields, plan.target_fields, *plan.target));
  }
  if (!plan.verbatim.columns.empty()) {
    ARROW_ASSIGN_OR_RAISE(steps->verbatim_, Verbatim::Make(plan.verbatim, *plan.source));
  }
  return steps;
}

void Steps::Apply(Batch& batch, StepTally& tally) {
  if (verbatim_) verbatim_->SetAside(batch);
  if (!profile_.tables.empty()) profile_.Add(batch);
  CheckSource(batch);
  tally.records_aside += batch.fillers;
  for (Batch& other : batch.others) {
    CheckSource(other);
    for (size_t row = 0; plan_.source->copied && row < other.row_count(); ++row)
      tally.records_aside += other.IsRejected(row) ? 0 : 1;
    batch.errors.append_range(other.errors | std::views::as_rvalue);
    batch.remarks.append_range(other.remarks | std::views::as_rvalue);
  }
  if (plan_.lines_loaded > 0) tally.rows_skipped += SkipLoadedLines(batch);
  if (!conform_ || !batch.rows) return;

  if (sieve_) tally.rows_skipped += sieve_->Skip(batch);
  Filter(batch, tally);
  Compute(batch);
  conform_->Apply(batch);
  batch.table = 0;
  batch.ancestors.clear();
  target_checks_.Apply(batch);
  if (verbatim_) verbatim_->PutBack(batch);
  if (primary_key_) primary_key_->RejectNulls(batch);
  batch.DropRejected();
  if (sieve_) sieve_->Record(batch);
  if (primary_key_) tally.rows_skipped += primary_key_->Choose(batch);
}

int64_t Steps::SkipLoadedLines(Batch& batch) const {
  std::vector<bool> is_loaded;
  for (const int64_t line : batch.origins->Lines() | std::views::take(batch.origins->record_count()))
    is_loaded.push_back(line <= plan_.lines_loaded);
  return SkipRecords(batch, is_loaded);
}

void Steps::CheckSource(Batch& batch) {
  source_checks_.Apply(batch);
  if (!batch.rows || !plan_.source->tables[batch.table].is_vital) return;
  for (RowError& error : batch.errors) error.refuses_file = true;
}

void Steps::Filter(Batch& batch, StepTally& tally) {
  for (BatchEvaluator& filter : filters_) {
    kept_.clear();
    FindRows(*filter.Evaluate(batch), true, kept_);
    auto sound = static_cast<int64_t>(batch.row_count());
    if (batch.errors_dropped < batch.errors.size()) {
      std::erase_if(kept_, [&](uint32_t row) { return batch.IsRejected(row); });
      for (size_t row = 0; row < batch.row_count(); ++row) sound -= batch.IsRejected(row) ? 1 : 0;
    }
    tally.rows_filtered += sound - std::ssize(kept_);
    batch.KeepOnly(kept_);
  }
  batch.DropRejected();
}

void Steps::Compute(Batch& batch) {
  if (!plan_.reshapes) return;
  arrow::ArrayDataVector columns;
  for (const std::optional<size_t>& pick : plan_.picks)
    columns.push_back(pick ? batch.rows->column_data(static_cast<int>(*pick)) : nullptr);
  for (const auto& [column, evaluator] : std::views::zip(plan_.computed, computed_)) {
    columns[column.position] = evaluator.Evaluate(batch);
  }
  batch.rows = arrow::RecordBatch::Make(plan_.schema, batch.rows->num_rows(), std::move(columns));
  batch.DropRejected();
}

size_t Steps::held_bytes() const {
  return source_checks_.held_bytes() + target_checks_.held_bytes() + (sieve_ ? sieve_->held_bytes() : 0) +
         (primary_key_ ? primary_key_->held_bytes() : 0);
}

void Steps::Seal(StepTally& tally) {
  source_checks_.Seal(tally.keys, tally.more_remarks);
  target_checks_.Seal(tally.keys, tally.more_remarks);
  if (primary_key_) primary_key_->Seal(tally.keys);
  if (sieve_) tally.sieved.push_back(sieve_->Seal());
  tally.profile.Merge(std::exchange(profile_, plan_.blank_profile));
}

}  // namespace flatbed
