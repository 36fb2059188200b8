// Lists, a page at a time. A page starts after the last row of the one before, so it costs the same anywhere
// in a list, and rows that come and go meanwhile make none be missed.
#pragma once

#include <string>
#include <string_view>

#include "console/api/route.h"

namespace flatbed::console {

struct ListQuery {
  std::string columns;
  std::string from;  // with a table `x`
  std::string where = "1";
  std::string key = "x.id";  // a whole number, unique among the rows
};

// These take the arguments `limit` and `after`. The first also takes `q`, which `x.name` must hold.
Result<JsonValue> PageByName(Call& call, const ListQuery& query);
Result<JsonValue> PageNewestFirst(Call& call, const ListQuery& query);
Result<JsonValue> PageOldestFirst(Call& call, const ListQuery& query);

}  // namespace flatbed::console
