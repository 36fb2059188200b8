#include "replication/postgresql/slot.h"

#include <thread>

#include "base/formatted.h"
#include "base/text.h"
#include "databases/target/table_shape.h"
#include "replication/postgresql/catalogue.h"
#include "replication/postgresql/text_rows.h"
#include "stores/content_hash.h"

namespace flatbed::replication {
namespace {

using namespace std::chrono_literals;
using pgoutput::Lsn;
using pgoutput::TextOf;
using postgresql::PostgresqlSession;

constexpr size_t kLongestName = 63;

Lsn LsnOf(const SqlValue& value) { return pgoutput::LsnOf(value.value_or("")); }

bool FitsSlotName(char c) { return IsDigit(c) || (c >= 'a' && c <= 'z') || c == '_'; }

std::string FeedOf(const Task& task) { return Formatted("Flatbed feed {} to ", Quoted(task.owner.feed)); }
std::string OwnerOf(const Task& task) { return FeedOf(task) + task.owner.target; }

}  // namespace

Result<std::unique_ptr<PostgresqlSession>> OpenSourceSession(const Task& task) {
  ARROW_ASSIGN_OR_RAISE(auto session, PostgresqlSession::Open(*task.job.source_database));
  if (PQserverVersion(session->handle()) < 14'00'00)
    return Mistake("replication needs PostgreSQL 14 or later");
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session->RunScript(Formatted(R"({}
    SET lock_timeout = '60s'; SET jit = off; SET synchronous_commit = local; SET idle_session_timeout = 0;
    SELECT current_setting('wal_level'), pg_is_in_recovery())",
                                                                         kTextSettings)));
  if (rows[0][1] == "t") return Mistake("the source is a standby, and replication needs its primary");
  if (rows[0][0] != "logical") {
    return Mistake("the source's wal_level is {}; run ALTER SYSTEM SET wal_level = logical, and restart it",
                   rows[0][0].value_or(""));
  }
  return session;
}

Result<std::string> NameOfNewSlot(const Task& task) {
  if (const std::string& stated = task.settings.slot; !stated.empty()) {
    if (stated.size() <= kLongestName && std::ranges::all_of(stated, FitsSlotName)) return stated;
    return Mistake("the slot {} must be at most {} lower-case letters, digits and underscores",
                   Quoted(stated), kLongestName);
  }
  std::string feed = AsciiLower(task.owner.feed).substr(0, 40);
  std::ranges::replace_if(feed, std::not_fn(FitsSlotName), '_');
  return Formatted("flatbed_{}_{:.10}", feed, ContentHash::Of(OwnerOf(task) + task.owner.source));
}

std::string SlotState::TroubleWith(const Bookmark& bookmark) const {
  std::string why;
  if (!exists) {
    why = "is gone";
  } else if (is_lost) {
    why = "is lost: the server has removed log that it needs, as it does past max_slot_wal_keep_size";
  } else if (confirmed > bookmark.position) {
    why = Formatted("has moved on to {}: the target was restored, or another reads the slot",
                    TextOf(confirmed));
  } else if (log_end < bookmark.position) {
    why = Formatted("is in a log that ends at {}: the source was restored", TextOf(log_end));
  } else if (publication != bookmark.publication) {
    why = "has lost its publication";
  } else {
    return "";
  }
  return Formatted(
      "the replication slot {} {}. The changes after {} cannot be had; run --afresh makes a new slot and "
      "reloads "
      "the tables",
      bookmark.slot, why, TextOf(bookmark.position));
}

Lag SlotState::LagOf(const Bookmark& bookmark) const {
  const auto bytes_since = [&](Lsn lsn) {
    return lsn != 0 && lsn < log_end ? static_cast<int64_t>(log_end - lsn) : 0;
  };
  Lag lag{.unread_bytes = bytes_since(bookmark.position), .retained_bytes = bytes_since(kept_from)};
  if (lag.unread_bytes > 0) lag.time = Duration(std::max<int64_t>(now - bookmark.level_at, 0));
  return lag;
}

Slot::Slot(PostgresqlSession& session, const Task& task, std::string name)
    : session_(session), name_(std::move(name)), owner_(OwnerOf(task)), feed_(FeedOf(task)) {}

