#include "console/catalogue/catalogue.h"

#include <fcntl.h>

#include "base/formatted.h"
#include "base/text.h"
#include "console/catalogue/migrations.h"
#include "console/failure.h"
#include "stores/local/descriptor.h"

namespace flatbed::console {
namespace {

void BindValue(sqlite3_stmt* statement, int place, const JsonValue& value) {
  if (value.is_null()) {
    sqlite3_bind_null(statement, place);
  } else if (value.is_number_float()) {
    sqlite3_bind_double(statement, place, value.get<double>());
  } else if (value.is_number() || value.is_boolean()) {
    sqlite3_bind_int64(statement, place,
                       value.is_boolean() ? int64_t{value.get<bool>()} : value.get<int64_t>());
  } else {
    const std::string text = value.is_string() ? value.get<std::string>() : JsonLine(value);
    sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
}

void ReadColumn(sqlite3_stmt* statement, int column, JsonValue& row) {
  const std::string_view label = sqlite3_column_name(statement, column);
  const char* const declared = sqlite3_column_decltype(statement, column);
  const std::string_view type = declared != nullptr ? declared : "";
  JsonValue& value = row[label.substr(0, label.find(':'))];
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
      value = static_cast<int64_t>(sqlite3_column_int64(statement, column));
      if (type == "BOOLEAN" || label.ends_with(":bool")) value = value != 0;
      break;
    case SQLITE_FLOAT:
      value = sqlite3_column_double(statement, column);
      break;
    case SQLITE_TEXT: {
      const auto* const start = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      const std::string_view text(start, sqlite3_column_bytes(statement, column));
      value = type == "JSON TEXT" || label.ends_with(":json") ? JsonValue::parse(text) : JsonValue(text);
      break;
    }
    default:
      break;
  }
}

}  // namespace

std::string TimeText(std::chrono::system_clock::time_point time) {
  return Formatted("{:%FT%TZ}", std::chrono::floor<std::chrono::milliseconds>(time));
}

std::string TimeFromNow(std::chrono::milliseconds later) {
  return TimeText(std::chrono::system_clock::now() + later);
}

Result<JsonValue> Db::Rows(const std::string& sql, const JsonValue& values) {
  sqlite::Statement& prepared = prepared_[sql];
  if (!prepared) prepared = TRY(session_->Prepare(sql));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> in_use(prepared.get(), sqlite3_reset);
  sqlite3_stmt* const statement = in_use.get();
  for (int place = 1; place <= sqlite3_bind_parameter_count(statement); ++place) {
    const std::string_view name = sqlite3_bind_parameter_name(statement, place) + 1;
    if (name == "now") {
      BindValue(statement, place, TimeFromNow({}));
    } else {
      BindValue(statement, place, MemberOf(values, name));
    }
  }
  JsonValue rows = JsonValue::array();
  int step = SQLITE_OK;
  while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
    JsonValue& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column)
      ReadColumn(statement, column, row);
  }
  if (step == SQLITE_DONE) return rows;
  switch (sqlite3_extended_errcode(session_->handle())) {
    case SQLITE_CONSTRAINT_UNIQUE:
      return Failure(Http::kConflict, "That name is taken.");
    case SQLITE_CONSTRAINT_FOREIGNKEY:
      return Failure(Http::kConflict, "It is still in use.");
    default:
      return session_->Failure();
  }
}

Result<JsonValue> Db::Row(const std::string& sql, const JsonValue& values) {
  JsonValue rows = TRY(Rows(sql, values));
  return rows.empty() ? JsonValue() : std::move(rows[0]);
}

Result<JsonValue> Db::One(const std::string& sql, const JsonValue& values) {
  JsonValue row = TRY(Row(sql, values));
  if (row.is_null()) return NotFound();
  return row;
}

Result<bool> Db::Any(const std::string& sql, const JsonValue& values) {
  return !TRY(Rows(sql + " LIMIT 1", values)).empty();
}

Status Db::RunScript(const std::string& sql) {
  const bool is_done = sqlite3_exec(session_->handle(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  return is_done ? Status::OK() : session_->Failure();
}

Status Db::Transact(const std::function<Status()>& work) {
  const std::scoped_lock lock(writer_);
  ARROW_RETURN_NOT_OK(Run("BEGIN IMMEDIATE"));
  const auto roll_back = [](Db* db) {
    if (sqlite3_get_autocommit(db->session_->handle()) == 0) std::ignore = db->RunScript("ROLLBACK");
  };
  const std::unique_ptr<Db, decltype(roll_back)> unless_committed(this);
  ARROW_RETURN_NOT_OK(work());
  return Run("COMMIT");
}

Result<std::unique_ptr<Catalogue>> Catalogue::Open(const std::string& path) {
  // To count its memory, SQLite has all threads share one lock.
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // SQLite gives its log the permissions of the file.
  if (!Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), path).is_open())
    return SystemFailure("open", Printable(path));
  std::unique_ptr<Catalogue> catalogue(new Catalogue(path));
  ARROW_RETURN_NOT_OK(At(Printable(path), Migrate(*TRY(catalogue->Borrow()))));
  return catalogue;
}

Result<std::shared_ptr<Db>> Catalogue::Borrow() {
  std::unique_ptr<Db> db;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    db = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!db) {
    using sqlite::SqliteSession;
    db = std::make_unique<Db>(TRY(SqliteSession::Open(path_, SqliteSession::Intent::kWrite)), writer_);
    ARROW_RETURN_NOT_OK(db->RunScript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
  }
  return std::shared_ptr<Db>(db.release(), [this](Db* returned) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace_back(returned);
  });
}

}  // namespace flatbed::console
