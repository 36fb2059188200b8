#include "replication/layout/data_file.h"

#include <arrow/util/uri.h>
#include <re2/re2.h>

#include "base/formatted.h"
#include "base/text.h"
#include "stores/compression.h"
#include "stores/listing.h"

namespace flatbed::replication::layout {

std::string DataFile::MetadataPath() const { return path.substr(0, path.rfind('/') + 1) + stem + ".dfm"; }

std::string_view StemOf(std::string_view name) {
  const bool has_two_dots = name.find('.') != name.rfind('.');
  if (has_two_dots && FileName::Of(name).compression != Compression::kNone)
    name = name.substr(0, name.rfind('.'));
  return name.substr(0, name.rfind('.'));
}

std::optional<DataFile::LoadNumber> LoadNumberOf(std::string_view stem) {
  if (!stem.starts_with("LOAD")) return std::nullopt;
  static const RE2 kSingle("LOAD[ _]?([[:xdigit:]]+)");
  static const RE2 kSegmented("LOAD_([[:xdigit:]]+)_([[:xdigit:]]+)");
  DataFile::LoadNumber number;
  const bool is_load = RE2::FullMatch(stem, kSingle, RE2::Hex(&number.counter)) ||
                       RE2::FullMatch(stem, kSegmented, RE2::Hex(&number.segment), RE2::Hex(&number.counter));
  return is_load ? std::optional(number) : std::nullopt;
}

bool IsNextCounter(int64_t counter, int64_t next) {
  const std::string digits = Formatted("{:x}", counter);
  const bool may_be_decimal = CountDigits(digits) == digits.size();
  return next - 1 == counter ||
         (may_be_decimal && Formatted("{:x}", next) == std::to_string(std::stoll(digits) + 1));
}

bool IsTimestampName(std::string_view stem) {
  constexpr size_t kDateDigits = 8;
  if (CountDigits(stem) != kDateDigits || !stem.substr(kDateDigits).starts_with('-')) return false;
  const std::string_view time = stem.substr(kDateDigits + 1);
  return CountDigits(time) == time.size() && (time.size() == 9 || time.size() == 10);
}

bool IsPartitionName(std::string_view name) {
  static const RE2 kPartition(R"(\d{8}T\d{6}_\d{8}T\d{6})");
  return RE2::FullMatch(name, kPartition);
}

bool ChangePrecedes(std::string_view stem, std::string_view other) {
  // A tenth digit is a further decimal of the second.
  return IsTimestampName(stem) && IsTimestampName(other) ? stem < other : PrecedesByName(stem, other);
}

TableName TableOfFolder(std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == name.npos) return {.name = arrow::util::UriUnescape(name)};
  return {arrow::util::UriUnescape(name.substr(0, dot)), arrow::util::UriUnescape(name.substr(dot + 1))};
}

bool IsNameOf(std::string_view name, const TableName& table) {
  return name == table.name || name == table.schema + "." + table.name;
}

}  // namespace flatbed::replication::layout
