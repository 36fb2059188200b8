#include "feed/kept.h"

#include <algorithm>
#include <map>

#include "engine/input.h"
#include "engine/lookup.h"
#include "stores/compression.h"
#include "stores/openpgp/openpgp.h"
#include "values/arrow_types.h"
#include "values/names.h"

namespace flatbed {
namespace {

constexpr int64_t kBytesOfProof = 16 * kMiB;
constexpr int kIntegerDigits = 19;

using FieldKey = std::pair<std::string, std::string>;

FieldKey KeyOf(const std::string& record, const std::string& name) { return {record, FoldedName(name)}; }

bool IsOfText(std::string_view format) {
  return format == "delimited" || format == "fixed" || format == "json";
}

// `Owner` is a Definition, const or not.
template <typename Owner>
auto FieldsByKey(Owner& definition) {
  std::map<FieldKey, decltype(definition.fields.data())> fields;
  for (auto& field : definition.fields) fields[KeyOf("", field.name)] = &field;
  for (auto& type : definition.records) {
    for (auto& field : type.fields) fields[KeyOf(type.name, field.name)] = &field;
  }
  return fields;
}

// The narrowest type of the kept one's family that holds both.
Type Widened(Type kept, const Type& found) {
  if (kept.IsNumber() && found.IsNumber()) {
    if (found.kind == Kind::kFloat) return kept;
    if (kept.kind == Kind::kFloat || found.kind == Kind::kInteger) return kept;
    const auto whole_digits = [](const Type& type) {
      return type.kind == Kind::kInteger ? kIntegerDigits : type.precision - type.scale;
    };
    const int scale = std::max(kept.scale, found.scale);
    const bool is_short = whole_digits(kept) + scale <= kept.precision && found.precision <= kept.precision;
    return {
        .kind = Kind::kDecimal, .precision = is_short ? kept.precision : kMaxDecimalDigits, .scale = scale};
  }
  if (kept.kind == found.kind) kept.scale = std::max(kept.scale, found.scale);
  return kept;
}

bool MayWiden(const Field& field, const Type& type) {
  if (type.IsNumber()) return type.kind != Kind::kFloat;
  return type.IsTemporal() && type.kind != Kind::kDate && field.pattern.empty();
}

// The types that the source's open fields have by its own values.
Result<std::map<FieldKey, Type>> SurveyTypes(const Job& job) {
  ARROW_ASSIGN_OR_RAISE(Input input, Input::Open(job, SurroundingsOf(job)(job.source_definition.folder)));
  ARROW_RETURN_NOT_OK(input.SurveyWhole());
  ARROW_ASSIGN_OR_RAISE(const auto source, input.OpenSource());
  std::map<FieldKey, Type> types;
  for (const Table& table : source->description().tables) {
    for (const MatchedField& match : table.fields)
      types[KeyOf(table.name, match.field.name)] = match.field.type();
  }
  return types;
}

Result<std::map<FieldKey, Evidence>> SurveyEvidence(const Job& job) {
  ARROW_ASSIGN_OR_RAISE(Input input, Input::Open(job, SurroundingsOf(job)(job.source_definition.folder)));
  ARROW_ASSIGN_OR_RAISE(const auto source, input.OpenSource());
  Pass pass = input.PassOver(*source);
  pass.yield = DecoderRequest::Yield::kEvidence;
  pass.until = source->opening().end + kBytesOfProof;
  ARROW_ASSIGN_OR_RAISE(Passed passed, RunPass(pass));
  std::map<FieldKey, Evidence> evidence;
  size_t index = 0;
  for (const Table& table : source->description().tables) {
    for (const MatchedField& match : table.fields)
      evidence[KeyOf(table.name, match.field.name)] = std::move(passed.summary.evidence[index++]);
  }
  return evidence;
}

// A file of 01/01/2025 alone, or of whole numbers, is read right whichever spelling is taken.
void KeepWhatIsShown(const Field& read, const Evidence& evidence, KeptField& kept) {
  const auto tells = [](const auto& spelling) { return spelling.second.fits > spelling.second.shared; };
  if (kept.pattern.empty() && std::ranges::any_of(evidence.spellings, tells)) kept.pattern = read.pattern;
  // So that one stray file does not set the spelling of all that follow.
  if (kept.pattern.empty() && read.pattern.empty() && read.type().IsTemporal() && evidence.values > 0)
    kept.pattern = kIsoPattern;
  for (size_t mark = 0; mark < kDecimalMarks.size(); ++mark) {
    if (read.type().IsNumber() && read.number.decimal_mark == kDecimalMarks[mark] &&
        evidence.numbers[mark].fits > evidence.numbers[1 - mark].fits)
      kept.decimal_mark = kDecimalMarks[mark];
  }
}

void ApplyDialect(const Kept& kept, Definition& definition) {
  if (!definition.delimiter && !kept.delimiter.empty()) definition.delimiter = Token{kept.delimiter};
  if (!definition.header && !definition.header_line && !kept.header.empty())
    definition.header = kept.header == "true";
}

void ApplySpelling(const KeptField& kept, const Definition& definition, Field& field) {
  const Type type = field.type();
  if (field.pattern.empty() && kept.pattern != kIsoPattern && (type.IsTemporal() || !field.declared_type))
    field.pattern = kept.pattern;
  const auto is_open = [](const NumberKeys& keys) { return !keys.decimal_mark && !keys.thousands_mark; };
  if (!kept.decimal_mark.empty() && (type.IsNumber() || !field.declared_type) && is_open(field.number) &&
      is_open(definition.number))
    field.number.decimal_mark = kept.decimal_mark[0];
}

// A feed without fields has those of its first file, and any that later ones add.
void DeclareKeptFields(const Kept& kept, bool is_json, Definition& definition) {
  definition.infer_types = definition.InfersTypes();
  if (!definition.places.contains("extra_columns")) definition.extra_columns = ExtraColumns::kKeep;
  for (const KeptField& each : kept.fields) {
    if (each.type.empty()) continue;
    Field& field = definition.fields.emplace_back(
        Field{.name = each.name, .path = is_json ? each.path : "", .is_kept = true});
    if (is_json) field.default_value = "";  // a key that no record has is null
  }
}

}  // namespace

std::string FormatOfSource(const Job& job) {
  Definition definition = job.source_definition;
  const auto location = openpgp::LocateDecrypted(job.source, definition.openpgp);
  if (!definition.format.empty() || !location.ok()) return definition.format;
  SourceRequest request{.object = location->store->Open(location->path).ValueOr(nullptr)};
  const std::string start = request.object ? request.object->ReadString(0, 64).ValueOr("") : "";
  // Whatever else is wrong with the definition, the job tells.
  std::ignore = SettleFormat(location->path, start, /*is_target=*/false, definition);
  return definition.format;
}

void ApplyKept(const Kept& kept, Job& job) {
  if (job.target_definition.timezone.empty() && job.source_definition.timezone.empty())
    job.target_definition.timezone = kept.timezone;
  if (kept.fields.empty() && kept.format.empty()) return;
  Definition& definition = job.source_definition;
  const std::string format = FormatOfSource(job);
  const bool is_alike = format == kept.format && FileName::Of(job.source).extension == kept.extension;
  if (is_alike) ApplyDialect(kept, definition);
  // A zip has no format of its own.
  const bool has_text = IsOfText(format) || (format.empty() && IsOfText(kept.format));
  if (has_text && definition.fields.empty() && definition.records.empty() && !kept.fields.empty())
    DeclareKeptFields(kept, format == "json", definition);

  auto fields = FieldsByKey(definition);
  std::map<FieldKey, Type> narrowest;
  for (const KeptField& each : kept.fields) {
    const auto found = fields.find(KeyOf(each.record, each.name));
    if (found == fields.end()) continue;
    Field& field = *found->second;
    if (format == kept.format) ApplySpelling(each, definition, field);
    const Result<Type> type = ParseType(each.type);
    if (!type.ok()) continue;
    if (field.type().open_scale) field.declared_type->scale = type->scale;
    if (field.declared_type || !has_text || !definition.InfersTypes()) continue;
    field.is_kept = true;
    field.boolean_words = each.boolean_words;
    if (MayWiden(field, *type)) {
      narrowest[found->first] = *type;
    } else {
      field.declared_type = *type;
    }
  }
  if (narrowest.empty()) return;
  // What cannot be surveyed will be refused by the job, with its report.
  auto needed = SurveyTypes(job).ValueOr(std::map<FieldKey, Type>());
  for (const auto& [key, type] : narrowest) fields[key]->declared_type = Widened(type, needed[key]);
}

Kept KeptAfter(Kept kept, const Definition& stated, const Job& job, const Loaded& loaded) {
  const auto zone = loaded.report.facts.find("timezone");
  if (zone != loaded.report.facts.end()) kept.timezone = zone->second;
  if (loaded.report.counts.rows_read == 0) return kept;
  const Definition& found = loaded.source.definition;
  const bool is_one_text = IsOfText(found.format) && loaded.report.members.empty();
  if (is_one_text && kept.format.empty()) {
    kept.format = found.format;
    kept.extension = FileName::Of(job.source).extension;
    if (found.format == "delimited") {
      if (!stated.delimiter && found.delimiter) kept.delimiter = found.delimiter->bytes;
      if (!stated.header && !stated.header_line) kept.header = found.HasHeader() ? "true" : "false";
    }
  }

  const auto declared = FieldsByKey(stated);
  const auto applied = FieldsByKey(job.source_definition);
  std::map<FieldKey, size_t> places;
  for (const KeptField& each : kept.fields) places.emplace(KeyOf(each.record, each.name), places.size());
  std::optional<std::map<FieldKey, Evidence>> evidence;
  for (const Table& table : loaded.source.tables) {
    for (const MatchedField& match : table.fields) {
      const Field& field = match.field;
      const FieldKey key = KeyOf(table.name, field.name);
      const Field* const own = declared.contains(key) ? declared.at(key) : nullptr;
      const auto place = places.find(key);
      KeptField now = place != places.end() ? kept.fields[place->second] : KeptField{table.name, field.name};
      const bool is_undeclared = own == nullptr || !own->declared_type;
      if (is_undeclared ? is_one_text && !field.native && field.type().kind != Kind::kJson
                        : own->type().open_scale) {
        now.type = NameOf(field.type());
        now.path = field.path;
        now.boolean_words = field.boolean_words;
      }
      const Field& before = applied.contains(key) ? *applied.at(key) : Field{};
      const bool has_new_pattern = now.pattern.empty() && before.pattern.empty() && field.type().IsTemporal();
      const bool has_new_mark = field.type().IsNumber() && field.type().kind != Kind::kInteger &&
                                !before.number.decimal_mark && !stated.number.decimal_mark &&
                                found.format != "json";
      if (is_one_text && found.format == kept.format && (has_new_pattern || has_new_mark)) {
        if (!evidence) evidence = SurveyEvidence(job).ValueOr(std::map<FieldKey, Evidence>());
        KeepWhatIsShown(field, (*evidence)[key], now);
      }
      if (place != places.end()) {
        kept.fields[place->second] = std::move(now);
      } else if (now != KeptField{table.name, field.name}) {
        kept.fields.push_back(std::move(now));
      }
    }
  }
  return kept;
}

}  // namespace flatbed
