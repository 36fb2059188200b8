#include "replication/database/database_replica.h"

#include <future>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "databases/table_target.h"
#include "engine/many_tables.h"
#include "replication/database/register.h"
#include "replication/database/table_copy.h"
#include "replication/in_table.h"
#include "stores/content_hash.h"

namespace flatbed::replication {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

// Of changes that are folded while as many are written.
constexpr size_t kHeldBytes = 48 * kMiB;

class DatabaseReplica final : public Replica {
 public:
  DatabaseReplica(const Task& task, std::unique_ptr<Dialect> dialect)
      : task_(task), dialect_(std::move(dialect)) {}

  Status Claim(std::span<const TableName> tables) override {
    ARROW_RETURN_NOT_OK(AwaitWriting());
    const bool was_open = transaction_ && transaction_->is_open();
    ARROW_RETURN_NOT_OK(Lock(task_.owner.feed, task_.owner.source));
    ARROW_RETURN_NOT_OK(Begin());
    ARROW_RETURN_NOT_OK(register_.Create());
    for (const TableName& table : tables) {
      ARROW_ASSIGN_OR_RAISE(const auto dialect, DialectOf(table));
      const std::string copy = dialect->table().Text();
      const auto [other, is_new] = claimed_.emplace(Folded(copy), table.Text());
      if (is_new || other->second == table.Text()) continue;
      return Mistake("{} and {} would both go to {}; replicate them apart, with a table_prefix",
                     Quoted(other->second), Quoted(table.Text()), Printable(copy));
    }
    ARROW_RETURN_NOT_OK(TakeFromOtherFeeds());
    ARROW_RETURN_NOT_OK(ReadOwnRows());
    is_claimed_ = true;
    return was_open ? Status::OK() : transaction_->Commit();
  }

  Result<Progress> ReadProgress() override {
    if (!is_claimed_) ARROW_RETURN_NOT_OK(ReadOwnRows());
    Progress progress;
    for (const auto& [table, row] : rows_)
      (table.empty() ? progress.feed : progress.tables[table]) = row.progress;
    return progress;
  }

  bool keeps_rows() const override { return true; }
  bool takes_segments() const override { return false; }

  Result<std::unique_ptr<Sink>> OpenLoad(std::shared_ptr<const Table> table, int /*segment*/) override {
    ARROW_RETURN_NOT_OK(AwaitWriting());
    ARROW_ASSIGN_OR_RAISE(TableCopy* const copy, Touch(table->name));
    return copy->OpenLoad(std::move(table), task_.overwrite);
  }

  Status Add(const Changes& changes) override {
    if (changes.table->awaits_reload) return Status::OK();
    const auto known = copies_.find(changes.table->name.Text());
    if (known == copies_.end() || !known->second.OnlyFolds(changes)) ARROW_RETURN_NOT_OK(AwaitWriting());
    const std::string name = Printable(changes.table->name.Text());
    ARROW_ASSIGN_OR_RAISE(TableCopy* const copy, Touch(changes.table->name));
    if (!copy->table()) return Status::IOError("there are changes to ", name, ", which has not been loaded");
    if (task_.job.target_definition.schema_changes == SchemaChanges::kRefuse &&
        changes.table->columns != copy->table()->columns) {
      return InTable(changes.table->name,
                     Refuse({ErrorCode::kSchemaMismatch,
                             "its columns have changed, and the target has schema_changes: refuse"}));
    }
    held_bytes_ -= copy->held_bytes();
    ARROW_RETURN_NOT_OK(InTable(changes.table->name, copy->Add(changes)));
    held_bytes_ += copy->held_bytes();
    return held_bytes_ < kHeldBytes ? Status::OK() : StartWriting();
  }

  std::optional<Clock::time_point> DueAt() const override { return due_at_; }

