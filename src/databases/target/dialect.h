// What loading a table needs to know of one kind of database. A Dialect is bound to one table, and has the
// connection to it. The rest of this folder speaks standard SQL through it. One thread uses it at a time.
//
// Where the database refuses a row, the failure is a refusal with ErrorCode::kDatabase and without values.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/formatted.h"
#include "databases/session.h"
#include "databases/target/row_writer.h"
#include "databases/target/table_shape.h"

namespace flatbed {

inline constexpr std::string_view kReceiptsTable = "flatbed_receipts";
inline constexpr std::string_view kReplicasTable = "flatbed_replicas";
inline bool IsFlatbedsOwn(std::string_view table) {
  return table == kReceiptsTable || table == kReplicasTable;
}
// In the comment of a table whose columns Flatbed may change.
inline constexpr std::string_view kOwnTableComment = "Created by Flatbed";

// Sends rows to one table. No other statement runs between a Send and the next Flush.
class Loader {
 public:
  virtual ~Loader() = default;
  // Whole rows, as the dialect's RowWriter has joined them.
  virtual Status Send(std::string_view rows) = 0;
  // How many the table has taken since the last call.
  virtual Result<int64_t> Flush() = 0;
};

class Dialect {
 public:
  virtual ~Dialect() = default;

  // As the database knows it.
  virtual const TableName& table() const = 0;
  // For another table, with the same connection and so the same transaction.
  virtual Result<std::unique_ptr<Dialect>> Beside(const TableName& table) = 0;
  virtual Result<SqlRows> Query(const std::string& sql, const std::vector<SqlValue>& values = {}) = 0;
  // Runs a statement that rows can make fail, and counts those that it has changed.
  virtual Result<int64_t> Change(const std::string& sql) = 0;

  // For as long as the dialect lives. False if another has the lock.
  virtual Result<bool> TryLock() = 0;
  virtual Status Begin() = 0;
  virtual Status Commit() = 0;
  virtual void Rollback() = 0;
  // Until the transaction ends, and no readers.
  virtual Status KeepWritersOut() = 0;
  // Fails if a deferred constraint does. In the transaction, it holds for all later statements too.
  virtual Status StopDeferring() = 0;

  // Nothing if the table is not there.
  virtual Result<std::optional<TableShape>> Describe() = 0;
  virtual Result<bool> HasReceiptsTable() = 0;
  // The tables that would lose or change rows along with this one's.
  virtual Result<SqlRows> TablesInCascade() = 0;
  // A text that changes when the table is made again, by a restore or otherwise. Empty if it is not there.
  virtual Result<std::string> Identify() = 0;
  // Whether the table that had the identity is known to have been dropped, and the database not restored.
  virtual Result<bool> WasDropped(const std::string& identity) = 0;
  // The name under which the table took its last receipt, if it has been renamed since; otherwise empty.
  virtual Result<std::string> FormerName() = 0;
  // Before a receipt is written: leaves on the table what Identify, WasDropped and FormerName need.
  virtual Status MakeIdentifiable() { return Status::OK(); }

  // For a new column, spelled as Describe would.
  virtual Result<std::string> SqlTypeOf(const Field& field) = 0;
  // What the values of `field` have to become for `column`.
  virtual Type CarrierOf(const Field& field, const TableColumn& column) const = 0;
  // With its schema. If `may_wait`, it can leave the key out, and returns the statement that adds it.
  virtual Result<std::string> Create(std::span<const TableColumn> columns, std::span<const std::string> key,
                                     bool may_wait) = 0;
  // False if the database cannot do it.
  virtual Result<bool> Widen(const TableColumn& column, const Type& wider) = 0;
  // Gives an empty table these columns, and keeps its grants, indexes and triggers.
  virtual Status Reshape(const TableShape& old, std::span<const TableColumn> columns) = 0;
  // Gives the column of that name that type. Values are converted as in an assignment.
  virtual Status Retype(const TableColumn& column, bool is_empty) = 0;

