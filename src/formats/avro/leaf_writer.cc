#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/float16.h>

#include <cmath>
#include <unordered_map>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/avro/uuid.h"
#include "formats/avro/value_writer.h"
#include "values/numbers.h"

namespace flatbed::avro {
namespace {

constexpr Misfit kOutOfRange{ErrorCode::kOutOfRange, "it is out of the range of its Avro type"};
constexpr Misfit kTooFine{ErrorCode::kPrecisionLoss, "its Avro type would round it"};
constexpr Misfit kNoSymbol{ErrorCode::kUnwritable, "it is no symbol of its Avro enum"};
constexpr Misfit kWrongSize{ErrorCode::kUnwritable, "it has not the size of its Avro fixed"};
constexpr Misfit kNoUuid{ErrorCode::kUnwritable, "it is no UUID"};
constexpr Misfit kNotNull{ErrorCode::kUnwritable, "its Avro type holds only null"};

// `write(buffers, index, out)` as a writer. If it cannot fail, it returns nothing.
template <typename Function>
WriterPtr Writing(Function write) {
  struct Writer final : ValueWriter {
    explicit Writer(Function&& given) : function(std::move(given)) {}
    const Misfit* WriteValue(int64_t index, Pile<char>& out) override {
      if constexpr (std::is_void_v<decltype(function(buffers_, index, out))>) {
        function(buffers_, index, out);
        return nullptr;
      } else {
        return function(buffers_, index, out);
      }
    }
    Function function;
  };
  return std::make_unique<Writer>(std::move(write));
}

// The decimals of a second.
int DigitsOf(Logical logical) {
  const std::string_view name = Spelling(logical);
  return name.ends_with("millis") ? 3 : name.ends_with("micros") ? 6 : name.ends_with("nanos") ? 9 : 0;
}

// Likewise. Nothing if the type does not mean what the logical type does.
std::optional<int> DigitsOf(const arrow::DataType& type, Logical logical) {
  const std::string_view name = Spelling(logical);
  if (const auto* time = dynamic_cast<const arrow::TimeType*>(&type))
    return name.starts_with("time-") ? std::optional(3 * time->unit()) : std::nullopt;
  if (const auto* stamp = dynamic_cast<const arrow::TimestampType*>(&type)) {
    const bool suits = name.starts_with(stamp->timezone().empty() ? "local-" : "timestamp-");
    return suits ? std::optional(3 * stamp->unit()) : std::nullopt;
  }
  const bool is_count = arrow::is_integer(type.id()) || type.id() == arrow::Type::DURATION;
  const bool suits =
      logical == Logical::kDate ? type.id() == arrow::Type::DATE32 : logical == Logical::kNone && is_count;
  return suits ? std::optional(0) : std::nullopt;
}

template <typename T>
WriterPtr Integers(bool is_int, int more_digits) {
  if (more_digits == 0 && (!is_int || std::in_range<int32_t>(std::numeric_limits<T>::max())))
    return Writing(
        [](const Buffers& from, int64_t index, Pile<char>& out) { PutLong(from.At<T>(index), out); });
  const auto factor = static_cast<int64_t>(PowerOfTen(more_digits));
  const auto divisor = static_cast<int64_t>(PowerOfTen(-more_digits));
  return Writing([=](const Buffers& from, int64_t index, Pile<char>& out) -> const Misfit* {
    int64_t value = 0;
    if (__builtin_mul_overflow(from.At<T>(index), factor, &value)) return &kOutOfRange;
    if (divisor > 1) {
      if (value % divisor != 0) return &kTooFine;
      value /= divisor;
    }
    PutLong(value, out);
    return is_int && !std::in_range<int32_t>(value) ? &kOutOfRange : nullptr;
  });
}

WriterPtr Integers(const Node& node, const arrow::DataType& type) {
  const std::optional<int> digits = DigitsOf(type, node.logical);
  if (!digits) return nullptr;
  const bool is_int = node.base == Base::kInt;
  const int more = DigitsOf(node.logical) - *digits;
  const bool is_unsigned = arrow::is_unsigned_integer(type.id());
  switch (type.byte_width()) {
    case 1:
      return is_unsigned ? Integers<uint8_t>(is_int, more) : Integers<int8_t>(is_int, more);
    case 2:
      return is_unsigned ? Integers<uint16_t>(is_int, more) : Integers<int16_t>(is_int, more);
    case 4:
      return is_unsigned ? Integers<uint32_t>(is_int, more) : Integers<int32_t>(is_int, more);
    default:
      return is_unsigned ? nullptr : Integers<int64_t>(is_int, more);
  }
}

// Exactly, or at least in its digits, as 0.1 does.
bool FitsFloat(double value) {
  const auto narrow = static_cast<float>(value);
  return narrow == value || std::isnan(value) || ParseFloat(Formatted("{}", narrow)) == value;
}

template <typename From, typename To>
WriterPtr FloatWriter() {
  return Writing([](const Buffers& from, int64_t index, Pile<char>& out) -> const Misfit* {
    const auto value = from.At<From>(index);
    PutRaw(static_cast<To>(value), out);
    if constexpr (sizeof(To) < sizeof(From)) {
      if (!FitsFloat(value)) return &kTooFine;
    }
    return nullptr;
  });
}

template <typename To>
WriterPtr FloatWriter(const arrow::DataType& type) {
  if (type.id() == arrow::Type::HALF_FLOAT) return FloatWriter<arrow::util::Float16, To>();
  if (type.id() == arrow::Type::FLOAT) return FloatWriter<float, To>();
  return type.id() == arrow::Type::DOUBLE ? FloatWriter<double, To>() : nullptr;
}

// Two's complement with the high byte first: in as few bytes as hold it, or in those of a fixed.
WriterPtr DecimalWriter(const Node& node, const arrow::DataType& type) {
  const auto* const decimal = dynamic_cast<const arrow::DecimalType*>(&type);
  if (decimal == nullptr && type.id() != arrow::Type::UINT64) return nullptr;
  if (node.scale != (decimal ? decimal->scale() : 0) ||
      node.precision < (decimal ? decimal->precision() : 20))
    return nullptr;
  const size_t width = type.byte_width();
  if (decimal != nullptr && width == sizeof(int64_t) && node.base == Base::kBytes) {
    return Writing([](const Buffers& from, int64_t index, Pile<char>& out) {
      const auto value = from.At<int64_t>(index);
      const size_t size = std::bit_width(static_cast<uint64_t>(value ^ value >> 63)) / 8 + 1;
      char* const at = out.Room(1 + sizeof value);
      *at = static_cast<char>(2 * size);
      StoreAs(at + 1, std::byteswap(static_cast<uint64_t>(value) << (64 - 8 * size)));
      out.Advance(1 + size);
    });
  }
  return Writing([width, is_signed = decimal != nullptr, fixed_size = node.size](
                     const Buffers& from, int64_t index, Pile<char>& out) -> const Misfit* {
    const auto* const low_first = reinterpret_cast<const int8_t*>(from.values + index * width);
    const int sign = is_signed ? low_first[width - 1] >> 7 : 0;
    const auto byte_at = [&](size_t place) -> int { return place < width ? low_first[place] : sign; };
    size_t size = width + 1;
    while (size > 1 && byte_at(size - 1) == sign && byte_at(size - 2) >> 7 == sign) --size;
    if (fixed_size == 0) PutLong(static_cast<int64_t>(size), out);
    for (size_t place = std::max(size, fixed_size); place-- > 0;) out.Push(static_cast<char>(byte_at(place)));
    return fixed_size > 0 && size > fixed_size ? &kOutOfRange : nullptr;
  });
}

void PutUuid(std::string_view bytes, const Node& node, Pile<char>& out) {
  node.base == Base::kFixed ? out.Append(bytes) : PutBytes(std::string_view(UuidText(bytes)), out);
}

WriterPtr FixedBytes(const Node& node, const arrow::DataType& type) {
  const size_t width = type.byte_width();
  const auto at = [width](const Buffers& from, int64_t index) {
    return std::string_view(from.values + index * width, width);
  };
  if (node.logical == Logical::kUuid && width == kUuidBytes)
    return Writing([at, &node](const Buffers& from, int64_t index, Pile<char>& out) {
      PutUuid(at(from, index), node, out);
    });
  if (node.base == Base::kBytes)
    return Writing(
        [at](const Buffers& from, int64_t index, Pile<char>& out) { PutBytes(at(from, index), out); });
  if (node.base != Base::kFixed || node.size != width) return nullptr;
  return Writing([at](const Buffers& from, int64_t index, Pile<char>& out) { out.Append(at(from, index)); });
}

WriterPtr SymbolWriter(const Node& node) {
  std::unordered_map<std::string_view, int64_t> places;
  for (int64_t place = 0; const std::string& symbol : node.symbols) places.emplace(symbol, place++);
  return Writing(
      [places = std::move(places)](const Buffers& from, int64_t index, Pile<char>& out) -> const Misfit* {
        const auto found = places.find(from.VariableAt(index));
        if (found == places.end()) return &kNoSymbol;
        PutLong(found->second, out);
        return nullptr;
      });
}

WriterPtr VariableBytes(const Node& node, bool is_text) {
  if (node.base == Base::kEnum) return is_text ? SymbolWriter(node) : nullptr;
  if (node.logical == Logical::kUuid && is_text) {
    return Writing([&node](const Buffers& from, int64_t index, Pile<char>& out) -> const Misfit* {
      const auto bytes = UuidBytes(from.VariableAt(index));
      if (bytes) PutUuid({bytes->data(), kUuidBytes}, node, out);
      return bytes ? nullptr : &kNoUuid;
    });
  }
  if (node.base == Base::kFixed) {
    return Writing([size = node.size](const Buffers& from, int64_t index, Pile<char>& out) -> const Misfit* {
      out.Append(from.VariableAt(index));
      return from.VariableAt(index).size() == size ? nullptr : &kWrongSize;
    });
  }
  if (node.base == Base::kString && !is_text) return nullptr;
  return Writing([](const Buffers& from, int64_t index, Pile<char>& out) {
    const std::string_view bytes = from.VariableAt(index);
    constexpr ptrdiff_t kShort = 32;
    if (std::ssize(bytes) > kShort || from.bytes_end - bytes.data() < kShort) return PutBytes(bytes, out);
    char* const at = out.Room(1 + kShort);
    *at = static_cast<char>(2 * bytes.size());
    std::memcpy(at + 1, bytes.data(), kShort);
    out.Advance(1 + bytes.size());
  });
}

}  // namespace

WriterPtr MakeLeafWriter(const Node& node, const arrow::DataType& type) {
  if (node.logical == Logical::kDecimal) return DecimalWriter(node, type);
  const arrow::Type::type id = type.storage_id();
  switch (node.base) {
    case Base::kNull:
      return Writing(
          [](const Buffers& /*from*/, int64_t /*index*/, Pile<char>& /*out*/) { return &kNotNull; });
    case Base::kBoolean:
      if (id != arrow::Type::BOOL) return nullptr;
      return Writing([](const Buffers& from, int64_t index, Pile<char>& out) {
        PutRaw(static_cast<char>(from.values[index / 8] >> index % 8 & 1), out);
      });
    case Base::kInt:
    case Base::kLong:
      return Integers(node, type);
    case Base::kFloat:
      return FloatWriter<float>(type);
    case Base::kDouble:
      return FloatWriter<double>(type);
    default:
      if (id == arrow::Type::FIXED_SIZE_BINARY) return FixedBytes(node, type);
      return arrow::is_binary_like(id) ? VariableBytes(node, id == arrow::Type::STRING) : nullptr;
  }
}

}  // namespace flatbed::avro
