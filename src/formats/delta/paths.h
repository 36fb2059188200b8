// The names of a table's files. The log spells them as URIs, and none may lead outside the table.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "stores/store.h"

namespace flatbed::delta {

inline constexpr std::string_view kLogFolder = "_delta_log";
// Where a feed keeps its manifests (formats/lake/journal.h). A vacuum passes it over.
inline constexpr std::string_view kJournalName = "_flatbed";

// "the Delta table is damaged: " and `why`.
Status DamagedTable(std::string_view why);
// Names a file of the table before a refusal.
Status InFile(std::string_view name, const Status& status);

// A `name` is a path from the table's folder.
std::string PathOf(const Location& table, std::string_view name);
bool StaysInside(std::string_view name);
// That of a file of the log, such as 7 and "json".
std::string LogName(int64_t version, std::string_view ending);
// A file that is not there is a refusal.
Result<std::shared_ptr<Object>> OpenInTable(const Location& table, std::string_view name);

// A relative URI starts from `folder`, which is empty or ends with a slash.
Result<std::string> NameOfUri(const Location& table, std::string_view uri, std::string_view folder = "");
std::string UriOfName(std::string_view name);

// In the usual 36 characters, from 16 bytes.
std::string UuidText(std::string_view bytes);
std::string RandomUuid();

}  // namespace flatbed::delta