  // Whether any value can be sent as text, which the database reads as its column's type.
  virtual bool parses_text() const = 0;
  // For the transaction: such text has its instants in UTC, and depends on no locale.
  virtual Status ReadTextAsReplicated() { return Status::OK(); }

  // Thread-safe. The bindings outlive the writer.
  virtual Result<std::unique_ptr<RowWriter>> MakeWriter(std::span<const Binding> bindings) const = 0;
  // `is_new`: the table was created in this transaction, and no savepoint will be set.
  virtual Result<std::unique_ptr<Loader>> MakeLoader(const TableName& into, std::span<const Binding> bindings,
                                                     bool is_new) = 0;

  // The parts of a merge that databases spell differently.
  struct MergeWords {
    std::string temporary_schema;
    std::string insert = "INSERT";
    std::string update = "UPDATE";
    std::string after_columns;  // of an INSERT
    std::string empty_table = "DELETE FROM";
    bool analyses_columns = false;          // ANALYZE takes a list of them
    std::string now = "CURRENT_TIMESTAMP";  // as Ordered gives a time
    std::string row_id;
  };
  virtual MergeWords merge_words() const = 0;
  // Whether two lists of values differ in any way at all.
  virtual std::string Differ(std::span<const std::string> left, std::span<const std::string> right) const = 0;
  // The opposite, in a form by which two tables can be joined quickly.
  virtual std::string Same(std::span<const std::string> left, std::span<const std::string> right) const = 0;
  // A value of the binding's column, such that < follows its field's order.
  virtual std::string Ordered(const std::string& value, const Binding& binding) const = 0;

  // A mark finds the rows that one load has added. It is empty if nothing can.
  virtual Status StartMark() { return Status::OK(); }
  virtual Result<std::string> EndMark(bool has_savepoints) = 0;
  // How many went. It deletes none if the mark has lost its meaning.
  virtual Result<int64_t> DeleteMarked(const std::string& mark) = 0;
};

// Runs `work` under a savepoint. If it fails and can be undone, its failure is the value; any other failure
// has ended the transaction.
template <typename Work>
Result<std::optional<Status>> Attempt(Dialect& dialect, Work work) {
  ARROW_RETURN_NOT_OK(dialect.Query("SAVEPOINT attempt"));
  const Status outcome = work();
  if (!outcome.ok() && !dialect.Query("ROLLBACK TO SAVEPOINT attempt").ok()) return outcome;
  ARROW_RETURN_NOT_OK(dialect.Query("RELEASE SAVEPOINT attempt"));
  return outcome.ok() ? std::nullopt : std::optional(outcome);
}

// A CREATE ... IF NOT EXISTS, which fails once if another transaction does the same.
inline Status CreateShared(Dialect& dialect, const std::string& sql) {
  const auto create = [&] { return dialect.Query(sql).status(); };
  ARROW_ASSIGN_OR_RAISE(const auto failure, Attempt(dialect, create));
  return failure ? create() : Status::OK();
}

inline Result<bool> HasRows(Dialect& dialect) {
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows,
                        dialect.Query(Formatted("SELECT 1 FROM {} LIMIT 1", dialect.table().Sql())));
  return !rows.empty();
}

// 0 if the table is not there.
inline Result<int64_t> CountRows(Dialect& dialect) {
  ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect.Identify());
  if (identity.empty()) return 0;
  ARROW_ASSIGN_OR_RAISE(const SqlRows rows, dialect.Query("SELECT count(*) FROM " + dialect.table().Sql()));
  return IntegerOf(rows[0][0]);
}

// Rolls back unless it has committed.
class Transaction {
 public:
  explicit Transaction(Dialect& dialect) : dialect_(dialect) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (is_open_) dialect_.Rollback();
  }

  Status Begin() {
    is_open_ = true;
    return dialect_.Begin();
  }
  Status Commit() {
    ARROW_RETURN_NOT_OK(dialect_.Commit());
    is_open_ = false;
    return Status::OK();
  }
  bool is_open() const { return is_open_; }

 private:
  Dialect& dialect_;
  bool is_open_ = false;
};

}  // namespace flatbed
