#include "replication/folder/styles.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/delimited/delimited.h"
#include "replication/folder/typed_rows.h"
#include "values/json_text.h"

namespace flatbed::replication::folder {
namespace {

// As in a header: INT4, STRING(40), NUMERIC(10,2).
std::string TypeSpelling(const Column& column) {
  if (column.precision > 0) return Formatted("{}({},{})", column.type, column.precision, column.scale);
  const bool has_length = column.length > 0 && (column.type == "STRING" || column.type == "BYTES");
  return has_length ? Formatted("{}({})", column.type, column.length) : column.type;
}

// The decimals of a second that each of the column's values must show.
size_t DecimalsOf(const Column& column, const Replication& settings) {
  const bool has_time = column.type == "TIME" || column.type == "DATETIME";
  return has_time && settings.second_fractions == SecondFractions::kPadded ? column.scale : 0;
}

std::string Padded(std::string_view time, size_t decimals) {
  std::string padded(time);
  const size_t colon = time.rfind(':');
  if (colon == time.npos || colon + 3 > time.size()) return padded;
  const size_t point = colon + 3;
  if (padded[point] != '.') padded.insert(point, ".");
  const size_t present = CountDigits(std::string_view(padded).substr(point + 1));
  return padded.insert(point + 1 + present, decimals - std::min(present, decimals), '0');
}

// A dialect's own style, with the spellings that the settings choose.
class DelimitedStyle final : public Style {
 public:
  DelimitedStyle(std::unique_ptr<Style> dialect, std::span<const Column> columns,
                 const Definition& definition, const Replication& settings)
      : Style(*dialect), dialect_(std::move(dialect)), words_(settings.boolean_words) {
    for (const auto& [slot, column] : std::views::zip(slots, columns)) {
      const Kind kind = KindOf(column);
      if (settings.quote_values == QuoteValues::kAll ||
          (settings.quote_values == QuoteValues::kStrings && kind == Kind::kString))
        slot.quote = definition.quote.bytes[0];
      const bool has_words = kind == Kind::kBoolean && words_ != Replication().boolean_words;
      spellings_.emplace_back(has_words, DecimalsOf(column, settings));
    }
  }

  void FindUnplain(size_t column, const Cells& cells, std::string_view all,
                   std::vector<uint32_t>& rows) const override {
    const Spelling& spelling = spellings_[column];
    if (spelling.has_words || spelling.decimals > 0) return Style::FindUnplain(column, cells, all, rows);
    dialect_->FindUnplain(column, cells, all, rows);
  }

  std::optional<Fault> Spell(size_t column, std::optional<std::string_view> value, Converter& converter,
                             Pile<char>& out) const override {
    if (!value) return dialect_->Spell(column, value, converter, out);
    const Spelling& spelling = spellings_[column];
    std::string padded;
    if (spelling.has_words) value = words_[*value == "true" ? 0 : 1];
    if (spelling.decimals > 0) value = padded = Padded(*value, spelling.decimals);
    const size_t start = out.size();
    if (auto fault = dialect_->Spell(column, value, converter, out)) return fault;
    if (const char quote = slots[column].quote; quote != 0 && out[start] != quote) {
      out.Truncate(start);
      out.Push(quote);
      out.Append(*value);
      out.Push(quote);
    }
    return std::nullopt;
  }

 private:
  struct Spelling {
    bool has_words;
    size_t decimals;
  };

  std::unique_ptr<Style> dialect_;
  std::vector<std::string> words_;
  std::vector<Spelling> spellings_;
};

class JsonStyle final : public Style {
 public:
  JsonStyle(std::span<const Column> columns, const Replication& settings) {
    for (const Column& column : columns) {
      const Type type{.kind = KindOf(column)};
      Pile<char> key;
      AppendJsonString(column.name, key);
      slots.emplace_back(slots.size(), Formatted("{} {}: ", slots.empty() ? '{' : ',', key.bytes()),
                         type.IsNumber() || type.kind == Kind::kBoolean ? 0 : '"', "null");
      decimals_.push_back(DecimalsOf(column, settings));
    }
    row_suffix = " }\n";
  }

  void FindUnplain(size_t column, const Cells& cells, std::string_view all,
                   std::vector<uint32_t>& rows) const override {
    if (decimals_[column] > 0) return Style::FindUnplain(column, cells, all, rows);
    const bool is_bare = slots[column].quote == 0;
    FindRowsWith(is_bare ? kLettersOfNoNumber : R"("\)", /*or_controls=*/!is_bare, cells, all, rows);
  }

  std::optional<Fault> Spell(size_t column, std::optional<std::string_view> value, Converter& /*converter*/,
                             Pile<char>& out) const override {
    if (!value) {
      out.Append("null");
    } else if (decimals_[column] > 0) {
      AppendJsonString(Padded(*value, decimals_[column]), out);
    } else if (slots[column].quote == 0 && value->find_first_of(kLettersOfNoNumber) == value->npos) {
      out.Append(*value);
    } else {
      AppendJsonString(*value, out);
    }
    return std::nullopt;
  }

 private:
  static constexpr std::string_view kLettersOfNoNumber = "NI";  // NaN and Infinity

  std::vector<size_t> decimals_;
};

}  // namespace

Result<std::unique_ptr<Style>> MakeStyleOf(std::span<const Column> columns, const Definition& definition,
                                           const Replication& settings) {
  if (definition.format == "json") return std::make_unique<JsonStyle>(columns, settings);
  Definition labelled = definition;
  if (settings.header_types) {
    for (const auto& [field, column] : std::views::zip(labelled.fields, columns))
      field.name = (definition.HasHeader() ? column.name + ":" : "") + TypeSpelling(column);
    labelled.header = true;
    labelled.header_line.reset();
  }
  ARROW_ASSIGN_OR_RAISE(auto dialect, MakeDelimitedStyle(labelled));
  return std::make_unique<DelimitedStyle>(std::move(dialect), columns, definition, settings);
}

}  // namespace flatbed::replication::folder
