// A sink that passes its rows on as they are appended, so that committing them is another's business.
#pragma once

#include "batch/sink.h"

namespace flatbed {

class PassingSink : public Sink {
 public:
  Result<std::string> Prepare() override { return ""; }
  Status Commit(std::span<const std::string> /*handles*/, std::string_view /*receipt*/) final {
    return Status::OK();
  }
  Result<bool> Recover(std::span<const std::string> /*handles*/) final { return false; }
};

}  // namespace flatbed
