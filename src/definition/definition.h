// A definition: what a file looks like. Plain data, free to copy. options.cc declares the key behind
// each member, and load.h makes a Definition from YAML and KEY=VALUE settings.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "definition/type.h"

namespace arrow {
class Field;
}

namespace flatbed {

// Enumerators stand in the order of their option's choices.
enum class Align : uint8_t { kLeft, kRight };
enum class LengthUnit : uint8_t { kCharacters, kBytes };
enum class ExtraColumns : uint8_t { kReject, kIgnore, kKeep };
enum class EmptyRows : uint8_t { kSkip, kKeep };
enum class OnError : uint8_t { kRejectFile, kRejectRows };
enum class ParquetEncodings : uint8_t { kCompatible, kCompact };
enum class DateTimeAs : uint8_t { kKeep, kLocal, kUtc, kString };
enum class Dst : uint8_t { kReject, kEarlier, kLater };
enum class Sign : uint8_t { kLeading, kTrailing, kParentheses, kOverpunch };
enum class Severity : uint8_t { kInfo, kWarning, kError };
enum class Occurs : uint8_t { kAny, kOnce, kOptional };
enum class Position : uint8_t { kFirst, kLast };
enum class SchemaChanges : uint8_t { kOwn, kAllow, kRefuse };
enum class DuplicateKeys : uint8_t { kReject, kLast };

// A delimiter, quote, escape or pad: UTF-8 text, or (given in hex) bytes in the file's own encoding.
struct Token {
  std::string bytes;
  bool is_raw = false;
};

// The hundred years that `yy` can mean.
struct Century {
  int first_year = 0;
  bool ends_today = false;
};

// How many rows `on_error: reject_rows` may leave out.
struct RejectLimit {
  std::optional<int64_t> count;
  int64_t per_million = 100'000;  // where there is no count
};

// How a number is spelled. Without a decimal mark it is spelled plainly: with a point, and no groups.
struct NumberKeys {
  std::optional<char> decimal_mark;           // NUL allows none
  std::optional<std::string> thousands_mark;  // left out beside a decimal mark, any of the usual ones
  int64_t implied_decimals = 0;
  Sign sign = Sign::kLeading;

  bool operator==(const NumberKeys&) const = default;
};

// What a value must satisfy beyond its type.
struct CheckKeys {
  std::optional<std::string> min;
  std::optional<std::string> max;
  std::optional<int64_t> min_length;
  std::optional<int64_t> max_length;
  std::string matches;
  std::vector<std::string> one_of;

  bool operator==(const CheckKeys&) const = default;
};

struct Field {
  std::string name;
  std::optional<Type> declared_type;
  std::string path;
  std::string pattern;
  std::optional<Century> century;
  bool mandatory = false;
  bool unique = false;
  bool sensitive = false;
  std::optional<std::string> default_value;
  NumberKeys number;
  CheckKeys checks;
  std::optional<int64_t> start;
  std::optional<int64_t> length;
  std::optional<Align> align;
  std::optional<Token> pad;
  std::string place;  // "file:line", for messages

  // These are no keys. The type is worked out from the file:
  bool is_inferred = false;
  // Only a part of the file has borne out the type or spelling, so a value that does not fit is no error yet:
  bool is_guess = false;
  // A feed has kept the type from an earlier file, so a code such as 007 is no number, and a default is null:
  bool is_kept = false;
  // A bit for each word that a boolean may be. An inferred one keeps to one pair.
  uint32_t boolean_words = UINT32_MAX;
  // The column as a typed source had it, for as long as its type is left alone (values/native.h).
  std::shared_ptr<arrow::Field> native;

