#include "values/native.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/extension/json.h>
#include <arrow/extension/uuid.h>
#include <arrow/util/bitmap_ops.h>
#include <simdutf.h>

#include <algorithm>
#include <cmath>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "values/json_text.h"
#include "values/time_reader.h"

namespace flatbed {
namespace {

using ColumnPtr = std::shared_ptr<arrow::ArrayData>;
using TypePtr = std::shared_ptr<arrow::DataType>;
using Id = arrow::Type;

bool IsExtension(const arrow::DataType& type, std::string_view name) {
  return type.id() == Id::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == name;
}
bool IsUuid(const arrow::DataType& type) { return IsExtension(type, "arrow.uuid"); }

// Without what is only a way of holding values in memory: dictionaries, views and 64-bit offsets.
Result<TypePtr> Plain(const TypePtr& type, size_t depth = 0) {
  if (depth > kMaxNesting)
    return Refuse(
        {ErrorCode::kLimitExceeded, Formatted("passes the limit of {} nested levels", kMaxNesting)});
  arrow::FieldVector children = type->fields();
  for (auto& child : children) {
    ARROW_ASSIGN_OR_RAISE(const TypePtr plain, Plain(child->type(), depth + 1));
    child = child->WithType(plain);
  }
  switch (type->id()) {
    case Id::DICTIONARY:
      return Plain(static_cast<const arrow::DictionaryType&>(*type).value_type(), depth);
    case Id::EXTENSION:
      if (IsExtension(*type, "arrow.json")) return arrow::extension::json();
      return IsUuid(*type) ? type
                           : Plain(static_cast<const arrow::ExtensionType&>(*type).storage_type(), depth);
    case Id::LARGE_STRING:
    case Id::STRING_VIEW:
      return arrow::utf8();
    case Id::LARGE_BINARY:
    case Id::BINARY_VIEW:
      return arrow::binary();
    case Id::LIST:
    case Id::LARGE_LIST:
    case Id::FIXED_SIZE_LIST:
    case Id::LIST_VIEW:
    case Id::LARGE_LIST_VIEW:
      return arrow::list(children[0]);
    case Id::MAP:
      return arrow::MapType::Make(children[0]);
    case Id::STRUCT:
      return arrow::struct_(children);
    case Id::SPARSE_UNION:
    case Id::DENSE_UNION:
    case Id::RUN_END_ENCODED:
    case Id::INTERVAL_MONTHS:
    case Id::INTERVAL_DAY_TIME:
    case Id::INTERVAL_MONTH_DAY_NANO:
      return Refuse({ErrorCode::kUnsupported,
                     Formatted("has the type {}, which Flatbed does not read", type->ToString())});
    default:
      return type;
  }
}

Type CarrierOf(const arrow::DataType& plain) {
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&plain)) {
    const Type type{.kind = Kind::kDecimal, .precision = decimal->precision(), .scale = decimal->scale()};
    return type.precision <= kMaxDecimalDigits && type.scale >= 0 && type.scale <= type.precision ? type
                                                                                                  : Type{};
  }
  const auto scale_of = [](arrow::TimeUnit::type unit) { return unit == arrow::TimeUnit::NANO ? 9 : 6; };
  if (const auto* time = dynamic_cast<const arrow::TimeType*>(&plain))
    return {.kind = Kind::kTime, .scale = scale_of(time->unit())};
  if (const auto* time = dynamic_cast<const arrow::TimestampType*>(&plain))
    return {.kind = time->timezone().empty() ? Kind::kDateTime : Kind::kTimestamp,
            .scale = scale_of(time->unit())};
  if (plain.id() == Id::UINT64) return {.kind = Kind::kDecimal, .precision = 20};
  if (arrow::is_integer(plain.id()) || plain.id() == Id::DURATION) return {.kind = Kind::kInteger};
  if (arrow::is_floating(plain.id())) return {.kind = Kind::kFloat};
  if (plain.id() == Id::BOOL) return {.kind = Kind::kBoolean};
  if (plain.id() == Id::DATE32 || plain.id() == Id::DATE64) return {.kind = Kind::kDate};
  if (plain.id() == Id::BINARY || plain.id() == Id::FIXED_SIZE_BINARY) return {.kind = Kind::kBinary};
  if (IsNested(plain) || IsExtension(plain, "arrow.json")) return {.kind = Kind::kJson};
  return {};
}

