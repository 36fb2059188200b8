#include "databases/postgresql/snapshot.h"

#include "base/formatted.h"
#include "base/text.h"
#include "values/numbers.h"

namespace flatbed::postgresql {
namespace {

// Scans must start at a table's first page, for rows to come in the same order each time. A wait for a lock
// must end, since it can be behind someone who waits for another of our connections.
constexpr const char* kBegin = R"(
  BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
  SET LOCAL synchronize_seqscans = off;
  SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL lock_timeout = '60s';)";

}  // namespace

Result<std::unique_ptr<Snapshot>> Snapshot::Take(const Connection& connection, const std::string& exported,
                                                 std::string settings) {
  std::unique_ptr<Snapshot> snapshot(new Snapshot(connection, std::move(settings)));
  ARROW_ASSIGN_OR_RAISE(snapshot->exporter_, snapshot->Begin(exported));
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, snapshot->exporter_->Run(R"(
    SELECT pg_export_snapshot(), (extract(epoch FROM now()) * 1000000)::int8,
           (extract(epoch FROM localtimestamp) * 1000000)::int8)"));
  snapshot->id_ = rows[0][0].value_or("");
  snapshot->clock_ = {.utc = ParseInteger(rows[0][1].value_or("")).value_or(0),
                      .local = ParseInteger(rows[0][2].value_or("")).value_or(0)};
  return snapshot;
}

Result<std::unique_ptr<PostgresqlSession>> Snapshot::Begin(const std::string& exported) const {
  ARROW_ASSIGN_OR_RAISE(auto session, PostgresqlSession::Open(connection_));
  const std::string join = exported.empty() ? "" : Formatted("SET TRANSACTION SNAPSHOT '{}';", exported);
  ARROW_RETURN_NOT_OK(session->RunScript(kBegin + join + settings_ + (exporter_ ? "SAVEPOINT lease" : "")));
  return session;
}

Result<Snapshot::Lease> Snapshot::Lend() {
  std::unique_ptr<PostgresqlSession> session;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    session = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!session) {
    ARROW_ASSIGN_OR_RAISE(session, Begin(id_));
  }
  return Lease(session.release(),
               [this](PostgresqlSession* lent) { TakeBack(std::unique_ptr<PostgresqlSession>(lent)); });
}

void Snapshot::TakeBack(std::unique_ptr<PostgresqlSession> session) {
  const bool is_busy = PQtransactionStatus(session->handle()) == PQTRANS_ACTIVE;
  if (is_busy || !session->RunScript("ROLLBACK TO lease").ok()) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(session));
}

Status HoldTables(PostgresqlSession& session, const std::string& query) {
  ARROW_RETURN_NOT_OK(session.Run(query + " LIMIT 0"));
  // pg_class is as the snapshot has it, whereas the functions see the present.
  ARROW_ASSIGN_OR_RAISE(const SqlRows changed, session.Run(R"(
    SELECT relation::regclass FROM pg_locks
    WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384
      AND (pg_identify_object('pg_class'::regclass, relation, 0)).type IN ('table', 'materialized view')
      AND NOT EXISTS (SELECT FROM pg_class
                      WHERE oid = relation AND relfilenode IN (0, pg_relation_filenode(relation))))"));
  if (changed.empty()) return Status::OK();
  return Status::IOError("the table ", Printable(changed[0][0].value_or("")),
                         " was truncated, rewritten or replaced after this run began; run it again");
}

}  // namespace flatbed::postgresql
