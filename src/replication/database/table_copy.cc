#include "replication/database/table_copy.h"

#include "base/limits.h"
#include "base/text.h"
#include "batch/passing_sink.h"
#include "databases/target/merge.h"
#include "databases/target/receipts.h"
#include "replication/database/alteration.h"
#include "replication/in_table.h"

namespace flatbed::replication {
namespace {

class LoadSink final : public PassingSink {
 public:
  LoadSink(Dialect& dialect, std::span<const Binding> bindings, std::unique_ptr<Loader> loader,
           std::string add_key)
      : dialect_(dialect), bindings_(bindings), loader_(std::move(loader)), add_key_(std::move(add_key)) {}

  int64_t split_bytes() const override { return kMiB; }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    return MakeTextRowEncoder(dialect_, bindings_);
  }

  Status Append(Part& part) override {
    rows_ += part.rows;
    return part.rows == 0 ? Status::OK() : loader_->Send(static_cast<RowsPart&>(part).text.bytes());
  }

  Result<std::string> Prepare() override {
    ARROW_RETURN_NOT_OK(FlushAll(*loader_, rows_));
    if (!add_key_.empty()) ARROW_RETURN_NOT_OK(dialect_.Change(add_key_));
    return "";
  }

 private:
  Dialect& dialect_;
  std::span<const Binding> bindings_;
  std::unique_ptr<Loader> loader_;
  std::string add_key_;
  int64_t rows_ = 0;
};

}  // namespace

Result<std::unique_ptr<Sink>> TableCopy::OpenLoad(std::shared_ptr<const Table> table, bool may_overwrite) {
  table_ = std::move(table);
  ARROW_ASSIGN_OR_RAISE(const auto shape, dialect_->Describe());
  std::string add_key;
  if (shape) {
    const std::string name = Printable(dialect_->table().name);
    ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows(*dialect_));
    ARROW_ASSIGN_OR_RAISE(const auto standing, TableReceipts(*dialect_).Check());
    if (has_rows && standing == TableReceipts::Standing::kCurrent)
      return Mistake("the table {} is written by another feed; choose another target, or drop the table",
                     name);
    if (has_rows && !may_overwrite)
      return Mistake("the table {} has rows that this feed did not put there; run --overwrite replaces them",
                     name);
    if (has_rows) ARROW_RETURN_NOT_OK(Empty());
  } else {
    ARROW_RETURN_NOT_OK(At("creating " + Printable(dialect_->table().name),
                           CreateCopy(*dialect_, *table_, /*may_key_wait=*/true).Value(&add_key)));
  }
  ARROW_RETURN_NOT_OK(Bind(!add_key.empty()));
  ARROW_ASSIGN_OR_RAISE(auto loader, dialect_->MakeLoader(dialect_->table(), applier_->bindings(), !shape));
  return std::make_unique<LoadSink>(*dialect_, applier_->bindings(), std::move(loader), std::move(add_key));
}

Status TableCopy::Bind(bool lacks_key_so_far) {
  ARROW_ASSIGN_OR_RAISE(const auto shape, dialect_->Describe());
  if (!shape) return Status::IOError("the copy has been dropped; the next run loads it again");
  ARROW_ASSIGN_OR_RAISE(std::vector<Binding> bindings, BindingsOf(*dialect_, *shape, *table_));
  if (table_->has_key() && !lacks_key_so_far && !HasUniqueKey(*shape, bindings))
    return Mistake("the table {} needs the primary key that its source has",
                   Printable(dialect_->table().name));
  ARROW_RETURN_NOT_OK(CheckNothingCascades());
  applier_.emplace(*dialect_, std::move(bindings));
  fold_.emplace(*table_);
  return Status::OK();
}

// A row is deleted not only when the source's is, but also in a reload and when its key changes.
Status TableCopy::CheckNothingCascades() {
  ARROW_ASSIGN_OR_RAISE(const SqlRows others, dialect_->TablesInCascade());
  if (others.empty()) return Status::OK();
  return Mistake(
      "deleting a row of {} would change those of {}; make that foreign key ON DELETE NO ACTION, since the "
      "source's own cascades are replicated",
      Printable(dialect_->table().name), Printable(others[0][0].value_or("")));
}

// With DELETE, since a reader whose snapshot is older than a TRUNCATE finds the table empty.
Status TableCopy::Empty() {
  ARROW_RETURN_NOT_OK(CheckNothingCascades());
  if (fold_) fold_->Take();
  return dialect_->Change("DELETE FROM " + dialect_->table().Sql()).status();
}

Status TableCopy::Become(std::shared_ptr<const Table> table, bool is_empty) {
  const bool is_same = table->columns == table_->columns;
  if (!is_same && held_bytes() > 0) ARROW_RETURN_NOT_OK(applier_->Apply(fold_->Take()));
  const auto old = std::exchange(table_, std::move(table));
  if (is_same) return applier_ ? Status::OK() : Bind();
  ARROW_ASSIGN_OR_RAISE(const std::vector<size_t> added, AlterCopy(*dialect_, *old, *table_, is_empty));
  ARROW_RETURN_NOT_OK(Bind());
  for (const size_t index : added) {
    if (const auto& fill = table_->columns[index].fill) ARROW_RETURN_NOT_OK(applier_->Fill(index, *fill));
  }
  return Status::OK();
}

Status TableCopy::Add(const Changes& changes) {
  const auto truncates = [&](size_t row) { return changes.OperationAt(row) == Operation::kTruncate; };
  const bool starts_empty = changes.size() > 0 && truncates(0);
  if (starts_empty) ARROW_RETURN_NOT_OK(Empty());
  if (changes.table != table_ || !applier_) ARROW_RETURN_NOT_OK(Become(changes.table, starts_empty));
  for (size_t row = starts_empty ? 1 : 0; row < changes.size(); ++row)
    ARROW_RETURN_NOT_OK(truncates(row) ? Empty() : fold_->Add(changes, row));
  return Status::OK();
}

bool TableCopy::OnlyFolds(const Changes& changes) const {
  if (!applier_ || changes.table->columns != table_->columns) return false;
  for (size_t row = 0; row < changes.size(); ++row) {
    if (changes.OperationAt(row) == Operation::kTruncate) return false;
  }
  return true;
}

std::move_only_function<Status()> TableCopy::TakeWork() {
  return [this, name = table_->name, fold = fold_->Take()] { return InTable(name, applier_->Apply(fold)); };
}

}  // namespace flatbed::replication