Result<ColumnPtr> Cast(const ColumnPtr& column, const TypePtr& type) {
  if (column->type->Equals(*type)) return column;
  ARROW_ASSIGN_OR_RAISE(const arrow::Datum cast, arrow::compute::Cast(column, type));
  return cast.array();
}

// Builds a column of a batch from one of a file, a buffer at a time.
class Widener {
 public:
  Widener(const ColumnPtr& from, std::vector<CellFault>& faults)
      : from_(*from),
        type_(CarrierOf(*from->type)),
        faults_(faults),
        to_(arrow::ArrayData::Make(ArrowTypeOf(type_), from->length, {nullptr}, from->GetNullCount())) {
    if (to_->null_count > 0) to_->buffers[0] = Bits(0);
  }

  Result<ColumnPtr> Run() {
    switch (from_.type->storage_id()) {
        // clang-format off
      case Id::BOOL: to_->buffers.push_back(Bits(1)); break;
      case Id::INT8: Widen<int8_t, int64_t>(); break;
      case Id::INT16: Widen<int16_t, int64_t>(); break;
      case Id::INT32: Widen<int32_t, int64_t>(); break;
      case Id::UINT8: Widen<uint8_t, int64_t>(); break;
      case Id::UINT16: Widen<uint16_t, int64_t>(); break;
      case Id::UINT32: Widen<uint32_t, int64_t>(); break;
      case Id::UINT64: Widen<uint64_t, Int128>(); break;
      case Id::FLOAT: Widen<float, double>(); break;
      case Id::DATE32: Widen<int32_t, int32_t>(); break;
      case Id::INT64: case Id::DOUBLE: case Id::DURATION: Widen<int64_t, int64_t>(); break;
      case Id::DECIMAL32: Decimals<int32_t>(); break;
      case Id::DECIMAL64: Decimals<int64_t>(); break;
      case Id::DECIMAL128: Decimals<Int128>(); break;
      case Id::TIME32: Times<int32_t>(static_cast<const arrow::TimeType&>(*from_.type).unit()); break;
      case Id::TIME64: Times<int64_t>(static_cast<const arrow::TimeType&>(*from_.type).unit()); break;
      case Id::TIMESTAMP: Times<int64_t>(static_cast<const arrow::TimestampType&>(*from_.type).unit()); break;
      case Id::FIXED_SIZE_BINARY: FixedBytes(); break;
      case Id::STRING: case Id::BINARY: Bytes(); break;
      default: return Status::NotImplemented("columns of the Arrow type ", from_.type->ToString());
        // clang-format on
    }
    return to_;
  }

 private:
  // A new buffer of `size` bytes, unless the column's own will do.
  std::shared_ptr<arrow::Buffer> Adopt(size_t index, size_t offset, size_t size) const {
    if (offset == 0 && HasMargins(from_.buffers[index].get())) return from_.buffers[index];
    ReusedBuffer copy;
    std::copy_n(from_.GetValues<char>(static_cast<int>(index), 0) + offset, size, copy.Take<char>(size));
    return copy.buffer();
  }

  std::shared_ptr<arrow::Buffer> Bits(size_t index) const {
    ReusedBuffer copy;
    uint8_t* const bits = copy.Take<uint8_t>(from_.length / 8 + 1);
    std::fill_n(bits, from_.length / 8 + 1, 0xFF);
    if (from_.buffers[index])
      arrow::internal::CopyBitmap(from_.buffers[index]->data(), from_.offset, from_.length, bits, 0);
    return copy.buffer();
  }

  void Reject(int64_t row, ErrorCode code, std::string message) {
    if (!IsValid(*to_, row)) return;
    if (!to_->buffers[0]) to_->buffers[0] = Bits(0);
    arrow::bit_util::ClearBit(const_cast<uint8_t*>(to_->buffers[0]->data()), row);
    ++to_->null_count;
    faults_.emplace_back(row, Fault{code, std::move(message)});
  }

  template <typename From>
  From At(int64_t row) const {
    return LoadAs<From>(from_.GetValues<char>(1, 0) + (from_.offset + row) * sizeof(From));
  }

