#include "values/arrow_types.h"

#include <arrow/extension/json.h>
#include <arrow/type_traits.h>

#include <atomic>

#include "base/scratch.h"

namespace flatbed {

std::shared_ptr<arrow::DataType> ArrowTypeOf(const Type& type) {
  const auto unit = type.scale == 9 ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  switch (type.kind) {
      // clang-format off
    case Kind::kString: return arrow::utf8();
    case Kind::kInteger: return arrow::int64();
    case Kind::kFloat: return arrow::float64();
    case Kind::kBoolean: return arrow::boolean();
    case Kind::kDate: return arrow::date32();
    case Kind::kTime: return arrow::time64(unit);
    case Kind::kDateTime: return arrow::timestamp(unit);
    case Kind::kTimestamp: return arrow::timestamp(unit, "UTC");
    case Kind::kBinary: return arrow::binary();
    case Kind::kJson: return arrow::extension::json();
    // clang-format on
    case Kind::kDecimal:
      return type.precision <= kMaxShortDecimalDigits ? arrow::decimal64(type.precision, type.scale)
                                                      : arrow::decimal128(type.precision, type.scale);
  }
  std::unreachable();
}

Result<Type> TypeOf(const arrow::DataType& type) {
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type)) {
    const Type ours{.kind = Kind::kDecimal, .precision = decimal->precision(), .scale = decimal->scale()};
    if (ours.precision <= kMaxDecimalDigits && ArrowTypeOf(ours)->Equals(type)) return ours;
  }
  using enum Kind;
  if (arrow::is_nested(type.id())) return Type{.kind = kJson};
  for (const Kind kind : {kString, kInteger, kFloat, kBoolean, kDate, kBinary, kJson}) {
    if (ArrowTypeOf({.kind = kind})->Equals(type)) return Type{.kind = kind};
  }
  for (const Kind kind : {kTime, kDateTime, kTimestamp}) {
    for (const int scale : {6, 9}) {
      if (ArrowTypeOf({.kind = kind, .scale = scale})->Equals(type))
        return Type{.kind = kind, .scale = scale};
    }
  }
  return Status::NotImplemented("columns of the Arrow type ", type.ToString());
}

class ReusedBuffer::Memory final : public arrow::Buffer {
 public:
  Memory() : Buffer(nullptr, 0) {}

  char* Resize(size_t size) {
    if (size < static_cast<size_t>(size_) / 64) bytes_.ShrinkTo(size);
    data_ = reinterpret_cast<uint8_t*>(bytes_.Reserve(size));
    size_ = static_cast<int64_t>(size);
    capacity_ = static_cast<int64_t>(size + kMargin);
    return bytes_.data();
  }

 private:
  Scratch<char> bytes_;
};

char* ReusedBuffer::TakeBytes(size_t size) {
  if (buffer_.use_count() != 1) buffer_ = std::make_shared<Memory>();
  // use_count is a relaxed load, and the thread that let go of the buffer may just have read it.
  std::atomic_thread_fence(std::memory_order_acquire);
  return static_cast<Memory&>(*buffer_).Resize(size);
}

}  // namespace flatbed
