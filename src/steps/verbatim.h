// For an inferred column that the steps compute with, and that ends in a target's column of text. The source
// gives its text. That is set aside while the steps see its values, and is what the target gets.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "batch/field_filler.h"
#include "batch/table.h"
#include "values/column_printer.h"

namespace flatbed {

struct VerbatimPlan {
  // Of the source's only table. Its description has their types, and its batches their text.
  std::vector<size_t> columns;
  struct Use {
    size_t text;  // among `columns`
    size_t target_field;
  };
  std::vector<Use> uses;
  // Of a format in which any number may have an exponent.
  std::string (*without_exponent)(std::string_view) = nullptr;
};

// Each thread needs its own.
class Verbatim {
 public:
  static Result<Verbatim> Make(const VerbatimPlan& plan, const Description& source);

  // On the source's rows.
  void SetAside(Batch& batch);
  // On what the steps have left of them, with the target's fields.
  void PutBack(Batch& batch) const;

 private:
  explicit Verbatim(const VerbatimPlan& plan) : plan_(&plan) {}

  struct Reader {
    ColumnPrinter printer;
    FieldFiller filler;
    bool drops_exponents;
  };

  // Valid until the next call.
  Cells WithoutExponents(const Cells& cells);

  const VerbatimPlan* plan_;
  std::vector<Reader> readers_;
  Pile<char> plain_;
  CellStore store_;
  arrow::ArrayDataVector texts_;
  std::vector<uint32_t> rows_;  // of those, by record
};

}  // namespace flatbed
