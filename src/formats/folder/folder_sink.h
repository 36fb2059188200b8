// A target that is a folder of files, partitioned by columns and rolled by size or rows.
#pragma once

#include <memory>

#include "formats/format.h"

namespace flatbed {

// Whether Flatbed, Spark, PyArrow or DuckDB would have put a file of that relative path into a folder of
// data.
bool BelongsToDataset(const std::string& path);
// The folder's own, such as ".tsv.gz", as far as it suits the format.
std::string ExtensionOfFiles(const SinkRequest& request, const Format& format);

// Whether the location or the definition asks for a folder.
Result<bool> IsFolderTarget(const SinkRequest& request);
// `format` is that of the files.
Result<std::unique_ptr<Sink>> OpenFolderSink(const SinkRequest& request, const Format& format);

}  // namespace flatbed