  Type type() const { return declared_type.value_or(Type{}); }
};

struct Rule {
  std::string check;
  Severity severity = Severity::kError;
  std::string message;
  std::string place;
};

// What a field must equal.
struct Control {
  std::string field;
  std::string expression;
  std::string place;
};

// Each is the fields of one key.
using UniqueKeys = std::vector<std::vector<std::string>>;

struct RecordType {
  std::string name;
  std::string starts_with;
  std::string matches;
  std::string parent;
  std::optional<Occurs> occurs;
  std::optional<Position> position;
  bool skip = false;
  std::vector<Field> fields;
  std::vector<Control> controls;
  std::vector<Rule> rules;
  UniqueKeys unique;
  std::string place;
};

// Each key is the path of a file. The first two are of a source, and the next two of a target.
struct OpenPgpKeys {
  std::string decrypt_with;
  std::string verify_with;
  std::vector<std::string> encrypt_to;
  std::string sign_with;
  std::string passphrase;  // of the private key; without one, of the file itself

  bool Decrypts() const { return !decrypt_with.empty() || (!passphrase.empty() && sign_with.empty()); }
  bool Encrypts() const {
    return !encrypt_to.empty() || (!passphrase.empty() && sign_with.empty() && decrypt_with.empty());
  }
  bool WrapsSource() const { return Decrypts() || !verify_with.empty(); }
  bool WrapsTarget() const { return Encrypts() || !sign_with.empty(); }
  bool operator==(const OpenPgpKeys&) const = default;
};

struct Definition {
  std::string name;
  std::string format;  // "database" for a table or query

  std::string encoding;
  std::optional<Token> row_delimiter;
  std::optional<bool> header;
  std::optional<int64_t> header_line;
  int64_t header_lines = 1;
  std::optional<int64_t> first_data_row;
  int64_t footer_lines = 0;
  std::vector<std::string> null_values{""};
  NumberKeys number;
  std::vector<RecordType> records;
  std::string record;

  std::optional<Token> delimiter;
  Token quote{.bytes = "\""};
  Token escape;
  bool keep_escape = false;
  bool multiline = true;
  EmptyRows empty_rows = EmptyRows::kSkip;
  bool spreadsheet = false;

  LengthUnit length_unit = LengthUnit::kCharacters;

  std::string path;
  std::string reader_schema;
  std::optional<int64_t> version;
  std::string app_id;
  std::optional<int64_t> app_version;

  std::string connection;
  std::string location;
  std::string extension;
  OpenPgpKeys openpgp;

  std::string table;
  std::string query;
  std::vector<std::string> tables;
  int64_t parallel_tables = 1;
  std::string schema;
  std::string table_prefix;
  SchemaChanges schema_changes = SchemaChanges::kOwn;
  DuplicateKeys duplicate_keys = DuplicateKeys::kReject;
  bool allow_shrink = false;

  std::vector<std::string> partition_by;
  std::optional<int64_t> max_file_size;
  std::optional<int64_t> max_file_rows;

  std::vector<Field> fields;
  ExtraColumns extra_columns = ExtraColumns::kReject;
  std::optional<bool> infer_types;
  std::vector<Rule> rules;
  UniqueKeys unique;
  std::optional<Century> century;
  OnError on_error = OnError::kRejectFile;
  RejectLimit max_rejects;

  std::string compression = "snappy";
  ParquetEncodings encodings = ParquetEncodings::kCompatible;
  DateTimeAs datetime_as = DateTimeAs::kKeep;
  std::string timezone;
  Dst dst = Dst::kReject;

  // Where each stated key stands: "file:line", or the flag that set it.
  std::map<std::string, std::string, std::less<>> places;
  std::string folder;  // of its file, to which the tables that it looks up are relative

  std::string PlaceOf(std::string_view key) const {
    const auto found = places.find(key);
    return found != places.end() ? found->second : "";
  }
  bool HasHeader() const {
    return header_line ? *header_line > 0 : header.value_or(format == "delimited" && records.empty());
  }
  bool InfersTypes() const { return infer_types.value_or(fields.empty() && records.empty()); }
  // Its own and those of its record types.
  std::vector<const Field*> AllFields() const {
    std::vector<const Field*> all;
    all.reserve(fields.size());
    for (const Field& field : fields) all.push_back(&field);
    for (const RecordType& type : records) {
      for (const Field& field : type.fields) all.push_back(&field);
    }
    return all;
  }
  bool HasSensitiveField() const {
    return openpgp.Decrypts() || std::ranges::any_of(AllFields(), &Field::sensitive);
  }
};

}  // namespace flatbed
