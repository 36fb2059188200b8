#include "cli/diagnostics.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/run.h"

namespace flatbed {
namespace {

constexpr size_t kMaxCausesShown = 20;

std::string DescribeCause(const std::string& file, const Cause& cause, const Terminal& terminal) {
  const ReportedError& error = cause.first;
  std::string text =
      Formatted("{}{}: {}", error.file.empty() ? file : Printable(error.file),
                error.line > 0 ? Formatted(":{}", error.line) : "", DescribeError(error, terminal));
  if (const auto& excerpt = error.excerpt) {
    const std::string before = Printable(excerpt->before);
    const std::string marked = Printable(excerpt->marked);
    const std::string number = Formatted("{:6}", excerpt->line);
    text += Formatted("{} | {}{}{}\n", number, before, marked, Printable(excerpt->after));
    if (excerpt->has_mark) {
      text += Formatted("{:{}} | {}{}\n", "", number.size(), std::string(WidthOf(before), ' '),
                        terminal.Coloured("^" + std::string(std::max<size_t>(WidthOf(marked), 1) - 1, '~'),
                                          error.severity));
    }
  }
  if (cause.count > 1 && error.line == 0) {
    text += Formatted("       = {} in all\n", Counted(cause.count, "file"));
  } else if (cause.count > 1) {
    std::string lines;
    for (const ReportedError& next : cause.next)
      lines += Formatted("{}{}{}", lines.empty() ? "" : ", ", next.line,
                         next.file == error.file ? "" : " of " + Printable(next.file));
    text +=
        Formatted("       = {} in all; also line{} {}{}\n", Counted(cause.count, "row"),
                  cause.count > 2 ? "s" : "", lines, cause.count > std::ssize(cause.next) + 1 ? ", …" : "");
  }
  return text;
}

std::string DescribeOutcome(const FileReport& report, const std::string& file,
                            const std::optional<std::string>& target) {
  const Counts& counts = report.counts;
  if (report.verdict == Verdict::kRefused) {
    const bool reason_is_shown =
        !report.causes.empty() && report.causes.back().first.fault.message == report.reason;
    return Formatted("{} is refused{}{}", file, reason_is_shown ? "" : ": " + Printable(report.reason),
                     target && target != "-" ? "; nothing was written" : "");
  }
  if (report.verdict > Verdict::kRefused) return "flatbed: " + PrintableLines(report.reason);
  if (target && !report.members.empty() && !report.members[0].xxh128.empty()) {
    return Formatted("{} copied to {}", Counted(counts.rows_written, "file"),
                     target == "-" ? "standard output" : Printable(*target));
  }
  std::string text = target ? Formatted("{} written to {}",
                                        Counted(counts.rows_written, IsOfChanges(report) ? "change" : "row"),
                                        target == "-" ? "standard output" : Printable(*target))
                            : Formatted("{}: {} checked", file, Counted(counts.rows_read, "row"));
  if (!report.members.empty())
    text += Formatted("{} {}", target ? " from" : " in", Counted(std::ssize(report.members), "file"));
  if (counts.rows_rejected > 0) text += Formatted(", {} rejected", WithCommas(counts.rows_rejected));
  if (counts.rows_filtered > 0) text += Formatted(", {} filtered out", WithCommas(counts.rows_filtered));
  if (counts.rows_skipped > 0) text += Formatted(", {} skipped", Counted(counts.rows_skipped, "row"));
  if (counts.rows_rejected == 0 && !target) text += ", no errors";
  if (counts.lines_skipped > 0) text += Formatted(", {} skipped", Counted(counts.lines_skipped, "line"));
  for (const auto& [key, value] : report.facts) {
    if (key != "content") text += Formatted(", {} {}", key, Printable(value));
  }
  return text;
}

}  // namespace

std::string PrintableLines(std::string_view text) {
  std::string lines;
  for (const auto line : text | std::views::split('\n')) lines += Printable(std::string_view(line)) + "\n";
  return lines.substr(0, lines.size() - 1);
}

std::string DescribeError(const ReportedError& error, const Terminal& terminal) {
  std::string text = terminal.Coloured(Formatted("{}:", NameOf(error.severity)), error.severity) + " ";
  if (error.is_of_record && !error.field.empty()) {
    text += Formatted("{}{}: ", Printable(error.field), error.value ? " = " + Quoted(*error.value) : "");
  }
  return text + Formatted("{} [{}]\n", Printable(error.fault.message), NameOf(error.fault.code));
}

std::string DescribeNotes(const FileReport& report, const Terminal& terminal) {
  std::string text;
  for (const std::string& note : report.notes | std::views::take(kMaxCausesShown)) {
    text += Formatted("{}: {} {}\n", Printable(report.DisplayName()),
                      terminal.Coloured("note:", Severity::kInfo), Printable(note));
  }
  return text;
}

std::string Describe(const FileReport& report, const std::optional<std::string>& target,
                     const Terminal& terminal) {
  const std::string file = Printable(report.DisplayName());
  std::string text = DescribeNotes(report, terminal);
  for (const Cause& cause : report.causes | std::views::take(kMaxCausesShown))
    text += DescribeCause(file, cause, terminal);
  if (report.causes.size() > kMaxCausesShown) {
    // What refused the file outright comes last, and must not be among the hidden.
    if (!report.causes.back().first.is_of_record) text += DescribeCause(file, report.causes.back(), terminal);
    text += Formatted("{}: there are more kinds of error; --report lists the first {} errors\n", file,
                      WithCommas(kMaxReportedErrors));
  }
  text += DescribeOutcome(report, file, target) + "\n";
  if (!report.rejects.empty()) {
    text += Formatted("The rejected rows are in {}{}\n", Printable(report.rejects),
                      report.reasons.empty() ? "" : ", and the reasons in " + Printable(report.reasons));
  }
  return text;
}

}  // namespace flatbed
