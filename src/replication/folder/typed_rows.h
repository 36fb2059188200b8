// Gives the text of a table's values their types, for a format that stores them.
#pragma once

#include <memory>
#include <span>

#include "batch/sink.h"
#include "replication/table.h"

namespace flatbed::replication::folder {

Kind KindOf(const Column& column);
// A string where no type of Flatbed's has all the column's digits.
Field TypedFieldOf(const Column& column);

// Takes batches of strings, and hands them to `encoder` as `fields`. A value that its type cannot hold is its
// row's error.
Result<std::unique_ptr<Encoder>> MakeTypingEncoder(std::span<const Field> fields,
                                                   std::unique_ptr<Encoder> encoder);

}  // namespace flatbed::replication::folder
