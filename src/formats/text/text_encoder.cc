#include "formats/text/text_encoder.h"

#include <algorithm>

#include "base/formatted.h"
#include "base/text.h"
#include "batch/field_filler.h"
#include "definition/complete.h"
#include "values/column_printer.h"

namespace flatbed {
namespace {

class TextEncoder final : public Encoder {
 public:
  explicit TextEncoder(const TextTarget& target) : target_(target), converter_(target.encoding) {}

  Status MakePrinters() {
    for (const Field& field : target_.definition.fields) {
      ARROW_ASSIGN_OR_RAISE(ColumnPrinter printer, ColumnPrinter::Make(field, target_.definition));
      columns_.push_back({.printer = std::move(printer)});
    }
    suffix_.Append(target_.style->row_suffix);
    for (const Style::Slot& slot : target_.style->slots) {
      Piece& piece = pieces_.emplace_back(Piece{.column = slot.column, .quote = slot.quote});
      const std::array<std::string, 3> prefixes = {
          slot.prefix, slot.quote != 0 ? slot.prefix + slot.quote : slot.prefix, slot.prefix + slot.null};
      for (size_t index = 0; index < prefixes.size(); ++index) {
        piece.prefixes[index] = {static_cast<uint32_t>(prefixes_.size()),
                                 static_cast<uint32_t>(prefixes[index].size())};
        prefixes_.Append(prefixes[index]);
      }
      is_simple_ &= slot.prefix.size() <= sizeof(uint64_t) && slot.quote == 0 && slot.null.empty();
      piece.short_prefix = LoadAs<uint64_t>(&prefixes_[piece.prefixes[0].begin]);
      wrapping_size_ += std::max(slot.null.size(), size_t{2});
    }
    return Status::OK();
  }

  Status Add(Batch& batch) override {
    const size_t rows = batch.rows->num_rows();
    is_rejected_.assign(rows, 0);
    const std::string_view row_of_nulls = target_.style->row_of_nulls;
    size_t room = rows * std::max(bare_row_size_ + wrapping_size_, row_of_nulls.size());
    for (size_t index = 0; index < columns_.size(); ++index) room += SpellColumn(index, batch);
    for (Piece& piece : pieces_) {
      piece.cells = columns_[piece.column].cells;
      piece.spelled_from = columns_[piece.column].spelled_from;
    }

    char* out = part_->text.Room(room);
    const char* last_row = nullptr;
    for (size_t row = 0; row < rows; ++row) {
      if (is_rejected_[row] != 0) continue;
      char* const begin = out;
      out = is_simple_ ? JoinSimply(row, out) : Join(row, out);
      CopyWithMargin(out, suffix_.data(), suffix_.size());
      out += suffix_.size();
      if (out == begin + bare_row_size_ && !row_of_nulls.empty()) {
        out = std::ranges::copy(row_of_nulls, begin).out;
      }
      if (const char* flaw = FlawOf({begin, out})) [[unlikely]] {
        batch.Reject(row, {ErrorCode::kUnwritable, flaw}, "", std::nullopt);
        out = begin;
        continue;
      }
      last_row = begin;
      ++part_->rows;
    }
    if (last_row != nullptr) part_->ends_blank = last_row + suffix_.size() == out;
    part_->text.AdvanceTo(out);
    return Status::OK();
  }

  size_t held_bytes() const override { return part_->bytes(); }

  Result<std::unique_ptr<Part>> Seal() override {
    const size_t size = part_->bytes();
    if (!target_.encoding.is_stateful() && size > 0) {
      ARROW_RETURN_NOT_OK(Finalize(target_, converter_, /*ends_text=*/true, part_->text));
    }
    auto next = std::make_unique<TextPart>();
    next->text.Room(size + size / 8);
    return std::exchange(part_, std::move(next));
  }

 private:
  struct Column {
    ColumnPrinter printer;
    Pile<char> spelled;  // the printed text, and then the cells that are not plain
    uint32_t spelled_from = 0;
    CellStore store;
    Cells cells;
  };

  // A slot, laid out for the loops below.
  struct Piece {
    struct Extent {
      uint32_t begin;
      uint32_t size;
    };

    size_t column;
    char quote;
    Cells cells;
    uint32_t spelled_from = 0;
    uint64_t short_prefix = 0;
    std::array<Extent, 3> prefixes{};  // of a spelled cell, a plain one and a null
  };

  char* JoinSimply(size_t row, char* out) const {
    for (const Piece& piece : pieces_) {
      const size_t size = std::max(piece.cells.length[row], 0);
      const char* const text = piece.cells.text + piece.cells.begin[row];
      char* const start = out + piece.prefixes[0].size;
      StoreAs(out, piece.short_prefix);
      CopyWithMargin(start, text, size);
      out = start + size;
    }
    return out;
  }

