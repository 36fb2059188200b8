#include "feed/advice.h"

#include <re2/re2.h>

#include "base/formatted.h"

namespace flatbed {

std::string WordedForFeed(std::string_view message) {
  // A value is a word, or is quoted as for a shell, or is one mark.
  static const RE2 kFlag(R"re((?s)(.*?)--(in|out) (\w+)=(?:(\w(?:[\w.-]*\w)?|'[^']*')|(\S)))re", RE2::Latin1);
  std::string worded;
  std::string before;
  std::string side;
  std::string key;
  std::string value;
  std::string mark;
  absl::string_view rest(message.data(), message.size());
  while (RE2::Consume(&rest, kFlag, &before, &side, &key, &value, &mark)) {
    worded += Formatted("{}{}: {{{}: {}}}", before, side == "in" ? "source" : "target", key,
                        mark.empty() ? value : "'" + mark + "'");
  }
  return worded.append(rest.data(), rest.size());
}

void WordForFeed(FileReport& report) {
  const auto reword = [](std::string& message) { message = WordedForFeed(message); };
  reword(report.reason);
  for (std::string& note : report.notes) reword(note);
  for (ReportedError& error : report.errors) reword(error.fault.message);
  for (Cause& cause : report.causes) {
    reword(cause.first.fault.message);
    for (ReportedError& error : cause.next) reword(error.fault.message);
  }
}

}  // namespace flatbed