  Status Commit(const Progress& changed) override {
    ARROW_RETURN_NOT_OK(Begin());
    ARROW_RETURN_NOT_OK(StartWriting());
    ARROW_RETURN_NOT_OK(AwaitWriting());
    std::vector<Registered> written;
    if (!changed.feed.empty())
      written.push_back({.feed = task_.owner.feed, .source = task_.owner.source, .progress = changed.feed});
    for (const std::string& table : changed.tables | std::views::keys) touched_.insert(table);
    for (const std::string& table : touched_) {
      Registered row =
          rows_.contains(table) ? rows_.at(table) : Registered{task_.owner.feed, task_.owner.source, table};
      if (changed.tables.contains(table)) row.progress = changed.tables.at(table);
      if (copies_.contains(table)) ARROW_RETURN_NOT_OK(Describe(copies_.at(table), row));
      if (!row.copy.empty()) written.push_back(std::move(row));
    }
    for (const Registered& row : written) ARROW_RETURN_NOT_OK(register_.Put(row));
    ARROW_RETURN_NOT_OK(dialect_->StopDeferring());
    ARROW_RETURN_NOT_OK(transaction_->Commit());
    for (const Registered& row : written) rows_[row.source_table] = row;
    touched_.clear();
    due_at_.reset();
    return Status::OK();
  }

  Status Discard() override {
    std::ignore = AwaitWriting();
    transaction_.reset();
    copies_.clear();
    touched_.clear();
    held_bytes_ = 0;
    due_at_.reset();
    return Status::OK();
  }

 private:
  Result<std::unique_ptr<Dialect>> DialectOf(const TableName& table) {
    return dialect_->Beside(NameInTarget(table, task_.job));
  }

  // SQLite ignores the letter case of names.
  std::string Folded(const std::string& name) const {
    return task_.job.target_database->type == "sqlite" ? AsciiLower(name) : name;
  }

  Status Begin() {
    if (transaction_ && transaction_->is_open()) return Status::OK();
    ARROW_RETURN_NOT_OK(transaction_.emplace(*dialect_).Begin());
    return dialect_->ReadTextAsReplicated();
  }

  Status Lock(const std::string& feed, const std::string& source) {
    const std::string name = "flatbed_replica_" + ContentHash::Of(feed + '\n' + source);
    if (locks_.contains(name)) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(auto lock, dialect_->Beside({dialect_->table().schema, name}));
    ARROW_ASSIGN_OR_RAISE(const bool is_locked, AwaitLock(*lock));
    if (!is_locked)
      return Status::IOError("another run of the feed ", Quoted(feed), " is writing to the target");
    locks_[name] = std::move(lock);
    return Status::OK();
  }

  // Whether its table has been dropped, and not restored.
  Result<bool> IsVoid(const Registered& row) {
    ARROW_ASSIGN_OR_RAISE(const TableName name, TableName::Parse(row.copy));
    ARROW_ASSIGN_OR_RAISE(const auto dialect, dialect_->Beside(name));
    ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect->Identify());
    if (identity.empty() || identity == row.copy_identity) return identity.empty();
    return HasRows(*dialect).Map(std::logical_not());
  }

  Status TakeFromOtherFeeds() {
    ARROW_ASSIGN_OR_RAISE(const std::vector<Registered> all, register_.Read());
    for (const Registered& row : all) {
      if (row.IsOf(task_.owner) || !claimed_.contains(Folded(row.copy))) continue;
      ARROW_ASSIGN_OR_RAISE(const bool is_void, IsVoid(row));
      if (is_void) {
        ARROW_RETURN_NOT_OK(register_.Remove(row));
        continue;
      }
      if (!task_.adopt && !task_.afresh) {
        return Mistake(
            "{} is a copy that the feed {} keeps from {}, and this is {} from {}; if it was renamed or "
            "moved, --adopt "
            "goes on where that one stopped; if it is another feed, --afresh takes the table and loads it "
            "again",
            Printable(row.copy), Quoted(row.feed), Printable(row.source), Quoted(task_.owner.feed),
            Printable(task_.owner.source));
      }
      ARROW_RETURN_NOT_OK(Lock(row.feed, row.source));
      ARROW_RETURN_NOT_OK(TakeOver(row));
      const auto its_own = std::ranges::find_if(all, [&](const Registered& each) {
        return each.IsOf({row.feed, row.source}) && each.source_table.empty();
      });
      if (task_.adopt && its_own != all.end()) ARROW_RETURN_NOT_OK(TakeOver(*its_own));
    }
    return Status::OK();
  }

  Status TakeOver(Registered row) {
    ARROW_RETURN_NOT_OK(register_.Remove(row));
    row.feed = task_.owner.feed;
    row.source = task_.owner.source;
    return register_.Put(row);
  }

