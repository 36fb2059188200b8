// What a file holds, whatever its name, time, compression and encryption.
#pragma once

#include <string>

#include "feed/receipt.h"
#include "stores/store.h"

namespace flatbed {

struct Content {
  FileFacts facts;
  // These are of the older content, if one was given.
  bool starts_with_older = false;
  bool continues_its_last_line = false;
};

// `name` is the one within the source. Damaged compression is a refusal. A zip's content is that of its
// files.
Result<Content> ReadContent(const Location& location, const std::string& name,
                            const FileFacts* older = nullptr);

// Whether the file is there, and has that content.
Result<bool> HasContent(const Location& location, const FileFacts& file);

}  // namespace flatbed
