#include "engine/lookup.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <numeric>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/memory_sink.h"
#include "stores/compression.h"
#include "stores/endpoint.h"
#include "values/gather.h"
#include "values/names.h"

namespace flatbed {
namespace {

Result<std::shared_ptr<arrow::ArrayData>> JoinColumn(const arrow::RecordBatchVector& batches, int index,
                                                     const Type& type) {
  ARROW_ASSIGN_OR_RAISE(const auto empty, arrow::MakeEmptyArray(ArrowTypeOf(type)));
  arrow::ArrayVector pieces = {empty};
  for (const auto& batch : batches) pieces.push_back(batch->column(index));
  ARROW_ASSIGN_OR_RAISE(const auto joined, arrow::Concatenate(pieces));
  // Once more, for the margins.
  std::vector<uint32_t> rows(joined->length());
  std::ranges::iota(rows, 0);
  return Gather(*joined->data(), rows);
}

Result<LookupTable> Load(const std::string& path, const LookupRequest& request) {
  Job job{.source = path};
  Definition& definition = job.source_definition;
  definition.infer_types = true;
  definition.extra_columns = ExtraColumns::kIgnore;
  definition.header = true;
  definition.fields = {
      {.name = request.key_column, .declared_type = request.key_type, .mandatory = true, .unique = true}};
  if (FoldedName(request.value_column) != FoldedName(request.key_column))
    definition.fields.push_back({.name = request.value_column});
  arrow::RecordBatchVector batches;
  Type value_type;
  job.open_sink = [&](const SinkRequest& sink) {
    value_type = sink.definition.fields.back().type();
    return OpenMemorySink(batches, kMaxLookupBytes);
  };
  const FileReport report = RunJob(job);
  if (report.verdict != Verdict::kOk) {
    if (report.errors.empty()) return Mistake("{}", report.reason);
    const ReportedError& error = report.errors[0];
    return Mistake("{}{}: {}{}", Printable(path), error.line > 0 ? Formatted(":{}", error.line) : "",
                   error.is_of_record && !error.field.empty() ? Printable(error.field) + ": " : "",
                   error.fault.message);
  }
  LookupTable table;
  ARROW_ASSIGN_OR_RAISE(table.keys, JoinColumn(batches, 0, request.key_type));
  ARROW_ASSIGN_OR_RAISE(table.values,
                        JoinColumn(batches, static_cast<int>(definition.fields.size()) - 1, value_type));
  return table;
}

class Tables {
 public:
  Result<LookupTable> Find(const std::filesystem::path& folder, const LookupRequest& request) {
    if (request.table == "-") return Mistake("a table to look up must be a file");
    const std::string path = TRY(FindFile(request.table, folder));
    const std::scoped_lock lock(mutex_);
    LookupTable& table = loaded_[{path, request.key_column, NameOf(request.key_type), request.value_column}];
    if (!table.keys) {
      ARROW_ASSIGN_OR_RAISE(table, Load(path, request));
    }
    return table;
  }

 private:
  std::mutex mutex_;
  std::map<std::array<std::string, 4>, LookupTable> loaded_;
};

}  // namespace

Surroundings SurroundingsOf(const Job& job) {
  // A failure here is met again when the source is opened.
  const auto location = job.source_database ? Status::Cancelled() : Locate(job.source);
  const auto found =
      location.ok() ? location->store->Find(location->path).ValueOr(std::nullopt) : std::nullopt;
  const bool is_one_file = job.source_database || job.source == "-" ||
                           (found && !found->is_folder && !FileName::Of(job.source).is_zip());
  return [name = std::filesystem::path(job.source).filename().string(), is_one_file,
          tables = std::make_shared<Tables>()](const std::string& folder) {
    return Scope{.file_name = IsUtf8(name) ? name : Printable(name),
                 .has_many_files = !is_one_file,
                 .load_table = std::bind_front(&Tables::Find, tables, folder)};
  };
}

}  // namespace flatbed
