// Writes what a Fold has come to into a table, with a few statements for all its rows. It works in the
// caller's transaction, and is of no use after a rollback or a change of the table's columns.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "replication/database/row_sender.h"

namespace flatbed::replication {

class Applier {
 public:
  Applier(Dialect& dialect, std::vector<Binding> bindings);

  std::span<const Binding> bindings() const { return bindings_; }
  Status Apply(const Fold& fold);
  // Gives all rows that value.
  Status Fill(size_t column, const std::string& value);

 private:
  using Entries = std::vector<const Fold::Entry*>;

  // A temporary table with columns of the same types, which are named c0, c1 and so on.
  struct Stage {
    TableName name;
    std::vector<Binding> bindings;
  };
  // `has_note` adds a column of text, named `note`.
  Result<const Stage*> EmptyStage(const std::string& purpose, std::vector<Binding> columns, bool has_note);
  Status Send(const TableName& into, std::span<const Binding> bindings, const Entries& entries,
              const std::function<void(const Fold::Entry&, RowSender&)>& put);
  Status SendRows(const TableName& into, std::span<const Binding> bindings, const Entries& entries);

  Status ApplyByKey(const Fold& fold);
  Status CompleteInto(const Stage& rows, const Entries& partial);
  Status DeleteKeys(const Entries& gone);
  Status Upsert(const Stage& rows);
  Status ApplyWithoutKey(const Fold& fold);
  Status DeleteEqualRows(const Entries& gone);

  Dialect& dialect_;
  Dialect::MergeWords words_;
  std::vector<Binding> bindings_;
  std::vector<Binding> keys_;
  std::map<std::string, Stage> stages_;
};

}  // namespace flatbed::replication
