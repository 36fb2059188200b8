#include "databases/target/table_sink.h"

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "databases/target/merge.h"
#include "databases/target/receipts.h"
#include "databases/target/row_encoder.h"
#include "databases/target/table_fit.h"

namespace flatbed {
namespace {

bool IsRefusedRow(const Status& status) {
  const Refusal* const refusal = RefusalOf(status);
  return refusal != nullptr && refusal->code == ErrorCode::kDatabase;
}

class TableSink final : public Sink {
 public:
  TableSink(Dialect& dialect, SinkRequest request) : dialect_(dialect), request_(std::move(request)) {}

  Status Open() {
    ARROW_RETURN_NOT_OK(transaction_.Begin());
    ARROW_ASSIGN_OR_RAISE(const TableShape shape, ReadyTable());
    ARROW_ASSIGN_OR_RAISE(bindings_, Bind(dialect_, shape, request_));
    if (bindings_.empty()) return Status::OK();
    if (request_.merges || request_.finds_refused_rows) ARROW_RETURN_NOT_OK(DeleteReplacedRows());
    if (request_.merges && (had_rows_ || !(is_new_ || HasUniqueKey(shape, bindings_)))) {
      merge_.emplace(dialect_, shape, bindings_, request_.newer_by);
      ARROW_RETURN_NOT_OK(merge_->Start());
    }
    if (request_.finds_refused_rows) ARROW_RETURN_NOT_OK(dialect_.StopDeferring());
    ARROW_RETURN_NOT_OK(dialect_.StartMark());
    return dialect_
        .MakeLoader(merge_ ? merge_->staged() : dialect_.table(), bindings_,
                    is_new_ && !request_.finds_refused_rows)
        .Value(&loader_);
  }

  int64_t split_bytes() const override { return request_.finds_refused_rows ? 256 * kKiB : kMiB; }
  size_t least_row_bytes() const override { return 2 * RowWriter::kFramingBytes * bindings_.size(); }
  bool may_refuse_rows() const override { return !request_.finds_refused_rows; }
  bool has_refused_rows() const override { return IsRefusedRow(failure_); }

  std::optional<Kind> VerbatimKindOf(size_t column) const override {
    const auto found = std::ranges::find(bindings_, static_cast<int>(column), &Binding::index);
    if (found == bindings_.end() || !found->column.type) return std::nullopt;
    const Kind kind = found->column.type->kind;
    return kind == Kind::kString || kind == Kind::kJson ? std::optional(kind) : std::nullopt;
  }

  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    return MakeRowEncoder(dialect_, bindings_, request_.definition);
  }

  Status Append(Part& part) override {
    if (part.rows == 0 || !failure_.ok()) return Status::OK();
    if (!loader_) return Refuse({ErrorCode::kMissingColumn, "the rows have no columns"});
    ARROW_RETURN_NOT_OK(DeleteReplacedRows());
    auto& rows = static_cast<RowsPart&>(part);
    if (request_.finds_refused_rows) return AppendWithCare(rows);
    rows_ += part.rows;
    failure_ = loader_->Send(rows.text.bytes());
    // A repeated key is the engine's to find and to explain, for which it has to read on.
    return has_refused_rows() && !request_.primary_key.empty() ? Status::OK() : failure_;
  }

  Result<std::string> Prepare() override {
    ARROW_RETURN_NOT_OK(DeleteReplacedRows());
    if (loader_ && !request_.finds_refused_rows && failure_.ok()) failure_ = FinishAtOnce();
    ARROW_RETURN_NOT_OK(failure_);
    loader_.reset();
    if (merge_) ARROW_RETURN_NOT_OK(merge_->Finish());
    if (replaces() && had_rows_ && rows_ == 0 && !request_.definition.allow_shrink) {
      return Refuse({ErrorCode::kShrink, Formatted("no rows would take the place of those in {}; if that is "
                                                   "meant, set allow_shrink: true in the target",
                                                   name_)});
    }
    return "";
  }

  Status Commit(std::span<const std::string> /*handles*/, std::string_view receipt) override {
    if (!transaction_.is_open()) return Status::OK();
    TableReceipts receipts(dialect_);
    if (!receipt.empty()) {
      if (is_new_) ARROW_RETURN_NOT_OK(receipts.Forget());
      std::string mark;
      if (request_.appends && !request_.merges && rows_ > 0) {
        ARROW_ASSIGN_OR_RAISE(mark, dialect_.EndMark(request_.finds_refused_rows));
      }
      ARROW_RETURN_NOT_OK(receipts.Add(receipt, mark, rows_));
    } else if (is_new_ || replaces()) {
      // A copy needs no right to a feed's receipts.
      ARROW_RETURN_NOT_OK(Attempt(dialect_, [&] { return is_new_ ? receipts.Forget() : receipts.Doubt(); }));
    }
    return transaction_.Commit();
  }

  Result<bool> Recover(std::span<const std::string> /*handles*/) override {
    return Status::NotImplemented("only its receipts tell whether a load of a table has committed");
  }

