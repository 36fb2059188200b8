#include "engine/reports/html_report.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/reports/html.h"
#include "engine/reports/html_profile.h"
#include "engine/reports/html_style.h"

namespace flatbed {
namespace {

bool IsError(const Cause& cause) { return cause.first.severity == Severity::kError; }

// Empty for the file's structure. A refused header names a field, but may be about several.
std::string_view FieldOf(const Cause& cause) {
  return cause.first.is_of_record ? std::string_view(cause.first.field) : "";
}

int64_t CountOf(const FileReport& report, Severity severity) {
  int64_t count = 0;
  for (const Cause& cause : report.causes) count += cause.first.severity == severity ? cause.count : 0;
  return count;
}

struct Wording {
  std::string_view tone;  // a class of the style sheet
  std::string_view badge;
  std::string headline;
  std::string explanation;
};

Wording WordingOf(const FileReport& report) {
  const std::string_view file = report.DisplayName();
  const Counts& counts = report.counts;
  const int64_t warnings = CountOf(report, Severity::kWarning);
  switch (report.verdict) {
    case Verdict::kOk:
      return {"ok", "Accepted", Formatted("{} has no errors", file),
              warnings == 0 ? "Nothing needs to be corrected."
                            : Formatted("Nothing needs to be corrected, but please look at the {} below.",
                                        Counted(warnings, "warning"))};
    case Verdict::kOkWithRejects:
      return {"warning", "Accepted in part",
              Formatted("{} has {}", file, Counted(counts.rows_rejected, "bad row")),
              "The other rows are accepted. Please correct the errors below, and send those rows again."};
    case Verdict::kRefused:
      return {"error", "Refused", Formatted("{} cannot be used as it is", file),
              Formatted("It is refused because {}. Please correct it, and send the whole file again.",
                        report.reason)};
    default:
      return {"error", "Failed", Formatted("{} could not be processed", file),
              Formatted("The run stopped, which says nothing about the data: {}", report.reason)};
  }
}

void AddCountTiles(const FileReport& report, Html& html) {
  const Counts& counts = report.counts;
  const auto add = [&](int64_t count, std::string_view label) {
    html.Add("<div><dt>{}</dt><dd>{}</dd></div>", label, WithCommas(count));
  };
  html.Add("<dl class=counts>");
  add(counts.rows_read, "Rows read");
  add(counts.rows_rejected, "Bad rows");
  for (const auto& [count, label] :
       {std::pair(CountOf(report, Severity::kWarning), "Warnings"),
        std::pair(counts.rows_filtered, "Filtered out"), std::pair(counts.rows_skipped, "Rows skipped"),
        std::pair(counts.rows_written, "Rows written"), std::pair(counts.lines_skipped, "Lines skipped")}) {
    if (count > 0) add(count, label);
  }
  html.Add("</dl>");
}

void AddVerdict(const FileReport& report, Html& html) {
  const auto [tone, badge, headline, explanation] = WordingOf(report);
  html.Add("<header class=\"card verdict {}\"><p class=badge>{}</p><h1>{}</h1><p>{}</p>", tone, badge,
           headline, explanation);
  if (report.counts.rows_read > 0 || report.verdict < Verdict::kRefused) AddCountTiles(report, html);
  html.Add("</header>\n");
}

void AddNotes(const FileReport& report, Html& html) {
  std::vector<std::string> notes = report.notes;
  if (report.is_partly_read)
    notes.emplace_back(
        "reading stopped after so many errors, so there may be more, and no column is described");
  if (report.causes.size() >= kMaxCauses)
    notes.push_back(Formatted("only the first {} kinds of problem are listed", WithCommas(kMaxCauses)));
  for (const auto& [key, value] : report.facts) notes.push_back(Formatted("{}: {}", key, value));
  if (notes.empty()) return;
  html.Add("<h2>Notes</h2><ul class=\"card notes\">");
  for (const std::string& note : notes) html.Add("<li>{}</li>", note);
  html.Add("</ul>\n");
}

void AddSample(const ReportedError& error, Html& html) {
  html.Add("<tr><th>{} {}</th><td>", error.file.empty() ? "Line" : error.file + ", line",
           error.excerpt ? error.excerpt->line : error.line);
  if (const auto& excerpt = error.excerpt; excerpt && excerpt->has_mark) {
    html.Add("<code>{}<mark>{}</mark>{}</code>", excerpt->before, excerpt->marked, excerpt->after);
  } else if (excerpt) {
    html.Add("<code>{}{}{}</code>", excerpt->before, excerpt->marked, excerpt->after);
  } else if (error.value) {
    html.Add("<code><mark>{}</mark></code>", *error.value);
  } else {
    html.Add("<small>not shown, since the file has sensitive fields</small>");
  }
  html.Add("</td></tr>");
}

void AddCause(const Cause& cause, Html& html) {
  const ReportedError& first = cause.first;
  std::string place = first.line > 0 ? Formatted("Line {}", first.line) : "The file";
  if (!first.file.empty()) place += (first.line > 0 ? " of " : " ") + first.file;
  html.Add("<div class=\"cause {}\"><p><span class=badge>{}</span> {} <small>({})</small></p>",
           NameOf(first.severity), first.is_of_record ? Counted(cause.count, "row") : place,
           first.fault.message, NameOf(first.fault.code));
  if (first.is_of_record) {
    html.Add("<table>");
    AddSample(first, html);
    for (const ReportedError& next : cause.next) AddSample(next, html);
    if (const int64_t more = cause.count - 1 - std::ssize(cause.next); more > 0)
      html.Add("<tr><th></th><td><small>and {} more</small></td></tr>", WithCommas(more));
    html.Add("</table>");
  }
  html.Add("</div>\n");
}

// Each field once, in the order in which they first went wrong.
void AddCauses(std::string_view title, auto causes, Html& html) {
  std::vector<std::string_view> fields;
  for (const Cause& cause : causes) {
    if (!std::ranges::contains(fields, FieldOf(cause))) fields.push_back(FieldOf(cause));
  }
  if (!fields.empty()) html.Add("<h2>{}</h2>\n", title);
  for (const std::string_view field : fields) {
    html.Add("<section class=card><h3>{}</h3>", field.empty() ? "Structure" : field);
    for (const Cause& cause : causes) {
      if (FieldOf(cause) == field) AddCause(cause, html);
    }
    html.Add("</section>\n");
  }
}

std::string TitleOf(const std::vector<FileReport>& files) {
  if (files.size() == 1) return WordingOf(files[0]).headline;
  const auto flawed = std::ssize(files) - std::ranges::count(files, Verdict::kOk, &FileReport::verdict);
  if (flawed == 0) return Formatted("{} files, with no errors", files.size());
  return Formatted("{} of {} files need{} attention", flawed, files.size(), flawed == 1 ? "s" : "");
}

void AddContents(const std::vector<FileReport>& files, Html& html) {
  html.Add("<nav class=card><h1>{}</h1><table>", TitleOf(files));
  html.Add("<tr><th>File</th><th>Verdict</th><th class=number>Rows</th><th class=number>Bad</th></tr>\n");
  for (const auto& [index, report] : std::views::enumerate(files)) {
    const Wording wording = WordingOf(report);
    html.Add("<tr><td><a href=\"#file-{}\">{}</a></td><td class=\"badge {}\">{}</td>", index + 1,
             report.DisplayName(), wording.tone, wording.badge);
    html.Add("<td class=number>{}</td><td class=number>{}</td></tr>\n", WithCommas(report.counts.rows_read),
             WithCommas(report.counts.rows_rejected));
  }
  html.Add("</table></nav>\n");
}

}  // namespace

std::string ReportAsHtml(const std::vector<FileReport>& files) {
  Html html;
  html.AddVerbatim<kHtmlReportStart>();
  html.Add(
      "<meta http-equiv=\"Content-Security-Policy\" "
      "content=\"default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<title>{}</title>\n",
      TitleOf(files));
  html.AddVerbatim<kReportStyle>();
  if (files.size() > 1) AddContents(files, html);
  for (const auto& [index, report] : std::views::enumerate(files)) {
    html.Add("<article id=file-{}>\n", index + 1);
    AddVerdict(report, html);
    AddNotes(report, html);
    AddCauses("Errors", report.causes | std::views::filter(IsError), html);
    AddCauses("Warnings", report.causes | std::views::filter(std::not_fn(IsError)), html);
    AddProfile(report.profile, html);
    html.Add("</article>\n");
  }
  html.Add("<footer>Checked by Flatbed {}. Lines count from 1, as in a text editor.</footer>\n</html>\n",
           FLATBED_VERSION);
  return std::move(html).Take();
}

}  // namespace flatbed