Result<SlotState> Slot::State() {
  // Only later servers have invalidation_reason.
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session_.Run(R"(
    SELECT pg_current_wal_flush_lsn(), (extract(epoch FROM now()) * 1000000)::int8, active,
           wal_status = 'lost' OR to_json(s) ->> 'invalidation_reason' IS NOT NULL, confirmed_flush_lsn,
           restart_lsn, p.oid, obj_description(p.oid, 'pg_publication')
    FROM (SELECT $1::name AS name) AS wanted
         LEFT JOIN pg_replication_slots s ON slot_name = name LEFT JOIN pg_publication p ON pubname = name)",
                                                         {name_}));
  const auto& row = rows[0];
  return SlotState{.log_end = LsnOf(row[0]),
                   .now = IntegerOf(row[1]),
                   .exists = row[2].has_value(),
                   .is_active = row[2] == "t",
                   .is_lost = row[3] == "t",
                   .confirmed = LsnOf(row[4]),
                   .kept_from = LsnOf(row[5]),
                   .publication = static_cast<uint32_t>(IntegerOf(row[6])),
                   .owner = row[7].value_or("")};
}

Result<SqlRows> Slot::Namesakes() {
  return session_.Run(R"(
    SELECT pubname, owner FROM pg_publication p JOIN pg_replication_slots ON slot_name = pubname,
                               obj_description(p.oid, 'pg_publication') AS owner
    WHERE pubname <> $1::name AND starts_with(owner, $2))",
                      {name_, feed_});
}

Result<SlotState> Slot::AwaitInactive() {
  for (const auto deadline = std::chrono::steady_clock::now() + 10s;; std::this_thread::sleep_for(20ms)) {
    ARROW_ASSIGN_OR_RAISE(SlotState state, State());
    if (!state.is_active) return state;
    if (std::chrono::steady_clock::now() > deadline)
      return Status::IOError("another process is using the replication slot ", name_);
  }
}

// COMMENT takes no parameters.
Result<std::string> Slot::CommentSql() {
  ARROW_ASSIGN_OR_RAISE(
      const SqlRows rows,
      session_.Run("SELECT format('COMMENT ON PUBLICATION %I IS %L', $1::text, $2::text)", {name_, owner_}));
  return rows[0][0].value_or("");
}

Status Slot::CreatePublication() {
  ARROW_ASSIGN_OR_RAISE(const std::string comment, CommentSql());
  const std::string_view options =
      StreamsGeneratedColumns(session_) ? "WITH (publish_generated_columns = stored)" : "";
  return session_.RunScript(Formatted("CREATE PUBLICATION {} {}; {}", QuotedName(name_), options, comment))
      .status();
}

Status Slot::TakeOwnership() {
  ARROW_ASSIGN_OR_RAISE(const std::string comment, CommentSql());
  return session_.Run(comment).status();
}

Status Slot::Publish(std::span<const uint32_t> oids) {
  const std::string list = SqlList(oids, [](uint32_t oid) { return std::to_string(oid); });
  ARROW_ASSIGN_OR_RAISE(const SqlRows statements, session_.Run(R"(
    SELECT format('ALTER PUBLICATION %I %s TABLE ONLY %I.%I', $1::text,
                  CASE WHEN wanted IS NULL THEN 'DROP' ELSE 'ADD' END, nspname, relname)
    FROM unnest($2::oid[]) AS wanted
         FULL JOIN (SELECT prrelid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
                    WHERE pubname = $1::name) AS published ON prrelid = wanted
         JOIN pg_class c ON c.oid = coalesce(wanted, prrelid) JOIN pg_namespace n ON n.oid = relnamespace
    WHERE wanted IS NULL OR prrelid IS NULL)",
                                                               {name_, "{" + list + "}"}));
  // One at a time, so that no table stays locked while another is waited for.
  for (const auto& statement : statements) ARROW_RETURN_NOT_OK(session_.Run(statement[0].value_or("")));
  return Status::OK();
}

Status Slot::Drop() {
  ARROW_ASSIGN_OR_RAISE(const SlotState state, AwaitInactive());
  if (state.exists) ARROW_RETURN_NOT_OK(session_.Run("SELECT pg_drop_replication_slot($1)", {name_}));
  return session_.Run("DROP PUBLICATION IF EXISTS " + QuotedName(name_)).status();
}

Status Slot::Release(Lsn confirmed) {
  ARROW_RETURN_NOT_OK(AwaitInactive());
  return session_.Run("SELECT pg_replication_slot_advance($1, $2)", {name_, TextOf(confirmed)}).status();
}

Result<Lsn> Slot::Present() {
  // Only what is flushed is streamed, and committing a message flushes all before it.
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session_.Run(R"(
    SELECT CASE WHEN inserted <= pg_current_wal_flush_lsn() THEN inserted
                ELSE pg_logical_emit_message(true, 'flatbed', ''::text) END
    FROM pg_current_wal_insert_lsn() AS inserted)"));
  return LsnOf(rows[0][0]);
}

}  // namespace flatbed::replication
