#include "databases/target/table_fit.h"

#include <arrow/type_traits.h>

#include "base/formatted.h"
#include "base/text.h"
#include "values/names.h"

namespace flatbed {
namespace {

// For each field, its column or null. An exact name beats one that only matches.
std::vector<const TableColumn*> Match(std::span<const Field> fields, const TableShape& shape) {
  std::vector<const TableColumn*> matched(fields.size());
  std::vector<bool> is_taken(shape.columns.size());
  for (const bool is_exact : {true, false}) {
    const auto key_of = [&](const std::string& name) { return is_exact ? name : FoldedName(name); };
    std::unordered_map<std::string, size_t> free;
    for (size_t index = 0; index < is_taken.size(); ++index) {
      if (!is_taken[index]) free.emplace(key_of(shape.columns[index].name), index);
    }
    for (size_t index = 0; index < fields.size(); ++index) {
      if (matched[index] != nullptr) continue;
      if (const auto found = free.extract(key_of(fields[index].name))) {
        matched[index] = &shape.columns[found.mapped()];
        is_taken[found.mapped()] = true;
      }
    }
  }
  return matched;
}

// One that needs a value and gets none.
const TableColumn* FindUnfilled(const TableShape& shape, std::span<const TableColumn* const> matched) {
  const auto found = std::ranges::find_if(shape.columns, [&](const TableColumn& column) {
    return column.is_required && !column.has_default && !std::ranges::contains(matched, &column);
  });
  return found != shape.columns.end() ? &*found : nullptr;
}

// By a definition or a catalogue, and not by the values seen or an expression. A `number` has all 38 digits.
bool IsDeclared(const Field& field) {
  return (field.native || !field.place.empty()) && field.type().precision < kMaxDecimalDigits;
}

bool IsExactNumber(const Type& type) { return type.kind == Kind::kInteger || type.kind == Kind::kDecimal; }

int WholeDigitsOf(const TableColumn& column) {
  if (column.type->kind == Kind::kDecimal) return column.type->precision - column.type->scale;
  return column.bits == 16 ? 5 : column.bits == 32 ? 10 : 19;
}

// What the column would have to become to hold all that the field can, if that is of its family and more.
std::optional<Type> WiderType(const Field& field, const TableColumn& column) {
  if (!column.type) return std::nullopt;
  const Type from = field.type();
  const Type& to = *column.type;
  if (from.kind == Kind::kInteger && to.kind == Kind::kInteger && BitsOf(field) > column.bits) return from;
  if (from.kind == Kind::kDateTime && to.kind == Kind::kDate) return from;
  if (from.kind == Kind::kFloat && to.kind == Kind::kInteger) return from;
  if (from.kind != Kind::kDecimal || !IsExactNumber(to)) return std::nullopt;
  const int scale = std::max(from.scale, to.scale);
  const int whole = std::max(from.precision - from.scale, WholeDigitsOf(column));
  const int precision = std::min(whole + scale, kMaxDecimalDigits);
  if (scale == to.scale && precision == WholeDigitsOf(column) + scale) return std::nullopt;
  return Type{.kind = Kind::kDecimal, .precision = precision, .scale = scale};
}

Result<TableColumn> NewColumn(Dialect& dialect, const Field& field, const SinkRequest& request) {
  ARROW_ASSIGN_OR_RAISE(std::string type, dialect.SqlTypeOf(field));
  return TableColumn{
      .name = field.name,
      .sql_type = std::move(type),
      .is_required = field.mandatory || std::ranges::contains(request.primary_key, field.name)};
}

// The fields' columns, and those that fill themselves.
Status TakeOver(Dialect& dialect, const TableShape& shape, std::span<const TableColumn* const> matched,
                const SinkRequest& request, const BeforeChange& before_change) {
  std::vector<TableColumn> columns;
  bool differs = false;
  for (const auto& [field, old] : std::views::zip(request.definition.fields, matched)) {
    ARROW_ASSIGN_OR_RAISE(TableColumn column, NewColumn(dialect, field, request));
    // Amounts that happen to be round today are no reason to disturb a view.
    const bool holds_numbers = old != nullptr && old->type && IsExactNumber(*old->type) &&
                               IsExactNumber(field.type()) && !IsDeclared(field) && !WiderType(field, *old);
    const bool stays = old != nullptr && (old->sql_type == column.sql_type || holds_numbers);
    if (old != nullptr) column.name = old->name;
    columns.push_back(stays ? *old : column);
    differs |= !stays;
  }
  for (const TableColumn& column : shape.columns) {
    if (std::ranges::contains(matched, &column)) continue;
    if (column.has_default) columns.push_back(column);
    differs |= !column.has_default;
  }
  if (!differs) return Status::OK();
  ARROW_RETURN_NOT_OK(before_change());
  return dialect.Reshape(shape, columns);
}

// Floats hold the integers up to 2^53.
Result<bool> WouldRound(Dialect& dialect, const TableColumn& column, const Type& wider) {
  if (wider.kind != Kind::kFloat) return false;
  ARROW_ASSIGN_OR_RAISE(
      const SqlRows rows,
      dialect.Query(Formatted("SELECT 1 FROM {0} WHERE {1} NOT BETWEEN -{2} AND {2} LIMIT 1",
                              dialect.table().Sql(), QuotedName(column.name), int64_t{1} << 53)));
  return !rows.empty();
}

// Whether anything has changed.
Result<bool> Extend(Dialect& dialect, std::span<const TableColumn* const> matched,
                    const Definition& definition, const BeforeChange& before_change) {
  bool has_changed = false;
  for (const auto& [field, column] : std::views::zip(definition.fields, matched)) {
    if (column == nullptr && definition.extra_columns != ExtraColumns::kIgnore) {
      ARROW_ASSIGN_OR_RAISE(const std::string type, dialect.SqlTypeOf(field));
      ARROW_RETURN_NOT_OK(before_change());
      ARROW_RETURN_NOT_OK(dialect.Query(
          Formatted("ALTER TABLE {} ADD COLUMN {} {}", dialect.table().Sql(), QuotedName(field.name), type)));
      has_changed = true;
    } else if (const auto wider = column != nullptr ? WiderType(field, *column) : std::nullopt) {
      ARROW_RETURN_NOT_OK(before_change());
      ARROW_ASSIGN_OR_RAISE(const bool would_round, WouldRound(dialect, *column, *wider));
      if (would_round) continue;
      ARROW_ASSIGN_OR_RAISE(const bool is_widened, dialect.Widen(*column, *wider));
      has_changed |= is_widened;
    }
  }
  return has_changed;
}

Status CheckFit(const Field& field, const TableColumn& column, const std::string& table) {
  const auto refuse = [&](const std::string& why) {
    return Refuse({.code = ErrorCode::kSchemaMismatch,
                   .message = Formatted("the column {} of {} {}", Quoted(column.name), table, why),
                   .field = field.name});
  };
  if (column.is_generated) return refuse("is computed by the database; leave it out of the rows");
  if (field.type().kind == Kind::kDecimal && IsDeclared(field) && WiderType(field, column)) {
    return refuse(
        Formatted("is {}, which is too narrow for {}; widen it, set schema_changes: allow, or cast the field",
                  Printable(column.sql_type), NameOf(field.type())));
  }
  return Status::OK();
}

}  // namespace

int BitsOf(const Field& field) {
  if (!field.native) return 64;
  const arrow::DataType& type = *field.native->type();
  if (type.id() == arrow::Type::FLOAT) return 32;
  if (!arrow::is_integer(type.id())) return 64;
  return std::clamp(type.byte_width() * (arrow::is_unsigned_integer(type.id()) ? 16 : 8), 16, 64);
}

Result<std::string> CreateTable(Dialect& dialect, const SinkRequest& request) {
  if (request.definition.fields.empty())
    return Refuse({ErrorCode::kMissingColumn, "there are no columns of which to make a table"});
  std::vector<TableColumn> columns;
  for (const Field& field : request.definition.fields) {
    ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), NewColumn(dialect, field, request));
  }
  return dialect.Create(columns, request.primary_key, /*may_wait=*/!request.finds_refused_rows);
}

