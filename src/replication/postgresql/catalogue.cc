#include "replication/postgresql/catalogue.h"

#include <nlohmann/json.hpp>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/postgresql/type_oids.h"
#include "databases/target/table_shape.h"
#include "replication/postgresql/bookmark.h"

namespace flatbed::replication {
namespace {

using Json = nlohmann::json;

// It reads the catalogue's tables, since functions such as pg_partition_tree see past a snapshot. ATTACH
// PARTITION writes the entries of all columns anew, so one that is as old as that of ctid shows a born
// partition.
constexpr const char* kInspect = R"(
  SELECT w.place, json_build_object(
    'oid', c.oid::int8, 'is_partitioned', c.relkind = 'p', 'kind', c.relkind, 'identity', c.relreplident,
    'membership', coalesce((SELECT r.oid::int8 FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
                            WHERE prrelid = c.oid AND pubname = $2), 0),
    'key', coalesce((SELECT to_json((indkey::int2[])[0:indnkeyatts - 1]) FROM pg_index
                     WHERE indrelid = c.oid AND indimmediate AND indisvalid AND CASE
                       WHEN c.relreplident = 'i' AND c.relkind = 'r' THEN indisreplident ELSE indisprimary END),
                    '[]'),
    'attributes', (
      SELECT coalesce(json_agg(json_build_object(
        'id', attnum, 'name', attname, 'type', atttypid::int8, 'modifier', atttypmod, 'is_dropped', attisdropped,
        'is_streamed', NOT attisdropped AND (attgenerated = '' OR attgenerated = 's' AND $3::bool),
        'altered_by', a.xmin::text::int8,
        'fill', (SELECT min(array_to_string(m.attmissingval, '')) FROM pg_attribute m
                 WHERE m.attrelid = ANY (tree.oids) AND m.attname = a.attname AND m.atthasmissing))
        ORDER BY attnum), '[]')
      FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0),
    'heaps', (
      SELECT coalesce(json_agg(json_build_object(
        'oid', h.oid::int8, 'sql_name', format('%I.%I', hn.nspname, h.relname), 'file', h.relfilenode::int8,
        'attached_by', CASE WHEN h.oid = c.oid THEN 0 ELSE i.xmin::text::int8 END,
        'identity', h.relreplident, 'is_logged', h.relkind = 'r' AND h.relpersistence = 'p',
        'is_born_attached', h.oid = c.oid OR EXISTS (
          SELECT FROM pg_attribute a JOIN pg_attribute s USING (attrelid)
          WHERE attrelid = h.oid AND a.attnum > 0 AND s.attnum = -1 AND a.xmin = s.xmin AND a.cmin = s.cmin))
        ORDER BY h.oid), '[]')
      FROM pg_class h JOIN pg_namespace hn ON hn.oid = h.relnamespace
           LEFT JOIN pg_inherits i ON inhrelid = h.oid AND h.oid <> c.oid
      WHERE h.oid = ANY (tree.oids) AND h.relkind <> 'p'))
  FROM json_array_elements($1::json) WITH ORDINALITY AS w(name, place)
       JOIN pg_namespace n ON nspname = (w.name ->> 0)::name
       JOIN pg_class c ON relnamespace = n.oid AND relname = (w.name ->> 1)::name,
       LATERAL (WITH RECURSIVE below(oid) AS (
                  SELECT c.oid UNION ALL
                  SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.oid WHERE c.relkind = 'p')
                SELECT array_agg(oid) AS oids FROM below) AS tree)";

std::string ObjectionTo(const Json& table, const Anatomy& anatomy) {
  using Attribute = Anatomy::Attribute;
  if (table["kind"] != "r" && table["kind"] != "p") return "it is no table, so it has no changes of its own";
  if (std::ranges::none_of(anatomy.attributes, &Attribute::is_streamed)) return "it has no columns";
  const auto unsent = std::ranges::find_if(anatomy.attributes, [&](const Attribute& each) {
    return !each.is_streamed && !each.is_dropped &&
           (std::ranges::contains(anatomy.key, each.id) ||
            std::ranges::contains(table["heaps"], "f", [](const Json& heap) { return heap["identity"]; }));
  });
  if (unsent != anatomy.attributes.end()) {
    return Formatted("its replica identity has the generated column {}, which PostgreSQL does not stream",
                     Quoted(unsent->name));
  }
  for (const Json& heap : table["heaps"]) {
    const std::string name = Printable(heap["sql_name"].get<std::string>());
    if (heap["is_logged"] != true)
      return Formatted("{} is unlogged or foreign, so no log has its changes", name);
    const bool goes_by_key = heap["identity"] == "d" || (heap["identity"] == "i" && !anatomy.is_partitioned);
    if (heap["identity"] == "f" || (goes_by_key && !anatomy.key.empty())) continue;
    return Formatted(
        "it has no replica identity, so publishing it would make the application's updates and deletes fail; "
        "give it a primary key that is not deferrable, or run ALTER TABLE {} REPLICA IDENTITY FULL",
        name);
  }
  return "";
}

// The sizes are those that Replicate lists.
Column ReplicateTypeOf(uint32_t type, int32_t modifier) {
  using namespace postgresql;
  constexpr int kHeader = 4;  // which the modifiers of varying types count
  const int decimals = modifier >= 0 ? modifier : 6;
  switch (type) {
      // clang-format off
    case kBool: return {.type = "BOOLEAN", .length = 1};
    case kBytea: return {.type = "BLOB"};
    case kInt2: return {.type = "INT2", .length = 5};
    case kInt4: return {.type = "INT4", .length = 10};
    case kInt8: return {.type = "INT8", .length = 19};
    case kFloat4: return {.type = "REAL4", .length = 7};
    case kFloat8: return {.type = "REAL8", .length = 14};
    case kDate: return {.type = "DATE"};
    case kTime: return {.type = "TIME", .scale = decimals};
    case kTimestamp: case kTimestamptz: return {.type = "DATETIME", .scale = decimals};
    case kUuid: return {.type = "STRING", .length = 36};
    // clang-format on
    case kNumeric: {
      // A negative scale comes out as a large one.
      const Column stated{
          .type = "NUMERIC", .precision = (modifier - kHeader) >> 16, .scale = (modifier - kHeader) & 0xFFFF};
      return modifier > kHeader && stated.scale <= stated.precision ? stated : Column{.type = "NUMERIC"};
    }
    default:
      if ((type == kVarchar || type == kBpchar) && modifier > kHeader)
        return {.type = "STRING", .length = modifier - kHeader};
      return {.type = "NCLOB"};
  }
}

}  // namespace

