#include "replication/postgresql/capturer.h"

#include <ranges>

#include <arrow/array/util.h>
#include "base/formatted.h"
#include "base/text.h"
#include "databases/target/table_shape.h"
#include "replication/in_table.h"
#include "replication/postgresql/reload_sink.h"
#include "replication/postgresql/table_scan.h"

namespace flatbed::replication {
namespace {

using namespace std::chrono_literals;
using pgoutput::Lsn;

// How long changes may wait to be handed on, and a stop to be noticed.
constexpr auto kMoment = 50ms;
// Between two looks at the catalogue.
constexpr auto kLookPeriod = 2s;
// A drain ends even if tables are altered all the time.
constexpr int kMostRounds = 20;

}  // namespace

Status Capturer::Run() {
  ARROW_RETURN_NOT_OK(roster_.Look());
  ARROW_ASSIGN_OR_RAISE(stream_, LogStream::Open(*task_.job.source_database));
  if (bookmark_.position == 0) {
    ARROW_ASSIGN_OR_RAISE(const Moment first, TakeMoment(*stream_, slot_.name()));
    bookmark_.position = first.position;
    bookmark_.level_at = first.snapshot->clock().utc;
    ARROW_RETURN_NOT_OK(stream_->Start(slot_.name(), bookmark_.position));
    ARROW_RETURN_NOT_OK(LoadAt(first));
  } else {
    ARROW_RETURN_NOT_OK(stream_->Start(slot_.name(), bookmark_.position));
  }
  ARROW_RETURN_NOT_OK(TellLag());
  const int64_t sequence = bookmark_.sequence;
  ARROW_RETURN_NOT_OK(task_.follows ? Follow() : Drain());
  ARROW_RETURN_NOT_OK(Commit());
  stream_->End();
  stream_.reset();
  // That reads the log once more, and a busy feed frees it with its next run.
  if (!task_.follows && bookmark_.sequence == sequence) return slot_.Release(durable_);
  return Status::OK();
}

Result<Moment> Capturer::TakeMoment(LogStream& stream, const std::string& slot) {
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, session_.Run(R"(
    SELECT pid FROM pg_stat_activity WHERE backend_xid IS NOT NULL AND xact_start < now() - interval '5s')"));
  if (!rows.empty()) {
    task_.note(Formatted("a snapshot has to wait for the open transaction of PostgreSQL's process {}",
                         SqlList(rows, [](const auto& row) { return row[0].value_or(""); })));
  }
  return stream.CreateSlot(slot);
}

Status Capturer::Drain() {
  ARROW_ASSIGN_OR_RAISE(const SlotState start, slot_.State());
  for (int round = 0; round < kMostRounds && !task_.stop.stop_requested(); ++round) {
    ARROW_RETURN_NOT_OK(LoadWanting());
    ARROW_RETURN_NOT_OK(CatchUp());
    if (!IsAnyWanting() && !task_.stop.stop_requested()) {
      bookmark_.level_at = std::max(bookmark_.level_at, start.now);
      return Status::OK();
    }
  }
  if (task_.stop.stop_requested()) return Status::OK();
  ARROW_RETURN_NOT_OK(Commit());
  return Status::IOError(
      "tables were altered or truncated each time that they were to be read; run the feed again");
}

Status Capturer::Follow() {
  Clock::duration period = kLookPeriod;
  while (!task_.stop.stop_requested()) {
    ARROW_RETURN_NOT_OK(LoadWanting());
    ARROW_RETURN_NOT_OK(Stream(kNoEnd, Clock::now() + period));
    const Clock::time_point start = Clock::now();
    ARROW_RETURN_NOT_OK(roster_.Look());
    period = std::clamp<Clock::duration>(20 * (Clock::now() - start), kLookPeriod, 30s);
    if (!AlteredTables().empty()) ARROW_RETURN_NOT_OK(CatchUp());
    // The log of other tables must not pile up behind an idle feed.
    if (!replica_.DueAt() && bookmark_.position > durable_) ARROW_RETURN_NOT_OK(Commit());
    ARROW_RETURN_NOT_OK(TellLag());
  }
  return Status::OK();
}

Status Capturer::TellLag() {
  if (last_state_ && bookmark_.position >= last_state_->log_end)
    bookmark_.level_at = std::max(bookmark_.level_at, last_state_->now);
  ARROW_ASSIGN_OR_RAISE(last_state_, slot_.State());
  task_.on_lag(last_state_->LagOf(bookmark_));
  return Status::OK();
}

std::vector<std::pair<Followed*, Anatomy>> Capturer::AlteredTables() {
  std::vector<std::pair<Followed*, Anatomy>> altered;
  for (Followed& followed : roster_.tables() | std::views::values) {
    if (followed.is_published && !followed.wants_load() && followed.may_be_altered)
      altered.emplace_back(&followed, followed.anatomy);
  }
  return altered;
}

// DDL is streamed only with the next change to its table, if there is one. But an anatomy that is the same
// before a position and after the stream has passed it is that of the position.
Status Capturer::CatchUp() {
  const auto altered = AlteredTables();
  ARROW_ASSIGN_OR_RAISE(const Lsn present, slot_.Present());
  ARROW_RETURN_NOT_OK(Stream(present));
  if (bookmark_.position < present) return Status::OK();
  if (!altered.empty()) ARROW_RETURN_NOT_OK(roster_.Look());
  for (const auto& [followed, anatomy] : altered) {
    if (followed->anatomy != anatomy || followed->table->awaits_reload) continue;
    const auto before = followed->table;
    followed->may_be_altered = false;
    ARROW_RETURN_NOT_OK(roster_.Reshape(*followed, RelationOf(anatomy), /*transaction=*/0));
    if (followed->table == before || followed->table->awaits_reload) continue;
    Changes none{.table = followed->table};
    ARROW_ASSIGN_OR_RAISE(none.batch.rows, arrow::RecordBatch::MakeEmpty(none.table->Schema()));
    ARROW_ASSIGN_OR_RAISE(none.batch.operations, arrow::MakeEmptyArray(arrow::uint8()));
    ARROW_RETURN_NOT_OK(replica_.Add(none));
  }
  return Status::OK();
}

bool Capturer::IsAnyWanting() {
  return std::ranges::any_of(roster_.tables() | std::views::values, &Followed::wants_load);
}

Status Capturer::LoadWanting() {
  if (!IsAnyWanting()) return Status::OK();
  // A new slot would wait for the replica's own transaction, if that is in the same server.
  if (replica_.DueAt()) ARROW_RETURN_NOT_OK(Commit());
  ARROW_ASSIGN_OR_RAISE(auto maker, LogStream::Open(*task_.job.source_database));
  ARROW_ASSIGN_OR_RAISE(const Moment moment, TakeMoment(*maker, ""));
  maker.reset();
  ARROW_RETURN_NOT_OK(Stream(moment.position));
  return bookmark_.position < moment.position ? Status::OK() : LoadAt(moment);
}

Status Capturer::LoadAt(const Moment& moment) {
  for (Followed& followed : roster_.tables() | std::views::values) {
    if (!followed.wants_load() || task_.stop.stop_requested()) continue;
    const Status status = Load(followed, moment);
    if (!status.ok() && task_.stop.stop_requested()) return Status::Cancelled("stopped");
    ARROW_RETURN_NOT_OK(InTable(followed.name, status));
    // Small tables share a commit.
    if (Clock::now() > committed_at_ + 1s) ARROW_RETURN_NOT_OK(Commit());
  }
  ARROW_RETURN_NOT_OK(Commit());
  return roster_.Look();
}

// A table that has been altered since the moment goes on wanting its load.
Status Capturer::Load(Followed& followed, const Moment& moment) {
  ARROW_ASSIGN_OR_RAISE(const auto scan,
                        TableScan::Open(task_, *moment.snapshot, session_, followed.name, slot_.name()));
  if (!scan) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto table, roster_.VersionToLoad(followed, scan->anatomy()));
  std::vector<std::unique_ptr<Sink>> sinks;
  if (followed.table) {
    const auto next_stamp = [&] { return bookmark_.StampAt(moment.position, moment.snapshot->clock().utc); };
    ARROW_ASSIGN_OR_RAISE(sinks.emplace_back(), OpenReloadSink(replica_, table, next_stamp));
  } else {
    const int segments = replica_.takes_segments() ? static_cast<int>(scan->segment_count()) : 0;
    for (int segment = std::min(segments, 1); segment <= segments; ++segment) {
      ARROW_ASSIGN_OR_RAISE(sinks.emplace_back(), replica_.OpenLoad(table, segment));
    }
  }
  ARROW_ASSIGN_OR_RAISE(followed.rows, scan->ReadInto(*table, std::move(sinks)));
  followed.table = table;
  followed.epoch = bookmark_.epoch;
  followed.loaded_at = followed.seen_at = moment.position;
  followed.untold_load = followed.rows;
  followed.is_unsaved = true;
  roster_.NoteAnatomy(followed, scan->anatomy());
  return Status::OK();
}

