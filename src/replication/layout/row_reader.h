// Makes changes of the batches that the engine reads from a data file. Each thread needs its own.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "replication/layout/change_rows.h"
#include "replication/layout/file_plan.h"
#include "replication/layout/value_check.h"

namespace flatbed::replication::layout {

class RowReader {
 public:
  // `fields` are those of the batches. Both outlive it.
  static Result<RowReader> Make(const FilePlan& plan, std::span<const Field> fields);

  // Adds the errors of bad rows to the batch. If there are any, the result is of no use.
  Result<ChangeRows> Read(Batch& batch);

 private:
  RowReader(const FilePlan& plan, std::span<const Field> fields);

  void ReadOperations(Batch& batch, ChangeRows& rows) const;
  void ReadMasks(Batch& batch, ChangeRows& rows);
  // Into mask_. False if it is not hexadecimal, or has a bit for what is no column of the table.
  bool DecodeMask(std::string_view text);
  void CheckTableNames(Batch& batch) const;
  void CheckNulls(Batch& batch, const ChangeRows& rows) const;

  const FilePlan& plan_;
  std::span<const Field> fields_;
  std::vector<ValueCheck> checks_;
  std::vector<uint8_t> data_bits_;
  std::vector<uint8_t> mask_;
};

}  // namespace flatbed::replication::layout