  // A copy under another name, as after a change of table_prefix, is no longer this table's.
  Status ReadOwnRows() {
    ARROW_ASSIGN_OR_RAISE(const std::vector<Registered> all, register_.Read());
    if (!is_claimed_) rows_.clear();
    for (const Registered& row : all) {
      if (!row.IsOf(task_.owner) || rows_.contains(row.source_table)) continue;
      if (!row.source_table.empty()) {
        ARROW_ASSIGN_OR_RAISE(const TableName table, TableName::Parse(row.source_table));
        ARROW_ASSIGN_OR_RAISE(const auto dialect, DialectOf(table));
        ARROW_ASSIGN_OR_RAISE(const bool is_void, IsVoid(row));
        if (is_void || dialect->table().Text() != row.copy) continue;
      }
      rows_[row.source_table] = row;
    }
    return Status::OK();
  }

  Result<TableCopy*> Touch(const TableName& table) {
    ARROW_RETURN_NOT_OK(Begin());
    if (!due_at_) due_at_ = Clock::now() + (task_.follows ? 1s : 10s);
    const std::string name = table.Text();
    touched_.insert(name);
    if (const auto found = copies_.find(name); found != copies_.end()) return &found->second;
    ARROW_ASSIGN_OR_RAISE(auto dialect, DialectOf(table));
    std::shared_ptr<Table> version;
    try {
      if (rows_.contains(name))
        version = std::make_shared<Table>(Json::parse(rows_.at(name).version).get<Table>());
    } catch (const Json::exception& error) {
      return Status::IOError(kReplicasTable, " is damaged: ", error.what());
    }
    return &copies_.try_emplace(name, std::move(dialect), std::move(version)).first->second;
  }

  static Status Describe(const TableCopy& copy, Registered& row) {
    ARROW_RETURN_NOT_OK(copy.dialect().MakeIdentifiable());
    ARROW_ASSIGN_OR_RAISE(row.copy_identity, copy.dialect().Identify());
    row.copy = copy.dialect().table().Text();
    row.version = Json(*copy.table()).dump();
    return Status::OK();
  }

  // The database works on one batch while the next is read and folded.
  Status StartWriting() {
    ARROW_RETURN_NOT_OK(AwaitWriting());
    std::vector<std::move_only_function<Status()>> works;
    for (TableCopy& copy : copies_ | std::views::values) {
      if (copy.held_bytes() > 0) works.push_back(copy.TakeWork());
    }
    held_bytes_ = 0;
    writing_ = std::async(std::launch::async, [all = std::move(works)] mutable {
      for (auto& work : all) ARROW_RETURN_NOT_OK(std::exchange(work, nullptr)());
      return Status::OK();
    });
    return Status::OK();
  }

  // Before any other use of the connection.
  Status AwaitWriting() { return writing_.valid() ? writing_.get() : Status::OK(); }

  const Task& task_;
  std::unique_ptr<Dialect> dialect_;
  Register register_{*dialect_};
  std::map<std::string, std::unique_ptr<Dialect>> locks_;
  std::optional<Transaction> transaction_;

  bool is_claimed_ = false;
  std::map<std::string, std::string> claimed_;  // the source's tables, by their copies
  // By the source's tables:
  std::map<std::string, Registered> rows_;  // as they were committed
  std::map<std::string, TableCopy> copies_;
  std::set<std::string> touched_;  // since the last commit

  size_t held_bytes_ = 0;
  std::optional<Clock::time_point> due_at_;
  std::future<Status> writing_;  // last, so that it ends first
};

}  // namespace

Result<std::unique_ptr<Replica>> OpenDatabaseReplica(const Task& task) {
  const TableName name{task.job.target_definition.schema, std::string(kReplicasTable)};
  ARROW_ASSIGN_OR_RAISE(auto dialect, OpenDialect(*task.job.target_database, name));
  return std::make_unique<DatabaseReplica>(task, std::move(dialect));
}

Result<int64_t> CountRowsOfCopy(const Task& task, const TableName& table) {
  ARROW_ASSIGN_OR_RAISE(const auto dialect,
                        OpenDialect(*task.job.target_database, NameInTarget(table, task.job)));
  return CountRows(*dialect);
}

}  // namespace flatbed::replication
