#include "replication/folder/change_rows.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "values/arrow_types.h"

namespace flatbed::replication::folder {
namespace {

using enum Operation;

Status CannotExpress(std::string message) { return Refuse({ErrorCode::kUnsupported, std::move(message)}); }

class RowMaker {
 public:
  RowMaker(const Changes& changes, const Replication& settings, HeaderColumns& header, HeldRows& rows)
      : changes_(changes), settings_(settings), header_(header), rows_(rows) {
    for (const auto& data : changes.batch.rows->column_data()) {
      columns_.emplace_back(data.get(), data->GetValues<int32_t>(1), data->GetValues<char>(2, 0));
    }
    header.SpellMask(columns_.size(), [](size_t /*column*/) { return true; }, mask_of_all_);
    header.SpellMask(columns_.size(), [&](size_t column) { return IsOfKey(column); }, mask_of_key_);
  }

  Status Run() {
    for (size_t row = 0; row < changes_.size(); ++row) {
      switch (changes_.OperationAt(row)) {
        case kInsert:
          Put(kInsert, row, mask_of_all_);
          break;
        case kDelete:
          ARROW_RETURN_NOT_OK(CheckIsTold("a delete"));
          Put(kDelete, row, mask_of_key_);
          break;
        case kUpdate:
          ARROW_RETURN_NOT_OK(PutUpdate(row, std::nullopt));
          break;
        case kBefore:
          ARROW_RETURN_NOT_OK(PutUpdateFrom(row++));
          break;
        case kTruncate:
          ARROW_RETURN_NOT_OK(PutTruncate(row));
          break;
      }
    }
    return Status::OK();
  }

 private:
  struct Texts {
    std::optional<std::string_view> operator[](size_t row) const {
      if (!IsValid(*data, static_cast<int64_t>(row))) return std::nullopt;
      return std::string_view(bytes + offsets[row], offsets[row + 1] - offsets[row]);
    }

    const arrow::ArrayData* data;
    const int32_t* offsets;
    const char* bytes;
  };

  auto Columns() const { return std::views::iota(size_t{0}, columns_.size()); }
  // Without a key, the whole row stands for one.
  bool IsOfKey(size_t column) const { return !has_key_ || changes_.table->columns[column].key_position > 0; }
  bool Differs(size_t column, size_t before) const {
    return columns_[column][before] != columns_[column][before + 1];
  }
  std::optional<size_t> FirstUnsent(size_t row) const {
    for (size_t column = 0; changes_.batch.unsent_columns && column < columns_.size(); ++column) {
      if (changes_.IsUnsent(row, column)) return column;
    }
    return std::nullopt;
  }

  Status CheckIsTold(std::string_view what) const {
    if (header_.tells_operation()) return Status::OK();
    if (settings_.changes == ChangeStyle::kApply)
      return CannotExpress(
          Formatted("changes: apply cannot express {}; state changes: store to go on", what));
    return CannotExpress(Formatted("{} would look like an insert; add change_oper to header_columns", what));
  }

  void Put(Operation operation, size_t row, std::string_view mask, bool goes_on = false) {
    const Stamp& stamp = changes_.stamps[row];
    rows_.StartRow(
        {.committed_at = stamp.committed_at, .transaction = stamp.transaction, .goes_on = goes_on});
    header_.Put(operation, stamp, mask, rows_);
    for (const Texts& column : columns_) rows_.Put(column[row]);
  }

  // `whole_before` is the old row, if all its values are known.
  Status PutUpdate(size_t row, std::optional<size_t> whole_before, bool goes_on = false) {
    ARROW_RETURN_NOT_OK(CheckIsTold("an update"));
    const std::optional<size_t> unsent = FirstUnsent(row);
    if (unsent && !header_.has_mask()) {
      return CannotExpress(Formatted(
          "an update came without its unchanged value of {}, which would look like null; add change_mask to "
          "header_columns",
          Quoted(changes_.table->columns[*unsent].name)));
    }
    const auto is_set = [&](size_t column) {
      return !changes_.IsUnsent(row, column) && (!whole_before || Differs(column, *whole_before));
    };
    if (unsent || whole_before) header_.SpellMask(columns_.size(), is_set, mask_);
    Put(kUpdate, row, unsent || whole_before ? mask_ : mask_of_all_, goes_on);
    return Status::OK();
  }

  Status PutUpdateFrom(size_t before) {
    const size_t after = before + 1;
    const auto whole_before = FirstUnsent(before) ? std::nullopt : std::optional(before);
    const auto differs = [&](size_t column) { return Differs(column, before); };
    if (whole_before && std::ranges::none_of(Columns(), differs)) return Status::OK();
    ARROW_RETURN_NOT_OK(CheckIsTold("an update"));
    const bool moves = !settings_.before_images && std::ranges::any_of(Columns(), [&](size_t column) {
      return IsOfKey(column) && differs(column);
    });
    if (moves && !FirstUnsent(after)) {
      Put(kDelete, before, mask_of_key_, /*goes_on=*/true);
      Put(kInsert, after, mask_of_all_);
      return Status::OK();
    }
    // Only a before image can say from which row the unsent values are taken.
    if (moves || settings_.before_images) Put(kBefore, before, "", /*goes_on=*/true);
    ARROW_RETURN_NOT_OK(PutUpdate(after, whole_before, /*goes_on=*/moves));
    if (moves) Put(kDelete, before, mask_of_key_);
    return Status::OK();
  }

  Status PutTruncate(size_t row) {
    // Without its truncation, a reload would bring every row twice.
    const bool is_of_reload = changes_.stamps[row].transaction == 0;
    if (settings_.on_truncate == OnTruncate::kIgnore && !is_of_reload) return Status::OK();
    if (settings_.on_truncate == OnTruncate::kStop) {
      return CannotExpress(
          Formatted("{}, and on_truncate is stop; state on_truncate: row to go on",
                    is_of_reload ? "a reload starts with a truncation" : "it was truncated"));
    }
    ARROW_RETURN_NOT_OK(CheckIsTold("a truncation"));
    Put(kTruncate, row, "");
    return Status::OK();
  }

  const Changes& changes_;
  const Replication& settings_;
  HeaderColumns& header_;
  HeldRows& rows_;
  bool has_key_ = changes_.table->has_key();
  std::vector<Texts> columns_;
  std::string mask_of_all_;
  std::string mask_of_key_;
  std::string mask_;
};

}  // namespace

Status HoldRowsOf(const Changes& changes, const Replication& settings, HeaderColumns& header,
                  HeldRows& rows) {
  return changes.size() == 0 ? Status::OK() : RowMaker(changes, settings, header, rows).Run();
}

}  // namespace flatbed::replication::folder
