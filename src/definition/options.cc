#include "definition/options.h"

#include "base/limits.h"
#include "definition/apply.h"
#include "definition/option_makers.h"

namespace flatbed {
namespace {

using namespace option_makers;

auto Characters(auto member) { return Into(member, Takes::kText, read::TokenOf); }
auto DecimalMark(auto group) {
  return Into(Nested{group, &NumberKeys::decimal_mark}, Takes::kText, read::DecimalMarkOf);
}
auto ThousandsMark(auto group) {
  return Into(Nested{group, &NumberKeys::thousands_mark}, Takes::kText, read::ThousandsMarkOf);
}
auto Check(auto member) { return Nested{&Field::checks, member}; }
auto Key(auto member) { return Nested{&Definition::openpgp, member}; }
auto CenturyStart(auto member) { return Into(member, Takes::kNumberOrText, read::CenturyOf); }

auto HandingOn(auto member) {
  return [=](const Definition& source, Definition& target) { target.*member = source.*member; };
}

}  // namespace

std::span<const Option<Definition>> DefinitionOptions() {
  using D = Definition;
  static const Topic kAny{.title = "Every file"};
  static const Topic kText{.title = "Text files", .formats = {"delimited", "fixed", "json"}};
  static const Topic kLines{.title = "Delimited and fixed-length text", .formats = {"delimited", "fixed"}};
  static const Topic kDelimited{.title = "Delimited text", .formats = {"delimited"}};
  static const Topic kFixed{.title = "Fixed-length text", .formats = {"fixed"}};
  static const Topic kJson{.title = "JSON", .formats = {"json"}};
  static const Topic kTyped{.title = "Parquet, Avro, ORC and Delta",
                            .formats = {"parquet", "avro", "orc", "delta"}};
  static const Topic kParquet{.title = "Parquet and Delta", .formats = {"parquet", "delta"}};
  static const Topic kAvro{.title = "Avro", .formats = {"avro"}};
  static const Topic kDelta{.title = "Delta", .formats = {"delta"}};
  static const Topic kFolder{.title = "A folder as the target"};
  static const Topic kPlace{.title = "Where the files live"};
  static const Topic kOpenPgp{.title = "OpenPGP"};
  static const Topic kDatabase{.title = "Databases"};
  static const Topic kLoads{.title = "A table as the target"};
  // clang-format off
  static const std::vector<Option<D>> kOptions = {
    {"name", &kAny, Text(&D::name), "", "What the definition is called."},
    {"format", &kAny, Choice<std::string>(&D::format, {"delimited", "fixed", "json", "parquet", "avro", "orc", "delta", "binary"}),
     "`fixed` if every field has a `length`, else by the extension",
     "The file's format."},
    {"fields", &kAny, Into(&D::fields, Takes::kFields, FieldsOf), "the file's columns, with inferred types",
     "The columns, in the order of the output. Their keys are listed under Fields."},
    {"extra_columns", &kAny, Choice<ExtraColumns>(&D::extra_columns, {"reject", "ignore", "keep"}), "`reject`",
     "What becomes of columns that `fields` does not name. Kept columns follow the named ones."},
    {"infer_types", &kAny, Flag(&D::infer_types), "`true` without `fields`, else `false`",
     "Whether columns that state no `type` get one from their values, or are strings."},
    {"rules", &kAny, Into(&D::rules, Takes::kRules, RulesOf), "", "Conditions across fields. Their keys are listed under Rules."},
    {"unique", &kAny, Into(&D::unique, Takes::kKeys, read::KeysOf), "",
     "Fields that no two rows may share all at once, as `[branch, number]`, or a list of such lists."},
    {"on_error", &kAny, Choice<OnError>(&D::on_error, {"reject_file", "reject_rows"}), "`reject_file`",
     "Whether a bad row refuses the whole source, or is left out and kept among the rejects."},
    {"max_rejects", &kAny, Into(&D::max_rejects, Takes::kNumberOrText, read::RejectLimitOf), "`10%`",
     "With `reject_rows`: the count, or share of the rows read, that may be rejected. Never every row."},
    {"century_start", &kAny, CenturyStart(&D::century), "",
     "The `century_start` of fields that state none."},
    {"timezone", &kAny, Text(&D::timezone), "for `datetime_as: local`, the machine's zone",
     "An IANA zone such as `Europe/Oslo`. A source reads a `timestamp` without an offset in it, and "
     "`datetime_as: local` reads a `datetime` in it.", HandingOn(&D::timezone)},
    {"dst", &kAny, Choice<Dst>(&D::dst, {"reject", "earlier", "later"}), "`reject`",
     "For a local time that daylight saving skips or repeats: a row error, or one of its two possible instants.",
     HandingOn(&D::dst)},

    {"encoding", &kText, Text(&D::encoding), "UTF-8, or what a byte order mark says",
     "Any ICU name, such as `windows-1252`, `utf-16`, `shift_jis` or `ibm037`. `utf-8-sig` writes a byte order mark."},
    {"row_delimiter", &kText, Characters(&D::row_delimiter), "LF, CRLF and CR are read; LF is written",
     "What ends a record: any text, `lf`, `crlf`, `cr` or hex bytes. Fixed length also takes `\"\"`, for no line ends."},

    {"header", &kLines, Flag(&D::header), "worked out for delimited text, and written; `false` for fixed length and `records`",
     "Whether a line names the columns."},
    {"header_line", &kLines, Number(&D::header_line, 0), "worked out for delimited text, else the first line that is not blank",
     "The line that names the columns, or 0 for none. Lines above it are skipped."},
    {"header_lines", &kLines, Number(&D::header_lines, 1, 100), "`1`",
     "How many lines the header takes. The parts of a name are joined by a space."},
    {"first_data_row", &kLines, Number(&D::first_data_row, 1), "the line after the header",
     "The line on which data starts. If it equals `header_line`, the header is also a row."},
    {"footer_lines", &kLines, Number(&D::footer_lines, 0), "`0`",
     "How many lines at the end are no data. Blank lines are not counted."},
    {"null_values", &kLines, Into(&D::null_values, Takes::kTextList, read::TextList), "`[\"\"]`",
     "The spellings of null; the first is the one written. In a string field, a quoted value is never null."},
    {"decimal_mark", &kLines, DecimalMark(&D::number), "worked out; a point is written", "The `decimal_mark` of fields that state none."},
    {"thousands_mark", &kLines, ThousandsMark(&D::number), "worked out; none is written", "The `thousands_mark` of fields that state none."},
    {"records", &kLines, Into(&D::records, Takes::kRecords, RecordTypesOf), "",
     "In place of `fields`, for a file with several kinds of record. Their keys are listed under Record types."},
    {"record", &kLines, Text(&D::record), "the one type that is no header, trailer, parent or filler",
     "The type among `records` whose rows are copied. All types are checked."},

    {"delimiter", &kDelimited, Characters(&D::delimiter), "worked out; a comma is written, or a tab for `.tsv`",
     "What separates fields: any text, `tab`, `space`, or bytes of the file's encoding such as `0x1F1E`."},
    {"quote", &kDelimited, Characters(&D::quote), "`\"`",
     "The ASCII character that encloses a value, or `\"\"` for none. It opens only at a field's start."},
    {"escape", &kDelimited, Characters(&D::escape), "none: quotes are doubled",
     "The ASCII character that protects a following delimiter, quote or escape. Anywhere else it is text."},
    {"keep_escape", &kDelimited, Flag(&D::keep_escape), "`false`", "Whether the escape stays in the value."},
    {"multiline", &kDelimited, Flag(&D::multiline), "`true`", "Whether a quoted value may hold line breaks."},
    {"empty_rows", &kDelimited, Choice<EmptyRows>(&D::empty_rows, {"skip", "keep"}), "`skip`",
     "Whether a line of bare delimiters is skipped and counted, or is a row of nulls."},
    {"spreadsheet", &kDelimited, Flag(&D::spreadsheet), "`false`",
     "Whether a target is written for Excel: with a byte order mark, CRLF, a space in datetimes, and an "
     "apostrophe before text that would open as a formula."},

    {"length_unit", &kFixed, Choice<LengthUnit>(&D::length_unit, {"characters", "bytes"}), "`characters`",
     "What `start` and `length` count: Unicode code points, or bytes of the file's encoding."},

    {"path", &kJson, Text(&D::path), "the top of the file",
     "Where the array of records stands in the document, such as `data.items`."},

    {"compression", &kTyped, Choice<std::string>(&D::compression, {"snappy", "zstd", "gzip", "deflate", "zlib", "brotli", "lz4", "bzip2", "xz", "none", "uncompressed"}),
     "`snappy`", "The codec inside the file. Each format has [only some](formats.md#compression).", HandingOn(&D::compression)},

    {"encodings", &kParquet, Choice<ParquetEncodings>(&D::encodings, {"compatible", "compact"}), "`compatible`",
     "`compatible` is plain and dictionary pages. `compact` adds the delta and byte-stream-split encodings, "
     "which are smaller and quicker, and which older Spark and Synapse refuse.", HandingOn(&D::encodings)},
    {"datetime_as", &kParquet, Choice<DateTimeAs>(&D::datetime_as, {"keep", "local", "utc", "string"}), "the connection's, or `keep`",
     "What becomes of a `datetime`: a timestamp not adjusted to UTC, an instant read in `timezone`, "
     "an instant read as UTC, or ISO text.", HandingOn(&D::datetime_as)},

    {"reader_schema", &kAvro, Text(&D::reader_schema), "the file's own schema",
     "An `.avsc` file. A source is read as that schema, by Avro's rules of resolution, and a target is written with it."},

    {"version", &kDelta, Number(&D::version, 0, INT64_MAX), "the latest", "The version of the table to read."},
    {"app_id", &kDelta, Text(&D::app_id), "",
     "Names the writer in the table's log. A copy whose `app_version` the table has reached writes nothing."},
    {"app_version", &kDelta, Number(&D::app_version, 0, INT64_MAX), "required by `app_id`", "The number of this write among those of `app_id`."},

    {"connection", &kPlace, Text(&D::connection), "", "A name in [`connections.yaml`](connections.md). The location is then relative to it."},
    {"location", &kPlace, Text(&D::location), "", "The folder in which such files live. The name of a source or target is then relative to it."},
    {"extension", &kPlace, Text(&D::extension), "",
     "What follows the dot in their names. A bare name, `table` and `tables` then stand for such files."},

    {"decrypt_with", &kOpenPgp, Text(Key(&OpenPgpKeys::decrypt_with)), "", "The file of a private key. A source must be encrypted to it."},
    {"verify_with", &kOpenPgp, Text(Key(&OpenPgpKeys::verify_with)), "", "A file of public keys. A source must be signed by one of them."},
    {"encrypt_to", &kOpenPgp, Texts(Key(&OpenPgpKeys::encrypt_to)), "", "The files of the public keys to which a target is encrypted."},
    {"sign_with", &kOpenPgp, Text(Key(&OpenPgpKeys::sign_with)), "", "The file of the private key with which a target is signed."},
    {"passphrase", &kOpenPgp, Text(Key(&OpenPgpKeys::passphrase)), "",
     "Of the private key, or without one, of the file itself. Best written as `${NAME}`, which reads the environment."},

    {"table", &kDatabase, Text(&D::table), "in a target, the name of the source's definition, table or file",
     "A table or view, as `name` or `schema.name`. A part that holds a dot stands in double quotes."},
    {"query", &kDatabase, Text(&D::query), "", "A query whose rows are the source. It cannot write."},
    {"tables", &kDatabase, Into(&D::tables, Takes::kTextList, read::ChoicesOf), "",
     "Many source tables, by names or patterns such as `sales.*`. Each goes to a table, file or folder of its own name."},
    {"parallel_tables", &kDatabase, Number(&D::parallel_tables, 1, 64), "`1`", "How many of `tables` are copied at once."},

    {"schema", &kLoads, Text(&D::schema), "the database's default; with `tables`, the source's",
     "The schema of a target table whose name has none."},
    {"table_prefix", &kLoads, Text(&D::table_prefix), "", "What goes before the name that a target takes from its source."},
    {"schema_changes", &kLoads, Choice<SchemaChanges>(&D::schema_changes, {"own", "allow", "refuse"}), "`own`",
     "Whether columns are added and widened to fit the rows: only in tables that Flatbed created, in any, or in none."},
    {"duplicate_keys", &kLoads, Choice<DuplicateKeys>(&D::duplicate_keys, {"reject", "last"}), "`reject`",
     "In a merge, whether differing rows of one key in one input are errors, or the last one counts."},
    {"allow_shrink", &kLoads, Flag(&D::allow_shrink), "`false`",
     "Whether a table may be replaced by no rows, and a feed's target by under half of its last load's."},

    {"partition_by", &kFolder, Into(&D::partition_by, Takes::kTextList, read::ChoicesOf), "",
     "Columns whose values name the folders, as in `year=2024/`, and are left out of the files."},
    {"max_file_size", &kFolder, Into(&D::max_file_size, Takes::kNumberOrText, read::ByteCountOf), "no limit",
     "The size at which the next file starts, such as `128MB` or `1GiB`."},
    {"max_file_rows", &kFolder, Number(&D::max_file_rows, 1, INT64_MAX), "no limit", "The most rows that a file may have."},
  };
  // clang-format on
  return kOptions;
}

std::span<const Option<Field>> FieldOptions() {
  static const Topic kAny{.title = "Fields"};
  static const Topic kChecks{.title = "Checks of a field"};
  static const Topic kNumbers{.title = "Number fields"};
  static const Topic kFixed{.title = "Fields of fixed length", .formats = {"fixed"}};
  // clang-format off
  static const std::vector<Option<Field>> kOptions = {
    {"name", &kAny, Text(&Field::name), "required",
     "The column's name. A header matches it whatever its case, outer spaces and position."},
    {"type", &kAny, Into(&Field::declared_type, Takes::kType, read::TypeOf), "`string`; in a target, the source's type",
     "`string`, `integer`, `decimal(p,s)`, `number`, `float`, `boolean`, `date`, `time`, `time(9)`, `datetime`, `datetime(9)`, "
     "`timestamp`, `timestamp(9)`, `binary` or `json`."},
    {"path", &kAny, Text(&Field::path), "the `name`",
     "Where the value stands in a nested record, such as `customer.address.city` or `lines[0].price`."},
    {"pattern", &kAny, Text(&Field::pattern), "worked out; ISO 8601 is written",
     "How a date or time is spelled, in Unicode pattern letters: `M/d/yyyy`, `dd-MMM-yy HH:mm:ss.SSS XXX`."},
    {"century_start", &kAny, CenturyStart(&Field::century), "required by `yy`",
     "The first of the hundred years that `yy` can mean, or `past` for the hundred years that end today."},
    {"default", &kAny, Text(&Field::default_value), "",
     "The value of every row when the file lacks the column. It fills nothing else."},
    {"sensitive", &kAny, Flag(&Field::sensitive), "`false`",
     "Whether the value is kept out of messages, reports and previews. They then show no source lines either."},

    {"mandatory", &kChecks, Flag(&Field::mandatory), "`false`",
     "Whether a null, an empty string or spaces alone are a row error. A null passes the other checks."},
    {"unique", &kChecks, Flag(&Field::unique), "`false`", "Whether a value that an earlier row has is a row error."},
    {"min", &kChecks, Text(Check(&CheckKeys::min)), "", "The least value allowed, spelled plainly or as the file does."},
    {"max", &kChecks, Text(Check(&CheckKeys::max)), "", "The greatest value allowed."},
    {"min_length", &kChecks, Number(Check(&CheckKeys::min_length), 0), "", "The fewest characters that the value's text may have."},
    {"max_length", &kChecks, Number(Check(&CheckKeys::max_length), 0), "", "The most characters that it may have."},
    {"matches", &kChecks, Text(Check(&CheckKeys::matches)), "", "A regular expression (RE2) that the value's whole text must match."},
    {"one_of", &kChecks, Into(Check(&CheckKeys::one_of), Takes::kTextList, read::ChoicesOf), "",
     "The values allowed. Letter case matters."},

    {"decimal_mark", &kNumbers, DecimalMark(&Field::number), "the file's", "`.` or `,`."},
    {"thousands_mark", &kNumbers, ThousandsMark(&Field::number), "the file's",
     "What may stand between groups of three digits: `,`, `.`, `space`, `'`, or `\"\"` for nothing."},
    {"implied_decimals", &kNumbers, Number(Nested{&Field::number, &NumberKeys::implied_decimals}, 0, kMaxDecimalDigits), "`0`",
     "How many of the last digits are decimals, in a number that has no decimal mark: with 2, `0012345` is 123.45."},
    {"sign", &kNumbers, Choice<Sign>(Nested{&Field::number, &NumberKeys::sign}, {"leading", "trailing", "parentheses", "overpunch"}),
     "`leading`", "How minus 121 is spelled: `-121`, `121-`, `(121)`, or with COBOL's signed last digit, `12J`."},

    {"length", &kFixed, Number(&Field::length, 1, kMaxRecordBytes), "required", "The field's width."},
    {"start", &kFixed, Number(&Field::start, 1, kMaxRecordBytes), "where the field before it ends",
     "The field's first position, from 1."},
    {"align", &kFixed, Choice<Align>(&Field::align, {"left", "right"}),
     "text is on the left; other types are read on either side, and numbers are written on the right",
     "The side on which the value stands. Padding is dropped from the other."},
    {"pad", &kFixed, Characters(&Field::pad), "a space", "The ASCII character that fills the rest of the field."},
  };
  // clang-format on
  return kOptions;
}

std::span<const Option<Rule>> RuleOptions() {
  static const Topic kAny{.title = "Rules"};
  // clang-format off
  static const std::vector<Option<Rule>> kOptions = {
    {"check", &kAny, Text(&Rule::check), "required",
     "A condition that every row must meet, as an expression. A null passes."},
    {"severity", &kAny, Choice<Severity>(&Rule::severity, {"info", "warning", "error"}), "`error`",
     "An error makes the row a bad one. The others are reported, and the row is kept."},
    {"message", &kAny, Text(&Rule::message), "the check itself", "What to say of a row that fails."},
  };
  // clang-format on
  return kOptions;
}

std::span<const Option<RecordType>> RecordOptions() {
  using R = RecordType;
  static const Topic kAny{.title = "Record types"};
  // clang-format off
  static const std::vector<Option<R>> kOptions = {
    {"name", &kAny, Text(&R::name), "required", "What `record`, `parent` and expressions call the type."},
    {"starts_with", &kAny, Text(&R::starts_with), "", "The text with which such a record starts."},
    {"matches", &kAny, Text(&R::matches), "",
     "A regular expression that such a record matches from its start. The first type that fits wins."},
    {"fields", &kAny, Into(&R::fields, Takes::kFields, FieldsOf), "required, except with `skip`",
     "The whole record, its prefix included."},
    {"parent", &kAny, Text(&R::parent), "the file",
     "The type under which such records stand. Its fields can be used in their expressions, and their "
     "`controls`, `occurs` and `position` hold within each parent."},
    {"occurs", &kAny, Choice<Occurs>(&R::occurs, {"any", "once", "optional"}),
     "`once` if its controls count or sum the records around it, else `any`",
     "How often the type stands in its parent: any number of times, exactly once, or at most once."},
    {"position", &kAny, Choice<Position>(&R::position, {"first", "last"}), "anywhere",
     "Where the type stands in its parent, filler aside."},
    {"skip", &kAny, Flag(&R::skip), "`false`", "Whether such records are filler, which is counted and not read."},
    {"controls", &kAny, Into(&R::controls, Takes::kControls, ControlsOf), "",
     "Fields with the expression that each must equal, such as `{total: \"sum(detail.amount)\"}`. "
     "In a target they are computed."},
    {"rules", &kAny, Into(&R::rules, Takes::kRules, RulesOf), "", "As the file's `rules`, for this type."},
    {"unique", &kAny, Into(&R::unique, Takes::kKeys, read::KeysOf), "", "As the file's `unique`, for this type."},
  };
  // clang-format on
  return kOptions;
}

}  // namespace flatbed
