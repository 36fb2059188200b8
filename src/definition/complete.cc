#include "definition/complete.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "definition/options.h"

namespace flatbed {
namespace {

Status CheckHeaderKeys(const Definition& definition) {
  if (definition.header && definition.header_line && *definition.header != definition.HasHeader()) {
    return Mistake("{}: header_line: {} contradicts header: {}", definition.PlaceOf("header_line"),
                   *definition.header_line, *definition.header);
  }
  if (definition.first_data_row && *definition.first_data_row < definition.header_line.value_or(0)) {
    return Mistake("{}: first_data_row stands above header_line", definition.PlaceOf("first_data_row"));
  }
  if (definition.header_lines > 1 && !definition.HasHeader()) {
    return Mistake("{}: header_lines needs a header", definition.PlaceOf("header_lines"));
  }
  return Status::OK();
}

// A file may describe more than one use, but a flag that would do nothing is a slip.
Status CheckFlagsApply(const Definition& definition) {
  for (const auto& option : DefinitionOptions()) {
    const std::string place = definition.PlaceOf(option.key);
    const auto& formats = option.topic->formats;
    const bool is_handed_on = option.hand_on && place.starts_with("--in");
    if (place.starts_with("--") && !is_handed_on && !formats.empty() &&
        !std::ranges::contains(formats, definition.format)) {
      return Mistake("{}: {} is a key of the format {}, and this file is {}", place, option.key,
                     OneOf(formats), definition.format);
    }
  }
  return Status::OK();
}

Status CompleteMarks(NumberKeys& keys) {
  if (!keys.decimal_mark && keys.thousands_mark == ",") keys.decimal_mark = '.';
  if (!keys.decimal_mark && keys.thousands_mark == ".") keys.decimal_mark = ',';
  if (keys.decimal_mark && keys.thousands_mark == std::string{*keys.decimal_mark}) {
    return Mistake("decimal_mark and thousands_mark are both {}", Quoted(*keys.thousands_mark));
  }
  return Status::OK();
}

Status CompleteNumber(const NumberKeys& file_wide, Field& field) {
  NumberKeys& keys = field.number;
  ARROW_RETURN_NOT_OK(CompleteMarks(keys));
  if (!keys.decimal_mark) keys.decimal_mark = file_wide.decimal_mark;
  if (!keys.thousands_mark && keys.decimal_mark == file_wide.decimal_mark)
    keys.thousands_mark = file_wide.thousands_mark;
  const Type type = field.type();
  if (keys.implied_decimals == 0 || !field.declared_type || type.open_scale) return Status::OK();
  if (type.kind != Kind::kDecimal || type.scale < keys.implied_decimals) {
    return Mistake("implied_decimals: {0} needs a type such as decimal(18,{0})", keys.implied_decimals);
  }
  return Status::OK();
}

// The steps of its path, or else its name, each with a dot after it.
std::string StepsOf(const Field& field) {
  std::string steps = AsciiLower(Trim(field.path.empty() ? field.name : field.path));
  if (field.path.empty()) return steps + ".";
  std::erase_if(steps, [](char c) { return c == '"' || c == '\'' || c == ']'; });
  std::ranges::replace(steps, '[', '.');
  return steps.substr(std::min(steps.find_first_not_of("$."), steps.size())) + ".";
}

// A value shows in whatever holds it, and in its parts.
void SpreadSensitivity(std::vector<Field>& fields) {
  if (std::ranges::all_of(fields, [](const Field& field) { return field.path.empty(); })) return;
  std::vector<std::string> secrets;
  for (const Field& field : fields) {
    if (field.sensitive) secrets.push_back(StepsOf(field));
  }
  for (Field& field : fields) {
    const std::string steps = StepsOf(field);
    field.sensitive = std::ranges::any_of(secrets, [&](const std::string& secret) {
      return secret.starts_with(steps) || steps.starts_with(secret);
    });
  }
}

Status CompleteFields(const Definition& definition, std::vector<Field>& fields) {
  SpreadSensitivity(fields);
  std::set<std::string_view> names;
  for (Field& field : fields) {
    if (Trim(field.name).empty()) return Mistake("{}: a field needs a name", field.place);
    if (!names.insert(field.name).second) {
      return Mistake("{}: two fields are named {}", field.place, Quoted(field.name));
    }
    if (!field.century) field.century = definition.century;
    field.sensitive |= definition.openpgp.Decrypts();
    field.is_inferred = !field.declared_type && definition.InfersTypes();
    if (field.declared_type && !field.declared_type->IsNumber()) {
      if (field.number == NumberKeys{}) continue;
      return AtField(field, Mistake("marks, signs and implied decimals spell a number, and the type is {}",
                                    NameOf(field.type())));
    }
    ARROW_RETURN_NOT_OK(AtField(field, CompleteNumber(definition.number, field)));
  }
  return Status::OK();
}

Status CheckRules(const std::vector<Rule>& rules) {
  const auto empty = std::ranges::find(rules, "", &Rule::check);
  return empty == rules.end() ? Status::OK() : Mistake("{}: a rule needs a check", empty->place);
}

Status NoSuchRecordType(const Definition& definition, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(definition.records.size());
  for (const RecordType& type : definition.records) names.push_back(type.name);
  if (names.empty()) return Mistake("the definition has no records");
  return Mistake("no record type is named {}; did you mean {}?", Quoted(name), Quoted(Nearest(name, names)));
}

Status CheckRecordType(const Definition& definition, const RecordType& type) {
  if (Trim(type.name).empty()) return Mistake("a record type needs a name");
  if (&definition.records[FindRecordType(definition, type.name).value_or(0)] != &type)
    return Mistake("two record types are named {}", Quoted(type.name));
  if (type.fields.empty() && !type.skip) return Mistake("a record type needs fields, or skip: true");
  if (type.skip && (!type.controls.empty() || !type.rules.empty()))
    return Mistake("filler is not read, so it has no controls or rules");
  for (const Control& control : type.controls) {
    if (!std::ranges::contains(type.fields, control.field, &Field::name))
      return Mistake("controls: {} has no field {}", Quoted(type.name), Quoted(control.field));
  }
  size_t depth = 0;
  for (const RecordType* child = &type; !child->parent.empty(); ++depth) {
    const auto parent = FindRecordType(definition, child->parent);
    if (!parent) return NoSuchRecordType(definition, child->parent);
    child = &definition.records[*parent];
    if (child->skip) return Mistake("filler cannot be a parent");
    if (depth == kMaxNesting) return Mistake("the parents of {} go round in a circle", Quoted(type.name));
  }
  return Status::OK();
}

}  // namespace

Status Complete(Definition& definition) {
  ARROW_RETURN_NOT_OK(CheckHeaderKeys(definition));
  ARROW_RETURN_NOT_OK(CheckFlagsApply(definition));
  ARROW_RETURN_NOT_OK(At(definition.PlaceOf("thousands_mark"), CompleteMarks(definition.number)));
  ARROW_RETURN_NOT_OK(CompleteFields(definition, definition.fields));
  ARROW_RETURN_NOT_OK(CheckRules(definition.rules));
  if (!definition.records.empty() && !definition.fields.empty()) {
    return Mistake("{}: beside records, fields belong to a record type", definition.PlaceOf("fields"));
  }
  if (!definition.records.empty() && definition.format != "delimited" && definition.format != "fixed") {
    return Mistake("{}: only delimited and fixed-length text has records", definition.PlaceOf("records"));
  }
  for (RecordType& type : definition.records) {
    ARROW_RETURN_NOT_OK(At(type.place, CheckRecordType(definition, type)));
    ARROW_RETURN_NOT_OK(CompleteFields(definition, type.fields));
    ARROW_RETURN_NOT_OK(CheckRules(type.rules));
  }
  // The file's rules are those of the rows that are copied.
  const bool has_rules =
      !definition.records.empty() && (!definition.rules.empty() || !definition.unique.empty());
  return definition.record.empty() && !has_rules ? Status::OK() : CopiedRecordType(definition).status();
}

std::optional<size_t> FindRecordType(const Definition& definition, std::string_view name) {
  const auto found = std::ranges::find(definition.records, name, &RecordType::name);
  return found == definition.records.end() ? std::nullopt
                                           : std::optional<size_t>(found - definition.records.begin());
}

Result<size_t> CopiedRecordType(const Definition& definition) {
  if (!definition.record.empty()) {
    const auto index = FindRecordType(definition, definition.record);
    if (index && !definition.records[*index].skip) return *index;
    return At(definition.PlaceOf("record"),
              index ? Mistake("filler has no rows") : NoSuchRecordType(definition, definition.record));
  }
  std::vector<std::string_view> names;
  std::vector<size_t> plain;
  for (size_t index = 0; index < definition.records.size(); ++index) {
    const RecordType& type = definition.records[index];
    if (type.skip) continue;
    names.push_back(type.name);
    if (type.occurs.value_or(Occurs::kAny) == Occurs::kAny && !type.position && type.controls.empty() &&
        !std::ranges::contains(definition.records, type.name, &RecordType::parent)) {
      plain.push_back(index);
    }
  }
  if (plain.size() == 1) return plain[0];
  return Mistake(
      "{}: the key record must say which type holds the rows, as in --in record={}; the types are {}",
      definition.PlaceOf("records"), plain.empty() ? "NAME" : definition.records[plain[0]].name,
      OneOf(names));
}

std::vector<Field> FieldsToWrite(const Definition& definition, const RecordType& type) {
  std::vector<Field> fields = type.fields;
  if (fields.empty() || fields[0].default_value || type.starts_with.empty()) return fields;
  const std::string_view start = type.starts_with;
  if (definition.format == "delimited") {
    fields[0].default_value = start.substr(0, start.find(definition.delimiter.value_or(Token{","}).bytes));
  } else if (std::cmp_equal(fields[0].length.value_or(0), CountCharacters(start))) {
    fields[0].default_value = start;
  }
  return fields;
}

Status AtField(const Field& field, const Status& status) {
  return status.ok() ? status : At(field.place, At("field " + Quoted(field.name), status));
}

}  // namespace flatbed
