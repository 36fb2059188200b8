#include "databases/sqlite/sqlite_session.h"

#include "base/formatted.h"
#include "base/text.h"
#include "definition/confinement.h"

namespace flatbed::sqlite {

Result<std::unique_ptr<SqliteSession>> SqliteSession::Open(const std::string& path, Intent intent) {
  constexpr int kPatienceMilliseconds = 30'000;
  if (intent != Intent::kTemporary) ARROW_RETURN_NOT_OK(CheckMayTouch(path));
  std::unique_ptr<SqliteSession> session(new SqliteSession(path));
  // Even a reader may have to roll back the journal of a writer that died.
  const int flags =
      SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READWRITE | (intent == Intent::kCreate ? SQLITE_OPEN_CREATE : 0);
  // A path is never :memory: or a file: URI.
  const std::string file = path.starts_with('/') ? path : "./" + path;
  if (sqlite3_open_v2(intent == Intent::kTemporary ? "" : file.c_str(), &session->handle_, flags, nullptr) !=
      SQLITE_OK)
    return session->Failure();
  sqlite3_busy_timeout(session->handle_, kPatienceMilliseconds);
  // ATTACH and VACUUM INTO name files of their own.
  if (ConfinementOfProcess() != nullptr) sqlite3_limit(session->handle_, SQLITE_LIMIT_ATTACHED, 0);
  // Otherwise a quoted name that no column has is read as a string.
  sqlite3_db_config(session->handle_, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  if (intent == Intent::kRead) ARROW_RETURN_NOT_OK(session->Run("PRAGMA query_only = ON"));
  return session;
}

Result<Statement> SqliteSession::Prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) return Failure();
  return Statement(statement);
}

Result<SqlRows> SqliteSession::Run(const std::string& sql, const std::vector<SqlValue>& values) {
  ARROW_ASSIGN_OR_RAISE(const Statement prepared, Prepare(sql));
  sqlite3_stmt* const statement = prepared.get();
  for (size_t index = 0; index < values.size(); ++index) {
    const SqlValue& value = values[index];
    const int place = sqlite3_bind_parameter_index(statement, Formatted("${}", index + 1).c_str());
    if (value && sqlite3_bind_text64(statement, place, value->data(), value->size(), SQLITE_STATIC,
                                     SQLITE_UTF8) != SQLITE_OK)
      return Failure();
  }
  SqlRows rows;
  for (int step = sqlite3_step(statement); step != SQLITE_DONE; step = sqlite3_step(statement)) {
    if (step != SQLITE_ROW) return Failure();
    std::vector<SqlValue>& row = rows.emplace_back(sqlite3_column_count(statement));
    for (int column = 0; column < std::ssize(row); ++column) {
      if (const auto* const text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column)))
        row[column].emplace(text, sqlite3_column_bytes(statement, column));
    }
  }
  return rows;
}

Status SqliteSession::Failure() const {
  return Status::IOError(Printable(path_), ": ", sqlite3_errmsg(handle_));
}

}  // namespace flatbed::sqlite
