#include "engine/described_by.h"

#include "base/formatted.h"
#include "base/text.h"
#include "definition/apply.h"
#include "definition/load.h"
#include "engine/infer.h"

namespace flatbed {
namespace {

// Its lines are none of the file's, so messages name only the file.
Result<Definition> LoadDescription(std::string_view yaml, const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const auto root, ParseYaml(yaml, Printable(path), /*with_lines=*/false));
  Definition definition;
  ARROW_RETURN_NOT_OK(ApplyMap(*root, definition));
  return definition;
}

Result<Definition> LoadDraft(const Draft& draft, const std::string& path) {
  if (draft.omissions.empty()) return LoadDescription(draft.Text(), path);
  const size_t others = draft.omissions.size() - 1;
  return Mistake("{0}: a definition cannot carry {1}{2}; flatbed infer {0} prints one with all the rest",
                 Printable(path), Printable(draft.omissions[0]),
                 others > 0 ? Formatted(" (and {} more)", others) : "");
}

Result<Definition> LoadSample(const std::string& path) {
  const Inferred inferred = InferFromData({.source = path}, {});
  if (inferred.yaml.empty()) {
    const FileReport& report = inferred.report;
    return Mistake("{}: no definition can be inferred from this sample: {}", Printable(path), report.reason);
  }
  ARROW_ASSIGN_OR_RAISE(Definition definition, LoadDescription(inferred.yaml, path));
  // A file's own name tells its format first, and then a delimiter or the lengths of fields do.
  definition.format.clear();
  // A guess at a footer would cost another file its last rows, with nobody to look it over.
  definition.footer_lines = 0;
  definition.places.erase("format");
  definition.places.erase("footer_lines");
  return definition;
}

}  // namespace

Result<Definition> DescribedBy(const std::string& path, Role role) {
  ARROW_ASSIGN_OR_RAISE(const SchemaFile file, IdentifySchemaFile(path, role));
  if (file.kind == SchemaFile::Kind::kDefinition) return LoadDefinition(path);
  ARROW_ASSIGN_OR_RAISE(Definition definition, file.draft ? LoadDraft(*file.draft, path) : LoadSample(path));
  // In a target `json` is text, and a nested column of a sample or an Avro schema is to stay nested.
  if (role == Role::kTarget && (!file.draft || !definition.reader_schema.empty())) {
    for (Field& field : definition.fields) {
      if (field.type().kind == Kind::kJson) field.declared_type.reset();
    }
  }
  return definition;
}

}  // namespace flatbed
