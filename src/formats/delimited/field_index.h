// The vector half of reading delimited text: finding where fields end, 64 bytes at a time, and turning
// those rows of positions into columns of cells.
#pragma once

#include <cstdint>
#include <vector>

#include "base/scratch.h"
#include "formats/delimited/dialect.h"
#include "values/cells.h"

namespace flatbed {

struct FieldIndex {
  Pile<uint32_t> ends;         // the offset of each field's delimiter or line end
  Pile<uint32_t> last_fields;  // of each record: an index into `ends`
  Pile<uint32_t> escaped;      // likewise, for fields with doubled quotes; one may stand several times
  Pile<uint32_t> broken;       // likewise, once for each line end inside quotes
  bool has_quotes = false;
};

// Appends the fields that end in [from, to), where `from` starts a record and `to` leaves the dialect's
// look-ahead. Returns false if it stopped sooner, at something that only the RecordParser can judge.
bool IndexFields(const char* text, size_t from, size_t to, const DelimitedDialect& dialect,
                 FieldIndex& index);

// columns[c * stride + r] = ends[first_fields[r] + c]. All three have a Scratch's margins, `first_fields` is
// valid for a multiple of 4 rows, and `columns` has room for a multiple of 4 columns.
void TransposeEnds(const uint32_t* ends, const uint32_t* first_fields, size_t rows, size_t column_count,
                   size_t stride, uint32_t* columns);

// Fills `cells` with the fields from starts[r] + gap to ends[r]. An empty one gets `empty_length`.
void CellsBetween(const uint32_t* starts, uint32_t gap, const uint32_t* ends, int32_t empty_length,
                  const Cells& cells);

// Takes the quotes off each cell that starts with one.
void StripQuotes(const Cells& cells, char quote);

}  // namespace flatbed
