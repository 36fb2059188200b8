// A record that a target writes once, before its rows or after them: a header or a trailer. Its fields come
// from its controls and defaults.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "formats/records/controls.h"
#include "formats/text/text_encoder.h"

namespace flatbed {

class Frame {
 public:
  static Result<std::unique_ptr<Frame>> Make(const SinkRequest& request, size_t type, const Scope& scope,
                                             const MakeStyle& make_style);

  // Those of all its controls, end to end.
  std::vector<Total> totals() const;
  // Given a sum for each of those. A value that its field cannot hold refuses the file.
  Result<std::unique_ptr<Part>> Render(std::span<const Sum> sums) const;

 private:
  TextTarget target_;
  std::vector<std::optional<Expression>> controls_;  // by field
};

}  // namespace flatbed
