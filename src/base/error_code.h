// The stable names of what can be wrong with an input. Reports and rejects carry them, and
// docs/errors.md explains them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace flatbed {

enum class ErrorCode : uint8_t {
  // A value
  kMandatory,
  kInvalidValue,
  kOutOfRange,
  kPrecisionLoss,
  kInvalidEncoding,
  kDaylightSaving,
  kUnwritable,
  kOverflow,
  kDivisionByZero,
  // A check
  kMin,
  kMax,
  kMinLength,
  kMaxLength,
  kMatches,
  kOneOf,
  kUnique,
  kRule,
  kDuplicateKey,
  kNullWatermark,
  kDatabase,
  // A record
  kFieldCount,
  kBadQuote,
  kRecordLength,
  kRecordTooLarge,
  kRecordType,
  kMalformedJson,
  // The file
  kRecordOrder,
  kControl,
  kAmbiguous,
  kNoHeader,
  kMissingColumn,
  kExtraColumn,
  kDuplicateColumn,
  kWrongFormat,
  kDamagedCompression,
  kDamagedFile,
  kBadSignature,
  kUnsupported,
  kSchemaMismatch,
  kLimitExceeded,
  kShrink,
  // A feed
  kChangedFile,
  kDuplicateFile,
  kLateFile,
  kHeldBack,
};

constexpr std::string_view NameOf(ErrorCode code) {
  using enum ErrorCode;
  switch (code) {
      // clang-format off
    case kMandatory:          return "mandatory";
    case kInvalidValue:       return "invalid_value";
    case kOutOfRange:         return "out_of_range";
    case kPrecisionLoss:      return "precision_loss";
    case kInvalidEncoding:    return "invalid_encoding";
    case kDaylightSaving:     return "daylight_saving";
    case kUnwritable:         return "unwritable";
    case kOverflow:           return "overflow";
    case kDivisionByZero:     return "division_by_zero";
    case kMin:                return "min";
    case kMax:                return "max";
    case kMinLength:          return "min_length";
    case kMaxLength:          return "max_length";
    case kMatches:            return "matches";
    case kOneOf:              return "one_of";
    case kUnique:             return "unique";
    case kRule:               return "rule";
    case kDuplicateKey:       return "duplicate_key";
    case kNullWatermark:      return "null_watermark";
    case kDatabase:           return "database";
    case kFieldCount:         return "field_count";
    case kBadQuote:           return "bad_quote";
    case kRecordLength:       return "record_length";
    case kRecordTooLarge:     return "record_too_large";
    case kRecordType:         return "record_type";
    case kMalformedJson:      return "malformed_json";
    case kRecordOrder:        return "record_order";
    case kControl:            return "control";
    case kAmbiguous:          return "ambiguous";
    case kNoHeader:           return "no_header";
    case kMissingColumn:      return "missing_column";
    case kExtraColumn:        return "extra_column";
    case kDuplicateColumn:    return "duplicate_column";
    case kWrongFormat:        return "wrong_format";
    case kDamagedCompression: return "damaged_compression";
    case kDamagedFile:        return "damaged_file";
    case kBadSignature:       return "bad_signature";
    case kUnsupported:        return "unsupported";
    case kSchemaMismatch:     return "schema_mismatch";
    case kLimitExceeded:      return "limit_exceeded";
    case kShrink:             return "shrink";
    case kChangedFile:        return "changed_file";
    case kDuplicateFile:      return "duplicate_file";
    case kLateFile:           return "late_file";
    case kHeldBack:           return "held_back";
      // clang-format on
  }
  std::unreachable();
}

// What is wrong with a value or a record. The message never holds the value, so that rows with the
// same cause can be counted together.
struct Fault {
  ErrorCode code;
  std::string message;
};

}  // namespace flatbed