Status Capturer::Stream(Lsn until, Clock::time_point deadline) {
  Clock::time_point now = Clock::now();
  for (Clock::time_point tend_at = now + kMoment;
       bookmark_.position < until && now < deadline && !task_.stop.stop_requested(); now = Clock::now()) {
    if (now >= tend_at) {
      ARROW_RETURN_NOT_OK(CommitIfDue());
      if (until != kNoEnd) ARROW_RETURN_NOT_OK(stream_->Confirm(durable_, /*wants_keepalive=*/true));
      tend_at = Clock::now() + kMoment;
    }
    if (next_) {
      ARROW_RETURN_NOT_OK(StreamTransaction());
      continue;
    }
    ARROW_ASSIGN_OR_RAISE(const pgoutput::Message message, Receive());
    if (const auto* const begin = std::get_if<pgoutput::Begin>(&message)) {
      next_ = *begin;
      bookmark_.position = std::max(bookmark_.position, begin->commit);
    } else if (const auto* const keepalive = std::get_if<pgoutput::Keepalive>(&message)) {
      bookmark_.position = std::max(bookmark_.position, keepalive->sent);
      // A server that is shutting down waits until all is confirmed.
      if (keepalive->wants_reply) ARROW_RETURN_NOT_OK(Commit());
    } else if (!std::holds_alternative<std::monostate>(message)) {
      return Status::IOError("PostgreSQL sent a change outside a transaction");
    }
  }
  return relay_.Flush();
}

