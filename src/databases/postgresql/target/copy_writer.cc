#include "databases/postgresql/target/copy_writer.h"

#include "base/text.h"
#include "values/column_printer.h"

namespace flatbed::postgresql {
namespace {

// From 1970 to 2000, where PostgreSQL counts from.
constexpr int64_t kEpochDays = 10'957;
constexpr int64_t kEpochMicroseconds = kEpochDays * 86'400 * 1'000'000;

constexpr size_t kMaxNumericBytes = 32;
constexpr size_t kUuidBytes = 16;

// The number of digits, the weight of the first, the sign and the scale; then the digits, in base 10,000
// and aligned at the point. The server drops zeros at either end.
template <typename Unsigned>
char* PutNumeric(Unsigned magnitude, bool is_negative, int scale, char* out) {
  constexpr uint16_t kNegative = 0x4000;
  std::array<uint16_t, 12> digits;
  int count = 0;
  const auto take = [&]<unsigned kBase>() {
    digits[count++] = static_cast<uint16_t>(magnitude % kBase * (10'000 / kBase));
    magnitude /= kBase;
  };
  if (scale % 4 == 1) take.template operator()<10>();
  if (scale % 4 == 2) take.template operator()<100>();
  if (scale % 4 == 3) take.template operator()<1000>();
  while (magnitude != 0) take.template operator()<10'000>();
  out = PutBigEndian(static_cast<int16_t>(count), out);
  out = PutBigEndian(static_cast<int16_t>(count - 1 - (scale + 3) / 4), out);
  out = PutBigEndian(is_negative ? kNegative : uint16_t{0}, out);
  out = PutBigEndian(static_cast<int16_t>(scale), out);
  while (count > 0) out = PutBigEndian(digits[--count], out);
  return out;
}

template <typename Signed, typename Unsigned>
Cells Numerics(CellMaker& maker, const arrow::ArrayData& values, int scale) {
  return maker.Make(values, values.length * kMaxNumericBytes,
                    [scale, numbers = values.GetValues<Signed>(1)](size_t row, char* out) {
                      const auto bits = static_cast<Unsigned>(numbers[row]);
                      return PutNumeric(numbers[row] < 0 ? -bits : bits, numbers[row] < 0, scale, out);
                    });
}

// The extremes of the type stand for infinities, so a value that is far too early stays one that the server
// refuses.
template <typename T>
T Since2000(T value, int64_t epoch) {
  return static_cast<T>(std::max<T>(value, std::numeric_limits<T>::min() + epoch + 1) - epoch);
}

class CopyWriter final : public RowWriter {
 public:
  explicit CopyWriter(std::span<const Binding> bindings)
      : bindings_(bindings), is_binary_(IsBinaryCopy(bindings)), makers_(bindings.size()) {}

  Status MakePrinters() {
    for (const Binding& binding : bindings_) {
      const bool is_raw = is_binary_ && binding.carrier.kind == Kind::kBinary;
      ARROW_ASSIGN_OR_RAISE(auto printer,
                            ColumnPrinter::Make({.declared_type = is_raw ? Type{} : binding.carrier}, {}));
      printers_.push_back(std::move(printer));
    }
    return Status::OK();
  }

  Cells Spell(size_t index, const arrow::ArrayData& values, std::vector<CellFault>& faults) override {
    const Binding& binding = bindings_[index];
    const Kind kind = binding.carrier.kind;
    CellMaker& maker = makers_[index];
    if (is_binary_ && kind != Kind::kString && kind != Kind::kJson && kind != Kind::kBinary)
      return SpellFixed(binding, values, maker);

    const Cells cells = printers_[index].Print(values, faults);
    const std::string_view all = printers_[index].text();
    const auto prefixed = [&](std::string_view prefix) {
      return maker.Make(values, all.size() + cells.count * prefix.size(), [&](size_t row, char* out) {
        const bool is_empty = kind == Kind::kBinary && cells[row] == "0x";
        return std::ranges::copy(is_empty ? "" : cells[row], std::ranges::copy(prefix, out).out).out;
      });
    };
    if (kind == Kind::kBinary) return is_binary_ ? cells : prefixed("\\x");
    if (all.contains('\0')) FindZeroBytes(cells, faults);
    if (is_binary_ && binding.column.storage == "jsonb") return prefixed("\x01");  // the version
    if (is_binary_ && binding.column.storage == "uuid") return SpellUuids(cells, values, maker, faults);
    return cells;
  }

  char* Join(std::span<const Cells> columns, size_t row, char* out) const override {
    if (is_binary_) return RowWriter::Join(columns, row, out);
    for (const Cells& cells : columns) {
      if (cells.IsNull(row)) out = std::copy_n("\\N", 2, out);
      for (const char c : cells[row]) {
        if (c == '\\' || c == '\t' || c == '\n' || c == '\r') *out++ = '\\';
        *out++ = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
      }
      *out++ = '\t';
    }
    out[-1] = '\n';
    return out;
  }

 private:
  static Cells SpellFixed(const Binding& binding, const arrow::ArrayData& values, CellMaker& maker) {
    const Type& type = binding.carrier;
    const int bits = binding.column.bits;
    if (binding.column.storage == "numeric") {
      return type.precision > kMaxShortDecimalDigits
                 ? Numerics<Int128, unsigned __int128>(maker, values, type.scale)
                 : Numerics<int64_t, uint64_t>(maker, values, type.scale);
    }
    if (type.kind == Kind::kBoolean) return maker.Booleans(values);
    if (type.kind == Kind::kDate)
      return maker.Numbers<int32_t>(values, [](int32_t days) { return Since2000(days, kEpochDays); });
    if (type.kind == Kind::kDateTime || type.kind == Kind::kTimestamp)
      return maker.Numbers<int64_t>(values, [](int64_t time) { return Since2000(time, kEpochMicroseconds); });
    if (type.kind == Kind::kFloat && bits == 32)
      return maker.Numbers<double>(
          values, [](double value) { return std::bit_cast<int32_t>(static_cast<float>(value)); });
    if (bits == 32)
      return maker.Numbers<int64_t>(values, [](int64_t value) { return static_cast<int32_t>(value); });
    if (bits == 16)
      return maker.Numbers<int64_t>(values, [](int64_t value) { return static_cast<int16_t>(value); });
    return maker.Numbers<int64_t>(values, std::identity());
  }

  static void FindZeroBytes(const Cells& cells, std::vector<CellFault>& faults) {
    for (uint32_t row = 0; row < cells.count; ++row) {
      if (cells[row].contains('\0'))
        faults.emplace_back(row,
                            Fault{ErrorCode::kUnwritable, "PostgreSQL's text cannot hold a NUL character"});
    }
  }

  Cells SpellUuids(const Cells& cells, const arrow::ArrayData& values, CellMaker& maker,
                   std::vector<CellFault>& faults) {
    return maker.Make(values, cells.count * kUuidBytes, [&](size_t row, char* out) {
      std::string_view text = cells[row];
      if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
      digits_ = text;
      std::erase(digits_, '-');
      if (const auto bytes = DecodeHex(digits_); bytes && bytes->size() == kUuidBytes)
        return out + bytes->copy(out, kUuidBytes);
      faults.emplace_back(row, Fault{ErrorCode::kInvalidValue, "expected a UUID of 32 hexadecimal digits"});
      return out;
    });
  }

  std::span<const Binding> bindings_;
  bool is_binary_;
  std::vector<CellMaker> makers_;
  std::vector<ColumnPrinter> printers_;
  std::string digits_;
};

}  // namespace

bool IsBinaryCopy(std::span<const Binding> bindings) {
  return std::ranges::all_of(bindings, [](const Binding& each) {
    if (each.column.storage.empty()) return false;
    return each.column.type == each.carrier || each.column.storage == "uuid" || !each.carrier.IsText();
  });
}

Result<std::unique_ptr<RowWriter>> MakeCopyWriter(std::span<const Binding> bindings) {
  auto writer = std::make_unique<CopyWriter>(bindings);
  ARROW_RETURN_NOT_OK(writer->MakePrinters());
  return writer;
}

}  // namespace flatbed::postgresql
