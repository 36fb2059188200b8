#include "agent/work/report_json.h"

#include <re2/re2.h>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/error_json.h"
#include "feed/run.h"

namespace flatbed::agent {
namespace {

JsonValue ProblemAsJson(const ReportedError& error) {
  return {{"line", error.line},
          {"field", error.field.empty() ? JsonValue() : JsonValue(JsonSafe(error.field))},
          {"value", error.value ? JsonValue(JsonSafe(Abridged(*error.value, 1000))) : JsonValue()},
          {"code", NameOf(error.fault.code)},
          {"message", JsonSafe(error.fault.message)},
          {"severity", NameOf(error.severity)}};
}

JsonValue SeverityAsJson(std::optional<Severity> severity) {
  return severity ? JsonValue(NameOf(*severity)) : JsonValue();
}

JsonValue CellAsJson(const Preview::Cell& cell) {
  constexpr auto kStates = std::to_array<std::string_view>({"value", "null", "hidden", "not_computed"});
  return {{"state", kStates[std::to_underlying(cell.state)]},
          {"text", JsonSafe(cell.text)},
          {"severity", SeverityAsJson(cell.severity)}};
}

// The engine advises flags, and the editor has keys.
std::string WordedForEditor(std::string_view message) {
  static const RE2 kFlag(R"(--in (\w+)=)");
  std::string worded = JsonSafe(message);
  RE2::GlobalReplace(&worded, kFlag, R"(\1: )");
  return worded;
}

}  // namespace

std::string_view StatusName(Verdict verdict) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"ok", "ok_with_rejects", "refused", "failed", "failed"});
  return kNames[std::to_underlying(verdict)];
}

JsonValue NotesAsJson(const FileReport& report) {
  JsonValue notes = JsonValue::array();
  for (const std::string& note : report.notes) notes.push_back(WordedForEditor(note));
  return notes;
}

JsonValue InputAsJson(const FileReport& input) {
  JsonValue problems = JsonValue::array();
  for (const auto* errors : {&input.errors, &input.warnings}) {
    for (const ReportedError& error : *errors) problems.push_back(ProblemAsJson(error));
  }
  const Counts& counts = input.counts;
  return {{"file", JsonSafe(input.file)},
          {"target", JsonSafe(input.target)},
          {"status", StatusName(input.verdict)},
          {"message", JsonSafe(input.reason)},
          {"notes", NotesAsJson(input)},
          {"problems", std::move(problems)},
          {"rejects", input.rejects},
          {"reasons", input.reasons},
          {"is_of_changes", IsOfChanges(input)},
          {"rows_read", counts.rows_read},
          {"rows_written", counts.rows_written},
          {"rows_rejected", counts.rows_rejected},
          {"rows_filtered", counts.rows_filtered},
          {"rows_skipped", counts.rows_skipped}};
}

JsonValue PreviewAsJson(const Preview& preview) {
  const bool is_ok = preview.report.verdict == Verdict::kOk;
  JsonValue json = {{"failure", is_ok ? JsonValue() : JsonValue(WhyNot(preview.report))},
                    {"tables", JsonValue::array()},
                    {"rows", JsonValue::array()},
                    {"problems", JsonValue::array()},
                    {"notes", NotesAsJson(preview.report)},
                    {"has_more", preview.has_more}};
  for (const Preview::Table& table : preview.tables) {
    JsonValue columns = JsonValue::array();
    for (const auto& [name, type] : table.columns)
      columns.push_back({{"name", JsonSafe(name)}, {"type", NameOf(type)}});
    json["tables"].push_back({{"name", table.name}, {"columns", std::move(columns)}});
  }
  for (const Preview::Row& row : preview.rows) {
    JsonValue cells = JsonValue::array();
    for (const Preview::Cell& cell : row.cells) cells.push_back(CellAsJson(cell));
    json["rows"].push_back({{"table", row.table},
                            {"line", row.line},
                            {"cells", std::move(cells)},
                            {"record", CellAsJson(row.record)},
                            {"severity", SeverityAsJson(row.severity)}});
  }
  for (ReportedError problem : preview.problems) {
    problem.fault.message = WordedForEditor(problem.fault.message);
    json["problems"].push_back(ProblemAsJson(problem));
  }
  return json;
}

std::string WhyNot(const FileReport& report) {
  if (report.errors.empty() || report.reason.contains(report.errors[0].fault.message))
    return WordedForEditor(report.reason);
  const ReportedError& first = report.errors[0];
  return WordedForEditor(Formatted("{}; line {}: {}", report.reason, first.line, first.fault.message));
}

}  // namespace flatbed::agent
