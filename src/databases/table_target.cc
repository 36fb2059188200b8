#include "databases/table_target.h"

#include <thread>

#include "base/text.h"
#include "databases/postgresql/target/postgresql_dialect.h"
#include "databases/sqlite/target/sqlite_dialect.h"
#include "databases/target/receipts.h"
#include "databases/target/table_sink.h"

namespace flatbed {
namespace {

class TableTarget final : public LoadTarget {
 public:
  explicit TableTarget(std::unique_ptr<Dialect> dialect) : dialect_(std::move(dialect)) {}

  Status Lock() override {
    if (!is_locked_) {
      ARROW_ASSIGN_OR_RAISE(is_locked_, AwaitLock(*dialect_));
    }
    if (!is_locked_)
      return Status::IOError("another run is loading the table ", Printable(dialect_->table().name));
    ARROW_ASSIGN_OR_RAISE(const std::string former_name, receipts_.FindUnderFormerName());
    return former_name.empty() ? Status::OK() : Transact([&] { return receipts_.TakeFrom(former_name); });
  }

  Result<Contents> Inspect() override {
    ARROW_ASSIGN_OR_RAISE(const std::string identity, dialect_->Identify());
    if (identity.empty()) return Contents{};
    ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows(*dialect_));
    ARROW_ASSIGN_OR_RAISE(const Standing standing, receipts_.Check());
    return Contents{.exists = true, .has_rows = has_rows, .was_remade = standing == Standing::kRemade};
  }

  Result<std::optional<int64_t>> CountRows() override { return flatbed::CountRows(*dialect_); }

  Status ReadReceipts(int64_t first, int64_t last, const TakeReceipt& take) override {
    return receipts_.Read(first, last, take);
  }

  Status Record(std::string_view receipt) override {
    ARROW_RETURN_NOT_OK(ForgetVoidReceipts());
    return Transact([&] { return receipts_.Add(receipt); });
  }

  Result<std::unique_ptr<Sink>> OpenSink(const SinkRequest& request) override {
    if (is_locked_) ARROW_RETURN_NOT_OK(ForgetVoidReceipts());
    return OpenTableSink(*dialect_, request);
  }

 private:
  using Standing = TableReceipts::Standing;

  Status Transact(const std::function<Status()>& work) {
    Transaction transaction(*dialect_);
    ARROW_RETURN_NOT_OK(transaction.Begin());
    ARROW_RETURN_NOT_OK(work());
    return transaction.Commit();
  }

  Status ForgetVoidReceipts() {
    ARROW_ASSIGN_OR_RAISE(const Standing standing, receipts_.Check());
    return standing == Standing::kVoid ? Transact([&] { return receipts_.Forget(); }) : Status::OK();
  }

  std::unique_ptr<Dialect> dialect_;
  TableReceipts receipts_{*dialect_};
  bool is_locked_ = false;
};

}  // namespace

Result<std::unique_ptr<Dialect>> OpenDialect(const Connection& connection, const TableName& table) {
  return (connection.type == "sqlite" ? sqlite::OpenDialect : postgresql::OpenDialect)(connection, table);
}

Result<bool> AwaitLock(Dialect& dialect) {
  using namespace std::chrono_literals;
  for (const auto deadline = std::chrono::steady_clock::now() + 3s;; std::this_thread::sleep_for(50ms)) {
    ARROW_ASSIGN_OR_RAISE(const bool is_locked, dialect.TryLock());
    if (is_locked || std::chrono::steady_clock::now() > deadline) return is_locked;
  }
}

Result<std::unique_ptr<LoadTarget>> OpenTableTarget(const Connection& connection,
                                                    const Definition& definition) {
  ARROW_ASSIGN_OR_RAISE(TableName table, TableName::Parse(definition.table));
  if (table.schema.empty()) table.schema = definition.schema;
  if (IsFlatbedsOwn(AsciiLower(table.name)))
    return Mistake("{} holds Flatbed's receipts, and is no target", AsciiLower(table.name));
  ARROW_ASSIGN_OR_RAISE(auto dialect, OpenDialect(connection, table));
  return std::make_unique<TableTarget>(std::move(dialect));
}

}  // namespace flatbed