Result<std::vector<std::optional<Inspection>>> Inspect(postgresql::PostgresqlSession& session,
                                                       std::span<const TableName> tables,
                                                       const std::string& publication) {
  Json names = Json::array();
  for (const TableName& table : tables) names.push_back(Json::array({table.schema, table.name}));
  ARROW_ASSIGN_OR_RAISE(
      const SqlRows rows,
      session.Run(kInspect, {names.dump(), publication, StreamsGeneratedColumns(session) ? "t" : "f"}));
  std::vector<std::optional<Inspection>> inspections(tables.size());
  for (const auto& row : rows) {
    const Json table = Json::parse(row[1].value_or(""));
    Inspection& inspection = inspections[IntegerOf(row[0]) - 1].emplace(AnatomyOf(table));
    inspection.objection = ObjectionTo(table, inspection.anatomy);
    for (const Json& heap : table["heaps"]) {
      if (heap["is_born_attached"] != true) inspection.attached.push_back(heap["oid"]);
    }
  }
  return inspections;
}

Result<Column> TypeNames::ColumnOf(uint32_t type, int32_t modifier) {
  if (const auto found = known_.find({type, modifier}); found != known_.end()) return found->second;
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session_.Run(R"(
    WITH RECURSIVE chain(type, modifier) AS (
      SELECT $1::oid, $2::int UNION ALL
      SELECT typbasetype, typtypmod FROM pg_type JOIN chain ON oid = type WHERE typtype = 'd')
    SELECT type, modifier, format_type(type, modifier) FROM chain JOIN pg_type ON oid = type WHERE typtype <> 'd')",
                                                         {std::to_string(type), std::to_string(modifier)}));
  if (rows.empty()) return Column{.type = "NCLOB", .sql_type = "text"};
  Column column = ReplicateTypeOf(IntegerOf(rows[0][0]), IntegerOf(rows[0][1]));
  column.sql_type = rows[0][2].value_or("");
  return known_[{type, modifier}] = column;
}

}  // namespace flatbed::replication
