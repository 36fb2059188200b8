// The console's SQLite file, spoken to in JSON.
//
// A statement's :names are taken from the members of an object. One that is absent is null, but for :now. A
// row is an object. A column is JSON or a boolean if it is declared so, or if its name ends in :json or
// :bool.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "agent/json.h"
#include "databases/sqlite/sqlite_session.h"

namespace flatbed::console {

// As times are stored and shown: ISO 8601 in UTC, with milliseconds.
std::string TimeText(std::chrono::system_clock::time_point time);
std::string TimeFromNow(std::chrono::milliseconds later);

// One thread uses it at a time.
class Db {
 public:
  Db(std::unique_ptr<sqlite::SqliteSession> session, std::mutex& writer)
      : session_(std::move(session)), writer_(writer) {}

  // A name that is taken, and a row that is still referred to, are conflicts.
  Result<JsonValue> Rows(const std::string& sql, const JsonValue& values = {});
  // Null if there is none.
  Result<JsonValue> Row(const std::string& sql, const JsonValue& values = {});
  // NotFound if there is none.
  Result<JsonValue> One(const std::string& sql, const JsonValue& values = {});
  Result<bool> Any(const std::string& sql, const JsonValue& values = {});
  Status Run(const std::string& sql, const JsonValue& values = {}) { return Rows(sql, values).status(); }
  // Several statements without values.
  Status RunScript(const std::string& sql);

  // All of `work` is durable when it returns, or none of it has happened.
  Status Transact(const std::function<Status()>& work);

 private:
  std::unique_ptr<sqlite::SqliteSession> session_;
  std::map<std::string, sqlite::Statement> prepared_;
  std::mutex& writer_;
};

// Thread-safe.
class Catalogue {
 public:
  // Creates it, or migrates it to this release's version.
  static Result<std::unique_ptr<Catalogue>> Open(const std::string& path);

  // It returns to the catalogue when the last copy goes.
  Result<std::shared_ptr<Db>> Borrow();

 private:
  explicit Catalogue(std::string path) : path_(std::move(path)) {}

  std::string path_;
  std::mutex writer_;  // SQLite's own wait is a sleep
  std::mutex mutex_;
  std::vector<std::unique_ptr<Db>> idle_;
};

}  // namespace flatbed::console
