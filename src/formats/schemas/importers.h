// One for each kind of schema file (docs/schemas.md). A failure is a mistake that does not name the file.
#pragma once

#include <string>
#include <string_view>

#include "formats/schemas/document.h"
#include "formats/schemas/draft.h"
#include "formats/schemas/schema_file.h"

namespace flatbed {

inline constexpr std::string_view kUuidPattern = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";

Result<Draft> ImportAvroSchema(std::string_view json, const std::string& path);
Result<Draft> ImportInformaticaColumns(const Document& document);
Result<Draft> ImportQlikMetadata(const Document& document);
// The part of that which comes from `formatInfo`.
Status ImportQlikDialect(const Document& format_info, Draft& draft);

Result<Draft> ImportTableSchema(const Document& schema, Role role);
// Also takes a lone resource. Files that it names are relative to `path`.
Result<Draft> ImportDataPackage(const Document& package, const std::string& path, Role role);
// Whether it has keys or types that only a Table Schema has, and none that only a definition has.
bool IsTableSchema(const Document& document);

}  // namespace flatbed