  template <typename From, typename To>
  void Widen(To factor = 1) {
    if (std::is_same_v<From, To> && factor == 1)
      return to_->buffers.push_back(Adopt(1, from_.offset * sizeof(To), from_.length * sizeof(To)));
    ReusedBuffer buffer;
    To* const __restrict values = buffer.Take<To>(from_.length);
    const char* const from = from_.GetValues<char>(1, 0) + from_.offset * sizeof(From);
    for (int64_t row = 0, rows = from_.length; row < rows; ++row)
      values[row] =
          static_cast<To>(LoadAs<From>(from + row * sizeof(From)));  // NOLINT(bugprone-signed-char-misuse)
    if constexpr (std::is_same_v<To, int64_t>) {
      // What wraps round has been rejected.
      for (int64_t row = 0; factor != 1 && row < from_.length; ++row)
        values[row] = static_cast<uint64_t>(values[row]) * factor;
    }
    to_->buffers.push_back(buffer.buffer());
  }

  template <typename From>
  void RejectOutside(Int128 least, Int128 most, std::string_view message) {
    using Wide = std::conditional_t<sizeof(From) == 16, Int128, int64_t>;
    const auto is_outside = [&, low = static_cast<Wide>(least), high = static_cast<Wide>(most)](int64_t row) {
      return At<From>(row) < low || At<From>(row) > high;
    };
    for (int64_t row = 0, rows = from_.length; row < rows; ++row) {
      if (is_outside(row)) [[unlikely]]
        Reject(row, ErrorCode::kOutOfRange, std::string(message));
    }
  }

  template <typename From>
  void Decimals() {
    const Int128 most = PowerOfTen(type_.precision) - 1;
    RejectOutside<From>(-most, most, "the value has more digits than its column's type allows");
    type_.precision <= kMaxShortDecimalDigits ? Widen<From, int64_t>() : Widen<From, Int128>();
  }

  template <typename From>
  void Times(arrow::TimeUnit::type unit) {
    const auto per_second = static_cast<int64_t>(PowerOfTen(3 * unit));
    const int64_t factor = static_cast<int64_t>(PowerOfTen(type_.scale)) / per_second;
    if (type_.kind == Kind::kTime) {
      RejectOutside<From>(0, kSecondsPerDay * per_second - 1, "the value is no time of day");
    } else if (factor > 1) {
      RejectOutside<From>(INT64_MIN / factor, INT64_MAX / factor,
                          "the time is too far from 1970 to count in microseconds");
    }
    Widen<From, int64_t>(factor);
  }

  void FixedBytes() {
    const size_t width = from_.type->byte_width();
    const size_t size = type_.IsText() ? kUuidLength : width;
    ReusedBuffer offsets;
    int32_t* const ends = offsets.Take<int32_t>(from_.length + 1);
    for (int64_t row = 0; row <= from_.length; ++row) ends[row] = row * size;
    to_->buffers.push_back(offsets.buffer());
    if (!type_.IsText()) return to_->buffers.push_back(Adopt(1, from_.offset * width, from_.length * width));
    ReusedBuffer text;
    char* out = text.Take<char>(from_.length * size);
    for (int64_t row = 0; row < from_.length; ++row) {
      for (int index = 0; const uint8_t byte : At<std::array<uint8_t, 16>>(row)) {
        if (index >= 4 && index <= 10 && index % 2 == 0) *out++ = '-';
        for (const int digit : {byte >> 4, byte & 15}) *out++ = "0123456789abcdef"[digit];
        ++index;
      }
    }
    to_->buffers.push_back(text.buffer());
  }

  void Bytes() {
    ReusedBuffer buffer;
    int32_t* const ends = buffer.Take<int32_t>(from_.length + 1);
    const int32_t* const given = from_.length > 0 ? from_.GetValues<int32_t>(1) : &(ends[0] = 0);
    const int32_t first = given[0];
    for (int64_t row = 0, rows = from_.length; row <= rows; ++row) ends[row] = given[row] - first;
    const size_t size = ends[from_.length];
    to_->buffers.insert(to_->buffers.end(), {buffer.buffer(), Adopt(2, first, size)});
    if (type_.kind == Kind::kBinary) return;

    const std::string_view all(to_->GetValues<char>(2, 0), size);
    const auto cuts_a_character = [&](size_t end) { return end < size && IsContinuationByte(all[end]); };
    const bool is_utf8 = simdutf::validate_ascii(all.data(), size) ||
                         (IsUtf8(all) && std::none_of(ends, ends + from_.length, cuts_a_character));
    for (int64_t row = 0; (!is_utf8 || !type_.IsText()) && row < from_.length; ++row) {
      if (!IsValid(*to_, row)) continue;
      if (!IsUtf8(BytesAt(*to_, row))) {
        Reject(row, ErrorCode::kInvalidEncoding,
               "expected UTF-8 text; a field of type binary takes any bytes");
      } else if (auto fault = type_.IsText() ? std::nullopt : CheckJson(BytesAt(*to_, row))) {
        Reject(row, fault->code, fault->message);
      }
    }
  }

