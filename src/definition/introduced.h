// How messages name the feed that owns a target.
#pragma once

#include <string>

#include "base/formatted.h"
#include "base/text.h"
#include "definition/feed.h"

namespace flatbed {

inline std::string Introduced(const Identity& identity) {
  return Formatted("the feed {} ({} to {})", Quoted(identity.feed), Printable(identity.source),
                   Printable(identity.target));
}

}  // namespace flatbed