 private:
  bool replaces() const { return !is_new_ && !request_.appends; }

  Result<TableShape> ReadyTable() {
    ARROW_ASSIGN_OR_RAISE(std::optional<TableShape> shape, dialect_.Describe());
    is_new_ = !shape;
    if (is_new_) {
      ARROW_ASSIGN_OR_RAISE(add_key_, CreateTable(dialect_, request_));
      ARROW_ASSIGN_OR_RAISE(shape, dialect_.Describe());
      return std::move(shape).value_or(TableShape{});
    }
    if (replaces() && request_.mode == Publish::kIfAbsent) {
      return Mistake(
          "the table {} exists; --overwrite replaces its rows, and --mode append or merge adds to them",
          name_);
    }
    if (replaces() || !request_.supersedes.empty()) ARROW_RETURN_NOT_OK(dialect_.KeepWritersOut());
    if (replaces() || request_.merges) {
      ARROW_ASSIGN_OR_RAISE(had_rows_, HasRows(dialect_));
    }
    has_rows_to_replace_ = replaces() && had_rows_;
    if (has_rows_to_replace_ || !request_.supersedes.empty()) ARROW_RETURN_NOT_OK(CheckNoCascade());
    if (!replaces()) {
      for (const int64_t number : request_.supersedes)
        ARROW_RETURN_NOT_OK(TableReceipts(dialect_).DeleteRowsOf(number));
    }
    return AdaptTable(dialect_, *std::move(shape), request_, [this] { return DeleteReplacedRows(); });
  }

  Status CheckNoCascade() {
    ARROW_ASSIGN_OR_RAISE(const SqlRows others, dialect_.TablesInCascade());
    if (others.empty()) return Status::OK();
    return Mistake("deleting the rows of {} would change those of {}, through a foreign key; merge instead",
                   name_, Printable(others[0][0].value_or("")));
  }

  // As late as can be, since the job may drop the sink once it has seen the columns. With DELETE, since a
  // reader whose snapshot is older than a TRUNCATE finds the table empty.
  Status DeleteReplacedRows() {
    if (!std::exchange(has_rows_to_replace_, false)) return Status::OK();
    return At("replacing " + name_, dialect_.Change("DELETE FROM " + dialect_.table().Sql()).status());
  }

  // Sees the rows that were sent into the table.
  Status Settle(int64_t sent) {
    ARROW_ASSIGN_OR_RAISE(const int64_t taken, loader_->Flush());
    if (taken != sent) return Refuse({ErrorCode::kDatabase, "a trigger or rule of the table drops the row"});
    if (!merge_) return Status::OK();
    if (!request_.finds_refused_rows) ARROW_RETURN_NOT_OK(merge_->Analyse());
    return merge_->Apply(sent);
  }

  Status FinishAtOnce() {
    ARROW_RETURN_NOT_OK(Settle(rows_));
    if (!add_key_.empty()) ARROW_RETURN_NOT_OK(dialect_.Change(add_key_));
    return dialect_.StopDeferring();
  }

  // Tries half as many rows after each failure and twice as many after each success, so that a few bad rows
  // cost a few tries each, and many cost one.
  Status AppendWithCare(RowsPart& part) {
    for (int64_t first = 0, count = part.rows; first < part.rows;) {
      count = std::min(count, part.rows - first);
      ARROW_ASSIGN_OR_RAISE(const auto failure, Attempt(dialect_, [&] {
                              ARROW_RETURN_NOT_OK(loader_->Send(part.Rows(first, count)));
                              return Settle(count);
                            }));
      if (!failure) {
        rows_ += count;
        first += count;
        count *= 2;
      } else if (!IsRefusedRow(*failure)) {
        return *failure;
      } else if (count > 1) {
        count /= 2;
      } else {
        const Refusal& refusal = *RefusalOf(*failure);
        part.refused.emplace_back(first++, Fault{refusal.code, refusal.message}, FieldOf(refusal.field));
      }
    }
    return Status::OK();
  }

  std::string FieldOf(const std::string& column) const {
    const auto found =
        std::ranges::find(bindings_, column, [](const Binding& each) { return each.column.name; });
    return found != bindings_.end() ? found->field.name : column;
  }

  Dialect& dialect_;
  SinkRequest request_;
  std::string name_ = Printable(dialect_.table().name);
  Transaction transaction_{dialect_};
  bool is_new_ = false;
  bool had_rows_ = false;
  bool has_rows_to_replace_ = false;
  std::string add_key_;
  std::vector<Binding> bindings_;
  std::optional<Merge> merge_;
  std::unique_ptr<Loader> loader_;
  int64_t rows_ = 0;
  Status failure_;  // of a load that does not look for refused rows
};

}  // namespace

Result<std::unique_ptr<Sink>> OpenTableSink(Dialect& dialect, const SinkRequest& request) {
  auto sink = std::make_unique<TableSink>(dialect, request);
  ARROW_RETURN_NOT_OK(sink->Open());
  return sink;
}

}  // namespace flatbed