  char* Join(size_t row, char* out) const {
    const char* const prefixes = prefixes_.data();
    for (const Piece& piece : pieces_) {
      const int32_t length = piece.cells.length[row];
      const uint32_t begin = piece.cells.begin[row];
      const char* const text = piece.cells.text + begin;
      const char quote = piece.quote;
      const size_t form = length < 0 ? 2 : static_cast<size_t>(begin < piece.spelled_from);
      const auto [prefix, prefix_size] = piece.prefixes[form];
      CopyWithMargin(out, prefixes + prefix, prefix_size);
      CopyWithMargin(out + prefix_size, text, std::max(length, 0));
      out += prefix_size + std::max(length, 0);
      *out = quote;
      out += static_cast<size_t>(quote != 0) & form;
    }
    return out;
  }

  // Why a row of sound cells would not read back, or null.
  const char* FlawOf(std::string_view row) const {
    if (may_open_file_ && row.starts_with("\xEF\xBB\xBF")) {
      return "at the start of a file, the row's first character would be taken for a byte order mark";
    }
    if (!row.starts_with(target_.starts_with))
      return "the row would not start as its record type's starts_with says";
    if (target_.style->may_spell_suffix && row.substr(0, row.size() - 1).contains(suffix_.bytes())) {
      return "the row's values would spell its row_delimiter";
    }
    return nullptr;
  }

  // Returns the size of all the column's cells.
  size_t SpellColumn(size_t index, Batch& batch) {
    Column& column = columns_[index];
    const Cells printed = column.printer.Print(*batch.rows->column_data(static_cast<int>(index)), faults_);
    std::string_view all = column.printer.text();
    const bool can_encode = converter_.CanEncode(all);
    const Style& style = *target_.style;
    unplain_.clear();
    can_encode ? style.FindUnplain(index, printed, all, unplain_)
               : style.Style::FindUnplain(index, printed, all, unplain_);
    column.cells = printed;
    column.spelled_from = UINT32_MAX;
    if (!unplain_.empty()) {
      column.cells = column.store.Make(nullptr, printed.count);
      column.spelled.Clear();
      if (unplain_.size() < printed.count) {
        column.spelled.Append(all);
        column.spelled.Push(0);  // so that an empty cell at the end starts before the spelled ones
        std::copy_n(printed.begin, printed.count, column.cells.begin);
        std::copy_n(printed.length, printed.count, column.cells.length);
      }
      column.spelled_from = column.spelled.size();
      for (const uint32_t row : unplain_) {
        column.cells.begin[row] = column.spelled.size();
        const auto value = printed.IsNull(row) ? std::nullopt : std::optional(printed[row]);
        if (!can_encode && !converter_.CanEncode(printed[row])) {
          faults_.emplace_back(row, Unwritable(Formatted("{} lacks a character of this value",
                                                         Printable(target_.encoding.name()))));
        } else if (auto fault = style.Spell(index, value, converter_, column.spelled)) {
          faults_.emplace_back(row, *std::move(fault));
        }
        column.cells.length[row] = static_cast<int32_t>(column.spelled.size() - column.cells.begin[row]);
      }
      all = column.spelled.bytes();
      column.cells.text = all.data();
    }
    for (const CellFault& fault : faults_) is_rejected_[fault.row] = 1;
    RejectCells(faults_, printed, target_.definition.fields[index].name, batch);
    return all.size();
  }

  const TextTarget& target_;
  bool may_open_file_ = target_.style->header.empty() && target_.encoding.signature().empty();
  Converter converter_;
  std::vector<Column> columns_;
  Pile<char> suffix_;
  size_t bare_row_size_ = target_.style->BareRowSize();
  size_t wrapping_size_ = 0;  // the most that quotes and nulls add to a row
  std::vector<Piece> pieces_;
  Pile<char> prefixes_;
  bool is_simple_ = true;
  std::vector<uint32_t> unplain_;
  std::vector<CellFault> faults_;
  std::vector<uint8_t> is_rejected_;
  std::unique_ptr<TextPart> part_ = std::make_unique<TextPart>();
};

}  // namespace

Result<TextTarget> TextTarget::Make(const SinkRequest& request, const MakeStyle& make_style) {
  TextTarget target{.definition = request.definition,
                    .compression = FileName::Of(request.location.path).compression};
  ARROW_ASSIGN_OR_RAISE(target.encoding, Encoding::Of(request.definition));
  ARROW_ASSIGN_OR_RAISE(target.style, make_style(request.definition));
  if (const auto type = FindRecordType(target.definition, target.definition.record)) {
    target.starts_with = target.definition.records[*type].starts_with;
  }
  return target;
}

Status Finalize(const TextTarget& target, Converter& converter, bool ends_text, Pile<char>& text) {
  const auto replace = [&](const std::string& bytes) {
    text.Clear();
    text.Append(bytes);
  };
  if (!target.encoding.is_utf8()) {
    ARROW_ASSIGN_OR_RAISE(const std::string encoded, converter.Encode(text.bytes(), ends_text));
    replace(encoded);
  }
  if (target.compression != Compression::kNone) {
    ARROW_ASSIGN_OR_RAISE(const std::string member, CompressMember(text.bytes(), target.compression));
    replace(member);
  }
  return Status::OK();
}

Result<std::unique_ptr<Encoder>> MakeTextEncoder(const TextTarget& target) {
  auto encoder = std::make_unique<TextEncoder>(target);
  ARROW_RETURN_NOT_OK(encoder->MakePrinters());
  return encoder;
}

}  // namespace flatbed
