// What a capture keeps in its replica's Progress. A stored format.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>

#include "replication/postgresql/anatomy.h"
#include "replication/postgresql/pgoutput.h"

namespace flatbed::replication {

struct Bookmark {
  std::string slot;
  uint32_t publication = 0;
  int64_t epoch = 0;  // when the slot was made
  pgoutput::Lsn position =
      0;                 // the replica has what committed before it; 0 if there is no slot to go on from
  int64_t level_at = 0;  // likewise, by the server's clock
  int64_t sequence = 0;  // of the last Stamp
  int64_t sequenced_at = 0;
  std::set<std::string> tables;  // that were followed up to the position

  // Counts a change.
  Stamp StampAt(pgoutput::Lsn change, int64_t committed_at) {
    sequenced_at = std::max(sequenced_at, committed_at);
    return {.sequence = ++sequence,
            .sequenced_at = sequenced_at,
            .committed_at = committed_at,
            .position = change};
  }

  // Empty text is a blank one.
  static Result<Bookmark> Parse(const std::string& text);
  std::string Text() const;
};

struct TableBookmark {
  std::shared_ptr<const Table> table;  // as of the position; null before its first load
  Anatomy anatomy;                     // as it was last seen, which can be later
  int64_t epoch = 0;  // of the slot under which it was last loaded; 0 if changes have been missed since
  pgoutput::Lsn loaded_at = 0;  // that load has what committed before it
  int64_t rows = 0;
  int64_t changes = 0;

  static Result<TableBookmark> Parse(const std::string& text);
  std::string Text() const;
};

Anatomy AnatomyOf(const nlohmann::json& json);

}  // namespace flatbed::replication