  static constexpr size_t kUuidLength = 36;

  const arrow::ArrayData& from_;
  Type type_;
  std::vector<CellFault>& faults_;
  ColumnPtr to_;
};

ColumnPtr WithValues(const arrow::ArrayData& column, const TypePtr& type, const ReusedBuffer& values) {
  return arrow::ArrayData::Make(type, column.length, {column.buffers[0], values.buffer()},
                                column.GetNullCount(), column.offset);
}

ColumnPtr UuidsOf(const arrow::ArrayData& texts) {
  ReusedBuffer buffer;
  char* const bytes = buffer.Take<char>(16 * (texts.offset + texts.length)) + 16 * texts.offset;
  for (int64_t row = 0; row < texts.length; ++row) {
    std::string digits(IsValid(texts, row) ? BytesAt(texts, row) : "");
    std::erase(digits, '-');
    digits.resize(32, '0');
    DecodeHex(digits).value_or("").copy(bytes + 16 * row, 16);
  }
  return WithValues(texts, arrow::extension::uuid(), buffer);
}

}  // namespace

bool HasMargins(const arrow::Buffer* buffer) {
  static const std::type_info& kReused = []() -> const std::type_info& {
    ReusedBuffer sample;
    sample.Take<char>(0);
    const arrow::Buffer& memory = *sample.buffer();
    return typeid(memory);
  }();
  return buffer != nullptr && typeid(*buffer) == kReused;
}

bool IsNested(const arrow::DataType& type) { return arrow::is_nested(type.id()); }

Result<Field> FieldOfNative(const std::shared_ptr<arrow::Field>& native) {
  const Result<TypePtr> plain = Plain(native->type());
  if (const Refusal* refusal = RefusalOf(plain.status())) {
    return Refuse({refusal->code, Formatted("the column {} {}", Quoted(native->name()), refusal->message), 0,
                   native->name()});
  }
  ARROW_RETURN_NOT_OK(plain.status());
  return Field{
      .name = native->name(), .declared_type = CarrierOf(**plain), .native = native->WithType(*plain)};
}

Result<ColumnPtr> FromNative(const ColumnPtr& column, std::vector<CellFault>& faults) {
  ARROW_ASSIGN_OR_RAISE(TypePtr type, Plain(column->type));
  const Type carrier = CarrierOf(*type);
  if (type->id() == Id::HALF_FLOAT) type = arrow::float32();
  if (type->id() == Id::DATE64) type = arrow::date32();
  if (type->id() == Id::NA || (arrow::is_decimal(type->id()) && carrier.IsText())) type = arrow::utf8();
  if (type->id() == Id::DECIMAL256) type = arrow::decimal128(carrier.precision, carrier.scale);
  ARROW_ASSIGN_OR_RAISE(ColumnPtr plain, Cast(column, type));
  return IsNested(*type) ? plain : Widener(plain, faults).Run();
}

std::shared_ptr<arrow::Field> StoredFieldOf(const Field& field) {
  if (field.native) {
    const bool is_nullable = !field.mandatory || field.native->type()->id() == Id::NA;
    return field.native->WithName(field.name)->WithNullable(is_nullable);
  }
  return arrow::field(field.name, ArrowTypeOf(field.type()), /*nullable=*/!field.mandatory);
}

Result<ColumnPtr> ToStored(const ColumnPtr& column, const TypePtr& stored) {
  if (column->type->Equals(*stored)) return column;
  if (IsUuid(*stored)) return UuidsOf(*column);
  if (stored->id() == Id::NA)
    return arrow::ArrayData::Make(stored, column->length, {nullptr}, column->length);
  if (column->type->id() == Id::DECIMAL64 && stored->id() == Id::DECIMAL128 &&
      CarrierOf(*stored).scale == CarrierOf(*column->type).scale) {
    ReusedBuffer wide;
    std::copy_n(column->GetValues<int64_t>(1), column->length,
                wide.Take<Int128>(column->offset + column->length) + column->offset);
    return WithValues(*column, stored, wide);
  }
  return Cast(column, stored);
}

}  // namespace flatbed
