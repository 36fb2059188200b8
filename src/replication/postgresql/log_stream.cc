#include "replication/postgresql/log_stream.h"

#include <poll.h>

#include <thread>

#include "base/formatted.h"
#include "replication/postgresql/text_rows.h"

namespace flatbed::replication {
namespace {

using namespace std::chrono_literals;
using postgresql::PostgresqlSession;
using postgresql::Reply;

// Nothing is read while a table loads or a commit lasts, so TCP has to find a dead client. A timeout of 0
// would make the server look for replies after every message.
constexpr std::string_view kPatientSettings = R"(
  SET wal_sender_timeout = '20d'; SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;
  SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;)";

}  // namespace

Result<std::unique_ptr<LogStream>> LogStream::Open(const Connection& connection) {
  ARROW_ASSIGN_OR_RAISE(auto session, PostgresqlSession::Open(connection, PostgresqlSession::Purpose::kLog));
  ARROW_RETURN_NOT_OK(session->RunScript(Formatted("{}{}", kPatientSettings, kTextSettings)));
  return std::unique_ptr<LogStream>(new LogStream(connection, std::move(session)));
}

Result<Moment> LogStream::CreateSlot(const std::string& name) {
  const std::string slot = name.empty()
                               ? Formatted("flatbed_snapshot_{} TEMPORARY", PQbackendPID(session_->handle()))
                               : QuotedName(name);
  ARROW_ASSIGN_OR_RAISE(
      const SqlRows rows,
      session_->RunScript(Formatted("CREATE_REPLICATION_SLOT {} LOGICAL pgoutput EXPORT_SNAPSHOT", slot)));
  Moment moment{.position = pgoutput::LsnOf(rows[0][1].value_or(""))};
  // The stream has all rows, so a policy must not hide some from the load.
  const std::string settings =
      Formatted("{}SET row_security = off; SET statement_timeout = 0;", kTextSettings);
  ARROW_ASSIGN_OR_RAISE(moment.snapshot,
                        postgresql::Snapshot::Take(connection_, rows[0][2].value_or(""), settings));
  return moment;
}

Status LogStream::Start(const std::string& slot, pgoutput::Lsn position) {
  const std::string command =
      Formatted("START_REPLICATION SLOT {0} LOGICAL {1} (proto_version '1', publication_names '{0}')",
                QuotedName(slot), pgoutput::TextOf(position));
  const Reply reply(PQexec(session_->handle(), command.c_str()));
  return PQresultStatus(reply.get()) == PGRES_COPY_BOTH ? Status::OK() : session_->Failure(reply.get());
}

Result<std::optional<std::string_view>> LogStream::Next(std::chrono::milliseconds patience) {
  for (;;) {
    char* bytes = nullptr;
    const int size = PQgetCopyData(session_->handle(), &bytes, /*async=*/1);
    if (size > 0) {
      message_.size() > kMiB ? void(message_ = {}) : message_.Clear();
      message_.Append(bytes, size);
      PQfreemem(bytes);
      return message_.bytes();
    }
    if (size < 0) {
      const Reply reply(size == -1 ? PQgetResult(session_->handle()) : nullptr);
      if (reply && PQresultStatus(reply.get()) != PGRES_FATAL_ERROR)
        return Status::IOError("PostgreSQL has ended the stream, as it does when it shuts down");
      return session_->Failure(reply.get());
    }
    ARROW_ASSIGN_OR_RAISE(const bool has_more, Receive(patience));
    if (!has_more) return std::nullopt;
  }
}

Result<bool> LogStream::Receive(std::chrono::milliseconds patience) {
  pollfd socket{.fd = PQsocket(session_->handle()), .events = POLLIN};
  if (poll(&socket, 1, 0) <= 0) {
    // The server sends each message on its own, and waking a reader for each would cost it more than
    // decoding.
    std::this_thread::sleep_for(100us);
    if (poll(&socket, 1, static_cast<int>(patience.count())) <= 0) return false;
  }
  if (PQconsumeInput(session_->handle()) == 0) return session_->Failure();
  return true;
}

Status LogStream::Confirm(pgoutput::Lsn durable, bool wants_keepalive) {
  const std::string update = pgoutput::StatusUpdate(durable, wants_keepalive);
  const bool is_sent =
      PQputCopyData(session_->handle(), update.data(), static_cast<int>(update.size())) == 1 &&
      PQflush(session_->handle()) == 0;
  return is_sent ? Status::OK() : session_->Failure();
}

void LogStream::End() {
  if (PQputCopyEnd(session_->handle(), nullptr) != 1) return;
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  const auto wait = [&] { return std::chrono::steady_clock::now() < deadline && Receive(50ms).ok(); };
  // What is still on its way comes again in the next run.
  for (int size = 1; size > 0 || (size == 0 && wait());) {
    char* bytes = nullptr;
    size = PQgetCopyData(session_->handle(), &bytes, /*async=*/1);
    PQfreemem(bytes);
  }
  while (PQisBusy(session_->handle()) != 0 && wait()) {
  }
}

}  // namespace flatbed::replication