Result<TableShape> AdaptTable(Dialect& dialect, TableShape shape, const SinkRequest& request,
                              const BeforeChange& before_change) {
  const Definition& definition = request.definition;
  if (definition.schema_changes == SchemaChanges::kRefuse || definition.fields.empty()) return shape;
  const std::vector<const TableColumn*> matched = Match(definition.fields, shape);
  const bool names_fit =
      FindUnfilled(shape, matched) == nullptr &&
      (!std::ranges::contains(matched, nullptr) || definition.extra_columns == ExtraColumns::kIgnore);
  const bool is_unrelated = std::ranges::count(matched, nullptr) == std::ssize(matched);
  const bool is_allowed = definition.schema_changes == SchemaChanges::kAllow;
  if (request.takes_over && (shape.is_own || is_unrelated || (is_allowed && !names_fit))) {
    ARROW_RETURN_NOT_OK(TakeOver(dialect, shape, matched, request, before_change));
  } else if (shape.is_own || is_allowed) {
    // Rows that share no column with the table are some other table's.
    if (is_unrelated) return shape;
    ARROW_ASSIGN_OR_RAISE(const bool has_changed, Extend(dialect, matched, definition, before_change));
    if (!has_changed) return shape;
  } else {
    return shape;
  }
  ARROW_ASSIGN_OR_RAISE(auto changed, dialect.Describe());
  return std::move(changed).value_or(TableShape{});
}

Result<std::vector<Binding>> Bind(const Dialect& dialect, const TableShape& shape,
                                  const SinkRequest& request) {
  const Definition& definition = request.definition;
  const std::string table = Printable(dialect.table().name);
  const std::vector<const TableColumn*> matched = Match(definition.fields, shape);
  const bool shares_none = std::ranges::count(matched, nullptr) == std::ssize(matched);
  std::vector<Binding> bindings;
  for (int index = 0; index < std::ssize(matched); ++index) {
    const Field& field = definition.fields[index];
    const bool is_key = std::ranges::contains(request.primary_key, field.name);
    if (const TableColumn* const column = matched[index]) {
      ARROW_RETURN_NOT_OK(CheckFit(field, *column, table));
      Type carrier = dialect.CarrierOf(field, *column);
      const Type own = field.type();
      if (own.kind == carrier.kind && own.scale == carrier.scale && own.precision <= carrier.precision)
        carrier = own;
      bindings.emplace_back(index, field, *column, carrier, is_key);
    } else if (is_key || shares_none || definition.extra_columns != ExtraColumns::kIgnore) {
      return Refuse({.code = ErrorCode::kExtraColumn,
                     .message = Formatted("the table {} has no column {}{}", table, Quoted(field.name),
                                          shares_none ? ", nor any other of these rows"
                                                      : "; in the target, schema_changes: allow adds it and "
                                                        "extra_columns: ignore leaves it out"),
                     .field = field.name});
    }
  }
  if (const TableColumn* const unfilled = FindUnfilled(shape, matched);
      unfilled != nullptr && !matched.empty()) {
    return Refuse({.code = ErrorCode::kMissingColumn,
                   .message = Formatted("the column {} is missing, and the table {} needs a value for it",
                                        Quoted(unfilled->name), table),
                   .field = unfilled->name});
  }
  return bindings;
}

}  // namespace flatbed