Status Capturer::StreamTransaction() {
  const pgoutput::Begin begin = *std::exchange(next_, std::nullopt);
  relay_.Take(begin);
  for (std::optional<Clock::time_point> give_up_at;;) {
    ARROW_ASSIGN_OR_RAISE(pgoutput::Message message, Receive());
    if (const auto* const change = std::get_if<pgoutput::RowChange>(&message)) {
      ARROW_RETURN_NOT_OK(relay_.Take(*change));
    } else if (const auto* const commit = std::get_if<pgoutput::Commit>(&message)) {
      bookmark_.position = commit->end;
      bookmark_.level_at = std::max(bookmark_.level_at, begin.committed_at);
      return Status::OK();
    } else if (auto* const relation = std::get_if<pgoutput::Relation>(&message)) {
      relay_.Take(std::move(*relation));
    } else if (const auto* const truncate = std::get_if<pgoutput::Truncate>(&message)) {
      ARROW_RETURN_NOT_OK(relay_.Take(*truncate));
    } else if (std::holds_alternative<pgoutput::Begin>(message)) {
      return Status::IOError("PostgreSQL began a transaction inside another");
    }
    if (!task_.stop.stop_requested()) continue;
    if (!give_up_at) give_up_at = Clock::now() + 2s;
    if (Clock::now() > *give_up_at) return Status::Cancelled("stopped");
  }
}

Result<pgoutput::Message> Capturer::Receive() {
  ARROW_ASSIGN_OR_RAISE(const auto bytes, stream_->Next(kMoment));
  return bytes ? decoder_.Decode(*bytes) : pgoutput::Message();
}

Status Capturer::CommitIfDue() {
  ARROW_RETURN_NOT_OK(relay_.Flush());
  const auto due_at = replica_.DueAt();
  return due_at && *due_at <= Clock::now() ? Commit() : Status::OK();
}

Status Capturer::Commit() {
  ARROW_RETURN_NOT_OK(relay_.Flush());
  Progress changed{.feed = bookmark_.Text()};
  for (auto& [name, followed] : roster_.tables()) {
    if (followed.table && std::exchange(followed.is_unsaved, false)) changed.tables[name] = followed.Text();
  }
  may_have_committed_ = true;
  ARROW_RETURN_NOT_OK(replica_.Commit(changed));
  committed_at_ = Clock::now();
  durable_ = bookmark_.position;
  for (auto& [name, followed] : roster_.tables()) {
    const auto tell = [&](std::string_view content, int64_t rows) {
      task_.tell({.file = name,
                  .target = task_.job.target.value_or(""),
                  .counts = {.rows_read = rows, .rows_written = rows},
                  .facts = {{"content", std::string(content)}}});
    };
    if (followed.untold_changes > 0) tell("changes", std::exchange(followed.untold_changes, 0));
    if (followed.untold_load) tell("load", *std::exchange(followed.untold_load, std::nullopt));
  }
  return stream_->Confirm(durable_);
}

}  // namespace flatbed::replication
