// Messages about one of many tables.
#pragma once

#include "base/text.h"
#include "replication/table.h"

namespace flatbed::replication {

// Puts the table's name before the message of a failure, a refusal included.
inline Status InTable(const TableName& table, const Status& status) {
  const Refusal* const refusal = RefusalOf(status);
  if (refusal == nullptr) return status.ok() ? status : At(Printable(table.Text()), status);
  const std::string column = refusal->field.empty() ? "" : ", column " + Quoted(refusal->field);
  return Refuse({refusal->code, Formatted("{}{}: {}", Printable(table.Text()), column, refusal->message)});
}

}  // namespace flatbed::replication
