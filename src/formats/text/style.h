// How a text format spells and joins its values. text_encoder.h does the rest.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/scratch.h"
#include "base/status.h"
#include "values/cells.h"
#include "values/encoding.h"

namespace flatbed {

// Immutable, and shared by all threads.
class Style {
 public:
  struct Slot {
    size_t column;
    std::string prefix;
    // Around each value that is plain, and in place of a null that is:
    char quote = 0;
    std::string null;
  };

  virtual ~Style() = default;

  // Appends, in order, the rows whose cells are not plain but must go through Spell; by default all. `all`
  // holds the cells, in order.
  virtual void FindUnplain(size_t column, const Cells& cells, std::string_view all,
                           std::vector<uint32_t>& rows) const;
  // Appends a value, or a null, as it is to stand in the file, unless it would not read back the same.
  virtual std::optional<Fault> Spell(size_t column, std::optional<std::string_view> value,
                                     Converter& converter, Pile<char>& out) const = 0;

  // Of the prefixes and the suffix.
  size_t BareRowSize() const;

  // A row is each slot's prefix and cell, and then `row_suffix`.
  std::vector<Slot> slots;
  std::string row_suffix;
  bool may_spell_suffix = false;  // whether cells that are each sound can, together, end a row early
  bool may_end_blank = false;     // whether its readers take a blank last line for a null
  std::string row_of_nulls;       // if not empty, stands for a row whose cells are all empty
  size_t padded_bytes = 0;        // of the cells of any row
  std::string header;             // with its line end
};

// Appends the rows that hold one of `bytes`, or with `or_controls` one below a space. `all` is as above.
void FindRowsWith(std::string_view bytes, bool or_controls, const Cells& cells, std::string_view all,
                  std::vector<uint32_t>& rows);

inline Fault Unwritable(std::string why) { return {ErrorCode::kUnwritable, std::move(why)}; }

// The line end of a target.
std::string LineEndToWrite(const Definition& definition, const Encoding& encoding);

using MakeStyle = std::function<Result<std::unique_ptr<Style>>(const Definition&)>;

}  // namespace flatbed
