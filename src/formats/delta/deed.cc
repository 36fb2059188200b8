#include "formats/delta/deed.h"

#include <nlohmann/json.hpp>

#include "formats/delta/log.h"
#include "formats/delta/paths.h"
#include "values/numbers.h"

namespace flatbed::delta {

Result<std::optional<Deed>> ReadDeed(const Location& table, int64_t version, std::string_view app_id) {
  if (!TRY(table.store->Has(PathOf(table, LogName(version, "json"))))) return std::nullopt;
  Deed deed;
  bool chooses_rows = false;
  ARROW_RETURN_NOT_OK(ReadCommit(table, version, [&](const Action& action) {
    const Json& body = action.body;
    if (action.kind == "txn" && body.at("appId").get<std::string>() == app_id) {
      deed.app_version = IntegerOf(body.at("version"));
    } else if (action.kind == "remove") {
      const Json* changes_data = FindMember(body, "dataChange");
      deed.overwrites |= changes_data == nullptr || *changes_data != false;
    } else if (const Json* operation =
                   action.kind == "commitInfo" ? FindMember(body, "operation") : nullptr) {
      chooses_rows = *operation == "DELETE" || *operation == "UPDATE" || *operation == "MERGE";
      deed.is_restore = *operation == "RESTORE";
      const Json* parameters = deed.is_restore ? FindMember(body, "operationParameters") : nullptr;
      if (const Json* to = parameters != nullptr ? FindMember(*parameters, "version") : nullptr)
        deed.restored_version =
            ParseInteger(to->is_string() ? to->get<std::string>() : to->dump()).value_or(version);
    }
    return Status::OK();
  }));
  deed.overwrites &= !chooses_rows;
  if (deed.restored_version >= version) deed.restored_version.reset();
  return std::optional(deed);
}

}  // namespace flatbed::delta
