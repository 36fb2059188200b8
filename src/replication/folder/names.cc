#include "replication/folder/names.h"

#include <array>
#include <charconv>
#include <chrono>

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed::replication::folder {
namespace {

namespace chrono = std::chrono;

std::string Escaped(std::string_view name) {
  std::string escaped;
  for (const char c : name) {
    const bool is_unsafe = std::string_view("./\\%\x7F").contains(c) || static_cast<uint8_t>(c) < ' ';
    escaped += is_unsafe ? Formatted("%{:02X}", static_cast<uint8_t>(c)) : std::string{c};
  }
  return escaped;
}

std::string_view NameIn(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string WithExtension(std::string_view path, std::string_view extension) {
  return Formatted("{}{}{}", path.substr(0, path.size() - NameIn(path).size()), StemOf(path), extension);
}

bool IsLoadStem(std::string_view stem) {
  return stem.starts_with("LOAD") && stem.size() > 4 &&
         IsDigit(stem[stem[4] == '_' && stem.size() > 5 ? 5 : 4]) &&
         stem.find_first_not_of("0123456789ABCDEFabcdef_", 4) == stem.npos;
}

}  // namespace

std::string LoadFolderOf(const TableName& table) {
  return (table.schema.empty() ? "" : Escaped(table.schema) + ".") + Escaped(table.name);
}

std::string ChangeSuffixOf(const Replication& settings) {
  return settings.changes == ChangeStyle::kStore ? settings.change_suffix : "";
}

std::string LoadStem(int segment, int64_t counter, const Replication& settings) {
  const int64_t width = settings.load_counter_digits;
  const std::string number = settings.load_counter == LoadCounter::kHex ? Formatted("{:0{}X}", counter, width)
                                                                        : Formatted("{:0{}}", counter, width);
  return segment == 0 ? "LOAD" + number : Formatted("LOAD_{}_{}", segment, number);
}

std::string ChangeStem(int64_t milliseconds) {
  const chrono::sys_time time{chrono::milliseconds(milliseconds)};
  return Formatted("{:%Y%m%d-%H%M%S}{:03}", chrono::floor<chrono::seconds>(time), milliseconds % 1000);
}

std::optional<int64_t> TimeOfChangeStem(std::string_view stem) {
  // Some of Replicate's have a tenth digit.
  if (stem.size() < 18 || stem.size() > 19 || CountDigits(stem) != 8 || stem[8] != '-' ||
      CountDigits(stem.substr(9)) != stem.size() - 9)
    return std::nullopt;
  const auto number = [&](size_t at, size_t digits) {
    int value = 0;
    std::from_chars(stem.data() + at, stem.data() + at + digits, value);
    return value;
  };
  const chrono::year_month_day day = chrono::year(number(0, 4)) / number(4, 2) / number(6, 2);
  if (!day.ok()) return std::nullopt;
  const auto time = chrono::sys_days(day) + chrono::hours(number(9, 2)) + chrono::minutes(number(11, 2)) +
                    chrono::milliseconds(number(13, 5));
  return time.time_since_epoch().count();
}

std::string_view StemOf(std::string_view path) { return NameIn(path).substr(0, NameIn(path).find('.')); }

std::string MetadataPathOf(std::string_view path) { return WithExtension(path, kMetadataExtension); }

std::string TemporaryPathOf(std::string_view path) {
  return WithExtension(path, path.ends_with(kMetadataExtension) ? ".dfm.tmp" : ".tmp");
}

Role RoleOf(std::string_view path) {
  const std::string_view stem = StemOf(path);
  if (!IsLoadStem(stem) && !TimeOfChangeStem(stem)) return Role::kForeign;
  const std::string_view ending = NameIn(path).substr(stem.size());
  if (ending == ".tmp" || ending == ".dfm.tmp") return Role::kTemporary;
  constexpr std::array<std::string_view, 6> kEndings = {".csv",     ".csv.gz",  ".json",
                                                        ".json.gz", ".parquet", ".dfm"};
  return std::ranges::contains(kEndings, ending) ? Role::kPublished : Role::kForeign;
}

}  // namespace flatbed::replication::folder
