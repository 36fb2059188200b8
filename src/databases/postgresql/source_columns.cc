#include "databases/postgresql/source_columns.h"

#include <arrow/extension/uuid.h>
#include <arrow/util/key_value_metadata.h>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/postgresql/type_oids.h"
#include "values/arrow_types.h"
#include "values/spelled_type.h"

namespace flatbed::postgresql {
namespace {

using Target = SourceUse::Target;
using TypePtr = std::shared_ptr<arrow::DataType>;

constexpr Type kCommonDecimal{.kind = Kind::kDecimal, .precision = kMaxDecimalDigits, .scale = 18};

// That which the catalogue gives it, if Flatbed has the like.
std::optional<Type> OwnTypeOf(const SourceColumn& column) {
  switch (column.type) {
      // clang-format off
    case kBool: return Type{.kind = Kind::kBoolean};
    case kBytea: return Type{.kind = Kind::kBinary};
    case kInt2: case kInt4: case kInt8: return Type{.kind = Kind::kInteger};
    case kFloat4: case kFloat8: return Type{.kind = Kind::kFloat};
    case kText: case kBpchar: case kVarchar: return Type{};
    case kDate: return Type{.kind = Kind::kDate};
    case kTime: return Type{.kind = Kind::kTime, .scale = 6};
    case kTimestamp: return Type{.kind = Kind::kDateTime, .scale = 6};
    case kTimestamptz: return Type{.kind = Kind::kTimestamp, .scale = 6};
    // clang-format on
    case kNumeric: {
      // A negative scale comes out as a large one.
      const int packed = column.modifier - 4;
      const Type type{.kind = Kind::kDecimal, .precision = packed >> 16, .scale = packed & 0xFFFF};
      const bool fits = packed > 0 && type.precision <= kMaxDecimalDigits && type.scale <= type.precision;
      return fits ? std::optional(type) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

TypePtr ArrowTypeAsSent(Oid type, const Type& own) {
  if (type == kInt2) return arrow::int16();
  if (type == kInt4) return arrow::int32();
  return type == kFloat4 ? arrow::float32() : ArrowTypeOf(own);
}

bool IsDeclaredText(const ColumnUse& use) { return use.declared && use.declared->IsText(); }

// Whether a column that has a type of its own can go as text, for the sake of values such as infinity.
bool MayBeText(const Type& own, const ColumnUse& use, const SourceUse& job) {
  const bool takes_text = use.declared ? IsDeclaredText(use) : job.target == Target::kPostgresql;
  return takes_text && !use.needs_type && (own.IsTemporal() || own.kind == Kind::kDecimal);
}

// With the SQL type, from which a PostgreSQL target makes the same column.
std::shared_ptr<arrow::Field> Labelled(const SourceColumn& column, TypePtr type) {
  auto field = arrow::field(column.name, std::move(type));
  if (column.type == kText || column.type == kRecord) return field;
  return field->WithMetadata(arrow::key_value_metadata({"flatbed.postgresql.type"}, {column.type_name}));
}

// A cast to text would not always be the type's own spelling, and IS NULL is true of a record of nulls.
std::string TextSql(const SourceColumn& column) {
  const std::string in_utc = Formatted(
      "WHEN {0} >= '0001-01-01 00:00+00' AND isfinite({0}) THEN concat({0} AT TIME ZONE 'UTC', '+00:00')",
      column.sql);
  return Formatted("CASE {1} WHEN num_nulls({0}) = 0 THEN concat({0}) END", column.sql,
                   column.type == kTimestamptz ? in_utc : "");
}

ColumnPlan AsText(const SourceColumn& column, std::string note = "") {
  auto field = Labelled(column, arrow::utf8());
  const Type spelled = column.type == kNumeric ? kCommonDecimal : OwnTypeOf(column).value_or(Type{});
  if (!spelled.IsText())
    field = field->WithMergedMetadata(arrow::key_value_metadata({kSpelledTypeKey}, {NameOf(spelled)}));
  return {std::move(field), TextSql(column), std::move(note)};
}

// A numeric whose type does not say how many digits it has.
ColumnPlan PlanOpenNumeric(const SourceColumn& column, const ColumnUse& use, const SourceUse& job,
                           const ValueSurvey& survey) {
  const bool is_long = survey.whole_digits + survey.scale > kMaxDecimalDigits;
  const bool must_be_decimal = use.needs_type || (job.needs_steady_types && !use.declared);
  if (!must_be_decimal && (is_long || survey.has_misfit)) {
    const std::string why =
        is_long ? Formatted("it needs more than {} digits", kMaxDecimalDigits) : "it holds NaN or infinity";
    return AsText(column, use.declared ? "" : Formatted("{} stays text: {}", Quoted(column.name), why));
  }
  const int scale = std::min(survey.scale, std::max(kMaxDecimalDigits - survey.whole_digits, 0));
  return {Labelled(column, arrow::decimal128(kMaxDecimalDigits, scale)), column.sql};
}

}  // namespace

std::optional<std::string> SurveySql(const SourceColumn& column, const ColumnUse& use, const SourceUse& job) {
  const std::optional<Type> own = OwnTypeOf(column);
  if (!use.is_read) return std::nullopt;
  if (!own) {
    const bool wants_decimal = use.declared ? use.declared->IsNumber() : job.target == Target::kTyped;
    if (column.type != kNumeric || !(wants_decimal || use.needs_type)) return std::nullopt;
    // NaN and infinity have no scale.
    return Formatted(
        "(count({0}) > count(scale({0})))::int, "
        "length(ltrim(trunc(max(abs({0})) FILTER (WHERE scale({0}) >= 0))::text, '0')), max(scale({0}))",
        column.sql);
  }
  if (!MayBeText(*own, use, job) || job.needs_steady_types) return std::nullopt;
  const std::string misfit =
      column.type == kNumeric ? column.sql + " = 'NaN'"
      : column.type == kTime
          ? column.sql + " = '24:00'"
          : Formatted("{0} < '0001-01-01 00:00+00' OR {0} >= '10000-01-01 00:00+00'", column.sql);
  return Formatted("bool_or({})::int, 0, 0", misfit);
}

ColumnPlan PlanColumn(const SourceColumn& column, const ColumnUse& use, const SourceUse& job,
                      const std::optional<ValueSurvey>& survey) {
  if (const std::optional<Type> own = OwnTypeOf(column)) {
    if (survey ? survey->has_misfit : MayBeText(*own, use, job)) return AsText(column);
    if (own->IsText()) return {Labelled(column, arrow::utf8()), column.sql};
    return {arrow::field(column.name, ArrowTypeAsSent(column.type, *own)), column.sql};
  }
  if (survey) return PlanOpenNumeric(column, use, job, *survey);
  if (job.target == Target::kTyped && !IsDeclaredText(use)) {
    if (column.type == kUuid) return {arrow::field(column.name, arrow::extension::uuid()), column.sql};
    if (column.type == kJson || column.type == kJsonb)
      return {arrow::field(column.name, ArrowTypeOf({.kind = Kind::kJson})), column.sql + "::text"};
  }
  return AsText(column);
}

std::optional<std::string_view> TypeToCompare(const SourceColumn& column, Kind kind) {
  const std::optional<Type> own = OwnTypeOf(column);
  if (column.type == kNumeric) return kind == Kind::kDecimal ? std::optional("numeric") : std::nullopt;
  if (!own || own->kind != kind) return std::nullopt;
  switch (kind) {
      // clang-format off
    case Kind::kInteger: return "int8";
    case Kind::kDate: return "date";
    case Kind::kDateTime: return "timestamp";
    case Kind::kTimestamp: return "timestamptz";
    // The text of a real is not that of the same number among doubles.
    case Kind::kFloat: return column.type == kFloat8 ? std::optional("float8") : std::nullopt;
    default: return std::nullopt;
      // clang-format on
  }
}

}  // namespace flatbed::postgresql
