#include "engine/definition_text.h"

#include <arrow/type_traits.h>

#include <algorithm>
#include <set>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/apply.h"
#include "values/arrow_types.h"
#include "values/native.h"

namespace flatbed {
namespace {

std::string TokenText(std::string_view token) {
  if (token == "\t") return "tab";
  if (token == " ") return "space";
  const bool is_control = token.size() == 1 && token[0] >= 0 && token[0] < ' ';
  return is_control ? Formatted("\"0x{:02X}\"", token[0]) : YamlScalar(token);
}

bool IsWidened(const Field& field) {
  return field.native && !IsNested(field) && !arrow::is_decimal(field.native->type()->id()) &&
         !field.native->type()->Equals(ArrowTypeOf(field.type()));
}

bool IsOfSomeFiles(const Field& field) { return field.default_value.has_value(); }

// The settings by their keys, each as YAML.
std::map<std::string, std::string> StatedValues(std::span<const std::string> settings) {
  std::map<std::string, std::string> values;
  for (const std::string& setting : settings) {
    const std::string key = setting.substr(0, setting.find('='));
    const std::string text = setting.substr(setting.find('=') + 1);
    if (key == "passphrase") continue;
    const bool is_list = text.starts_with('[') && (*FindOption(key))->value.takes >= Takes::kTextList;
    const bool is_word = !text.empty() && std::ranges::all_of(text, IsDigit);
    values[key] = is_list || is_word || text == "true" || text == "false" ? text : YamlScalar(text);
  }
  return values;
}

class Writer {
 public:
  explicit Writer(const InferredDefinition& inferred)
      : inferred_(inferred), definition_(inferred.description.definition) {
    for (const MatchedField& match : inferred.description.tables[0].fields) fields_.push_back(match.field);
  }

  std::string Run() {
    if (!inferred_.name.empty()) Add("name", YamlScalar(inferred_.name));
    if (definition_.format != "database") Add("format", definition_.format);
    if (!definition_.path.empty()) Add("path", YamlScalar(definition_.path));
    if (IsOfLines(definition_)) {
      AddDialect();
      AddMarks();
    } else {
      for (Field& field : fields_) {
        field.number = {};
        if (definition_.format.empty()) field.pattern.clear();  // of many files, which differ
      }
    }
    if (std::ranges::any_of(fields_, IsOfSomeFiles)) {
      Add("extra_columns", "keep", "some files have more columns");
      Add("infer_types", "true");
    }
    for (const Option<Definition>& option : DefinitionOptions()) Add(option.key, "");
    AddFields();
    return std::move(text_);
  }

 private:
  // A stated value comes before the one given, and without either there is no line.
  void Add(std::string_view key, std::string value, std::string comment = "") {
    if (const auto stated = stated_.extract(std::string(key))) {
      value = stated.mapped();
      comment.clear();
    }
    if (const auto found = inferred_.comments.find(std::string(key)); found != inferred_.comments.end())
      comment = found->second;
    if (!value.empty()) AddLine(Formatted("{}: {}", key, value), comment);
  }

  void AddLine(const std::string& line, std::string_view comment) {
    text_ += comment.empty() ? line + "\n" : Formatted("{}  # {}\n", line, Printable(comment));
  }

  void AddDialect() {
    if (definition_.format == "delimited")
      Add("delimiter", TokenText(definition_.delimiter.value_or(Token{}).bytes));
    if (inferred_.comments.contains("quote")) Add("quote", YamlScalar(definition_.quote.bytes));
    if (inferred_.comments.contains("escape")) Add("escape", YamlScalar(definition_.escape.bytes));
    const bool has_types =
        std::ranges::any_of(fields_, [](const Field& field) { return field.declared_type.has_value(); });
    if (definition_.header_line > 1) {
      Add("header_line", std::to_string(definition_.header_line.value_or(0)),
          "what stands above it is not read");
    } else if (!definition_.HasHeader()) {
      Add("header", "false", definition_.format == "delimited" ? "the first line looks like data" : "");
    } else {
      Add("header", "true", has_types ? "" : "a guess, since all columns are text");
    }
    if (definition_.footer_lines > 0) Add("footer_lines", std::to_string(definition_.footer_lines));
  }

  // A mark that all the numbers agree on is stated once.
  void AddMarks() {
    std::set<char> decimal_marks;
    std::set<std::string> thousands_marks;
    for (Field& field : fields_) {
      NumberKeys& keys = field.number;
      if (keys.thousands_mark == "") keys.thousands_mark.reset();
      if (!field.type().IsNumber() || (field.type().kind == Kind::kInteger && !keys.thousands_mark))
        keys = {};
      if (keys.decimal_mark) decimal_marks.insert(*keys.decimal_mark);
      if (keys.thousands_mark) thousands_marks.insert(*keys.thousands_mark);
    }
    if (decimal_marks.size() != 1) return;
    Add("decimal_mark", YamlScalar(std::string{*decimal_marks.begin()}));
    if (thousands_marks.size() == 1) Add("thousands_mark", TokenText(*thousands_marks.begin()));
    for (Field& field : fields_) {
      field.number.decimal_mark.reset();
      if (thousands_marks.size() == 1) field.number.thousands_mark.reset();
    }
  }

  void AddFields() {
    constexpr size_t kWidestAligned = 32;
    const auto comment = inferred_.comments.find("fields");
    const std::string on_natives =
        std::ranges::any_of(fields_, IsWidened)
            ? "without its type, a field keeps the file's own, such as a 32-bit integer or a UUID"
            : "";
    AddLine("fields:", comment != inferred_.comments.end() ? comment->second : on_natives);
    size_t width = 0;
    for (const Field& field : fields_) {
      if (const size_t size = CountCharacters(YamlScalar(field.name)); size <= kWidestAligned)
        width = std::max(width, size);
    }
    for (size_t index = 0; index < fields_.size(); ++index) {
      const Field& field = fields_[index];
      if (IsOfSomeFiles(field)) continue;
      const std::string name = YamlScalar(field.name);
      std::string line = Formatted("  - {{name: {}, {}type: {}", name,
                                   std::string(width - std::min(width, CountCharacters(name)), ' '),
                                   YamlScalar(NameOf(field.type())));
      if (!field.path.empty()) line += ", path: " + YamlScalar(field.path);
      if (!field.pattern.empty()) line += ", pattern: " + YamlScalar(field.pattern);
      if (const auto mark = field.number.decimal_mark)
        line += ", decimal_mark: " + YamlScalar(std::string{*mark});
      if (const auto& mark = field.number.thousands_mark) line += ", thousands_mark: " + TokenText(*mark);
      if (field.start && field.length)
        line += Formatted(", start: {}, length: {}", *field.start, *field.length);
      if (field.align) line += ", align: right";
      const auto doubt = std::ranges::lower_bound(inferred_.doubts, index, {}, &Doubt::field);
      AddLine(line + "}", doubt != inferred_.doubts.end() && doubt->field == index ? doubt->message : "");
    }
  }

  const InferredDefinition& inferred_;
  const Definition& definition_;
  std::vector<Field> fields_;
  std::map<std::string, std::string> stated_ = StatedValues(inferred_.settings);
  std::string text_;
};

}  // namespace

std::string DefinitionText(const InferredDefinition& inferred) { return Writer(inferred).Run(); }

std::string DefinitionText(Draft draft, std::span<const std::string> settings) {
  for (auto& [key, value] : StatedValues(settings)) draft.Set(key, std::move(value));
  return draft.Text();
}

}  // namespace flatbed
