#include "databases/postgresql/postgresql_session.h"

#include "base/text.h"
#include "databases/postgresql/destinations.h"

namespace flatbed::postgresql {

Result<std::unique_ptr<PostgresqlSession>> PostgresqlSession::Open(const Connection& connection,
                                                                   Purpose purpose) {
  // libpq's own complaints about a URL quote it, password and all.
  PQconninfoOption* const parsed = PQconninfoParse(connection.url.c_str(), nullptr);
  bool has_stray_password = false;
  for (const PQconninfoOption* option = parsed; parsed != nullptr && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    has_stray_password |=
        ((key == "host" || key == "dbname") && value.contains('@') && connection.url.contains('@')) ||
        (key == "port" && value.find_first_not_of("0123456789,") != value.npos);
  }
  PQconninfoFree(parsed);
  if (parsed == nullptr || has_stray_password) {
    return Mistake("{} is no URL that PostgreSQL reads; in a password, write @ / ? % as %40 %2F %3F %25",
                   Printable(connection.Address()));
  }
  ARROW_RETURN_NOT_OK(CheckMayConnect(connection));

  // What comes later beats what comes earlier, and an empty value counts as left out.
  const std::array keys = {"connect_timeout",
                           "keepalives_idle",
                           "fallback_application_name",
                           "sslmode",
                           "sslrootcert",
                           "dbname",
                           "user",
                           "password",
                           "client_encoding",
                           "replication",
                           static_cast<const char*>(nullptr)};
  const std::array values = {"30",
                             "60",
                             "flatbed",
                             connection.ca_file.empty() ? "" : "verify-full",
                             connection.ca_file.c_str(),
                             connection.url.c_str(),
                             connection.user.c_str(),
                             connection.password.c_str(),
                             "UTF8",
                             purpose == Purpose::kLog ? "database" : "false",
                             static_cast<const char*>(nullptr)};
  std::unique_ptr<PostgresqlSession> session(new PostgresqlSession(
      PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1), connection.Address()));
  if (PQstatus(session->handle_) != CONNECTION_OK) return session->Failure();
  PQsetNoticeProcessor(session->handle_, [](void*, const char*) {}, nullptr);
  ARROW_RETURN_NOT_OK(session->RunScript(
      "SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = 3"));
  return session;
}

Result<SqlRows> PostgresqlSession::Run(const std::string& sql, const std::vector<SqlValue>& values) {
  std::vector<const char*> texts;
  texts.reserve(values.size());
  for (const SqlValue& value : values) texts.push_back(value ? value->c_str() : nullptr);
  return RowsOf(Reply(PQexecParams(handle_, sql.c_str(), static_cast<int>(texts.size()), nullptr,
                                   texts.data(), nullptr, nullptr, /*resultFormat=*/0)));
}

Result<SqlRows> PostgresqlSession::RunScript(const std::string& statements) {
  return RowsOf(Reply(PQexec(handle_, statements.c_str())));
}

Result<SqlRows> PostgresqlSession::RowsOf(const Reply& reply) const {
  const ExecStatusType status = PQresultStatus(reply.get());
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) return Failure(reply.get());
  SqlRows rows(PQntuples(reply.get()), std::vector<SqlValue>(PQnfields(reply.get())));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < std::ssize(rows[row]); ++column) {
      if (PQgetisnull(reply.get(), row, column) == 0)
        rows[row][column] = PQgetvalue(reply.get(), row, column);
    }
  }
  return rows;
}

Status PostgresqlSession::Failure(const PGresult* reply) const {
  const char* const primary = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view message = primary != nullptr ? primary : PQerrorMessage(handle_);
  return Status::IOError(Printable(address_), ": ", message.substr(0, message.find('\n')));
}

}  // namespace flatbed::postgresql
