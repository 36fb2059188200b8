// A job whose source has `tables` is one job for each of them, all reading one snapshot
// (docs/database-sources.md). Each commits on its own.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "engine/job.h"

namespace flatbed {

// Those that the source's `tables` name or match, in that order. One that finds none is a mistake.
Result<std::vector<TableName>> SelectTables(const Definition& source, const std::vector<ListedTable>& tables);
bool IsSelected(const Definition& source, const ListedTable& table);

// Of one of many tables, in the job's target, which is a database.
TableName NameInTarget(const TableName& table, const Job& job);

struct TableJob {
  TableName table;  // in the source
  Job job;
};

// What a table becomes in a target that is a folder. A Delta table, or one cut into files, is always a
// folder.
enum class TablePlace : uint8_t { kFile, kFolder };

// `job` has been through LocateSource and LocateTarget, and has its mode and threads. Each result has its own
// `table` and target, a share of the threads, and the one `reader`. In a merge without a key, it has its
// table's. A target that is a folder is created.
Result<std::vector<TableJob>> JobsOfTables(const Job& job, TablePlace place);

// Calls `run` with each index below `count`, from as many threads at once as the `parallel_tables` of the
// job that was expanded allows. What `run` throws is thrown here, once all threads have ended.
void ForEachTable(const Job& job, size_t count, const std::function<void(size_t index)>& run);

}  // namespace flatbed
