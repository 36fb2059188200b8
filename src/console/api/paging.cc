#include "console/api/paging.h"

#include <charconv>

#include "base/formatted.h"

namespace flatbed::console {
namespace {

// A cursor is the key, a colon, and any name.
Result<JsonValue> PageInOrder(Call& call, const ListQuery& query, const std::string& is_after,
                              const std::string& order, std::string_view name) {
  const int64_t limit = call.args.value("limit", int64_t{50});
  if (limit < 1 || limit > 500) return Failure(Http::kMalformed, "limit is from 1 to 500.");
  const std::string after = call.Text("after");
  int64_t key = 0;
  const char* const colon = std::from_chars(after.data(), after.data() + after.size(), key).ptr;
  if (!after.empty() && *colon != ':') return Failure(Http::kMalformed, "after must be the next of a page.");
  call.args.update({{"after_key", key}, {"after_name", after.empty() ? "" : colon + 1}, {"limit", limit}});
  JsonValue rows = TRY(call.db.Rows(
      Formatted("SELECT {}, {} || ':' || {} AS cursor FROM {} WHERE ({}) AND {} ORDER BY {} LIMIT :limit + 1",
                query.columns, query.key, name, query.from, query.where, after.empty() ? "1" : is_after,
                order),
      call.args));
  JsonValue next;
  if (std::ssize(rows) > limit) {
    rows.erase(limit);
    next = rows.back()["cursor"];
  }
  for (JsonValue& row : rows) row.erase("cursor");
  return JsonValue{{"items", std::move(rows)}, {"next", std::move(next)}};
}

}  // namespace

Result<JsonValue> PageByName(Call& call, const ListQuery& query) {
  ListQuery narrowed = query;
  if (const std::string wanted = call.Text("q"); !wanted.empty()) {
    std::string pattern = "%";
    for (const char c : wanted)
      pattern += c == '%' || c == '_' || c == '\\' ? std::string{'\\', c} : std::string{c};
    call.args["pattern"] = pattern + '%';
    narrowed.where = R"(x.name LIKE :pattern ESCAPE '\' AND ()" + query.where + ')';
  }
  return PageInOrder(call, narrowed, Formatted("(x.name, {}) > (:after_name, :after_key)", query.key),
                     "x.name, " + query.key, "x.name");
}

Result<JsonValue> PageNewestFirst(Call& call, const ListQuery& query) {
  return PageInOrder(call, query, query.key + " < :after_key", query.key + " DESC", "''");
}

Result<JsonValue> PageOldestFirst(Call& call, const ListQuery& query) {
  return PageInOrder(call, query, query.key + " > :after_key", query.key, "''");
}

}  // namespace flatbed::console
