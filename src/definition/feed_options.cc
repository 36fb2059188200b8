#include "definition/apply.h"
#include "definition/feed.h"
#include "definition/option_makers.h"

namespace flatbed {
namespace {

using namespace option_makers;

auto Watermark(auto member) { return Nested{&Feed::watermark, member}; }

template <typename Group>
auto Keys(Group Feed::* member, Takes takes, std::span<const Option<Group>> options) {
  return Into(member, takes, [=](const YamlNode& map) -> Result<Group> {
    Group group;
    ARROW_RETURN_NOT_OK(ApplyOptions(map, options, group));
    return group;
  });
}

Result<FeedEnd> EndOf(const YamlNode& node) {
  if (node.shape == YamlNode::Shape::kScalar) return FeedEnd{.location = node.text};
  if (node.shape != YamlNode::Shape::kMap)
    return Mistake("{}: expected a location, or keys such as \"location: incoming/\"", node.place);
  FeedEnd end;
  for (size_t i = 0; i < node.items.size(); i += 2) {
    const YamlNode& key = *node.items[i];
    if (key.text == "location" || key.text == "definition") {
      std::string& text = key.text == "location" ? end.location : end.definition_file;
      ARROW_RETURN_NOT_OK(At(key.place + ": " + key.text, read::Text(*node.items[i + 1]).Value(&text)));
    } else {
      end.keys.items.insert(end.keys.items.end(), {node.items[i], node.items[i + 1]});
    }
  }
  return end;
}

Result<std::vector<NamedExpression>> ColumnsOf(const YamlNode& node) {
  std::vector<NamedExpression> columns;
  if (node.shape != YamlNode::Shape::kMap || node.items.empty())
    return Mistake("{}: columns: expected names with expressions, as in {{yearly: \"pay * 12\"}}",
                   node.place);
  for (size_t i = 0; i < node.items.size(); i += 2) {
    const YamlNode& name = *node.items[i];
    NamedExpression& column = columns.emplace_back(name.text, "*");
    if (name.text != "*")
      ARROW_RETURN_NOT_OK(At(name.place, read::Text(*node.items[i + 1]).Value(&column.expression)));
  }
  return columns;
}

Result<std::vector<std::string>> EventsOf(const YamlNode& node) {
  constexpr std::array<std::string_view, 5> kEvents = {"refusal", "failure", "missing", "lag", "success"};
  ARROW_ASSIGN_OR_RAISE(auto events, read::TextList(node));
  for (std::string& event : events) {
    ARROW_ASSIGN_OR_RAISE(const size_t index, read::Choice({.text = event}, kEvents));
    event = kEvents[index];
  }
  return events;
}

}  // namespace

std::span<const Option<Feed>> FeedOptions() {
  using F = Feed;
  static const Topic kAny{.title = "Every feed"};
  static const Topic kWatermark{.title = "Watermarks"};
  static const Topic kFiles{.title = "Feeds of files"};
  // clang-format off
  static const std::vector<Option<F>> kOptions = {
    {"name", &kAny, Text(&F::name), "the file's name", "What receipts, state and alerts call the feed."},
    {"source", &kAny, Into(&F::source, Takes::kEnd, EndOf), "required",
     "A `location`, a `definition` file, and any keys of a definition, which beat the file's."},
    {"target", &kAny, Into(&F::target, Takes::kEnd, EndOf), "required", "Likewise: a table, a Delta table or a folder."},
    {"filter", &kAny, Texts(&F::filters), "all rows", "A condition, or several, on the source's names. Rows that meet them are kept."},
    {"columns", &kAny, Into(&F::columns, Takes::kColumns, ColumnsOf), "the source's",
     "The whole output, in order, as names with expressions. `\"*\"` stands for the source's columns."},
    {"mode", &kAny, Choice<Mode>(&F::mode, {"append", "replace", "merge", "replicate"}),
     "`merge` with a `primary_key`, else `append` for files or with a `watermark`", "What a load does to the target."},
    {"primary_key", &kAny, Texts(&F::primary_key), "", "The output columns by which rows are merged, and the key of a new table."},
    {"schedule", &kAny, Keys(&F::schedule, Takes::kSchedule, ScheduleOptions()), "", "When `run --follow` runs. Its keys are listed under Schedule."},
    {"alerts", &kAny, Keys(&F::alerts, Takes::kAlerts, AlertOptions()), "", "Who is told. Its keys are listed under Alerts."},

    {"watermark", &kWatermark, Text(Watermark(&WatermarkRule::field)), "",
     "A number, date or time of the source that rises as rows are added or changed."},
    {"lookback", &kWatermark, Into(Watermark(&WatermarkRule::lookback), Takes::kNumberOrText, read::Text), "`2h` for a date or time, and `0` for a number",
     "How far below the highest watermark a row may still arrive."},
    {"null_watermark", &kWatermark, Choice<NullWatermark>(Watermark(&WatermarkRule::on_null), {"refuse", "include", "skip"}), "`refuse`",
     "Whether a row without a watermark refuses its input, is loaded whenever it is new or changed, or is skipped."},

    {"settle", &kFiles, Period(&F::settle), "`5s`, or `1m` for text that ends in mid-line", "How long a file must be unchanged to be ready."},
    {"marker", &kFiles, Text(&F::marker), "", "A suffix such as `.done`. A file is then ready when `june.csv.done` or `june.done` exists."},
    {"order_by", &kFiles, Choice<OrderBy>(&F::order_by, {"name", "modified"}), "`name`", "The order in which files load."},
    {"on_changed", &kFiles, Choice<OnChanged>(&F::on_changed, {"refuse", "append", "supersede"}), "`refuse`",
     "In `append`, for a loaded file that has changed: whether its new rows are added, or take the place of its old ones."},
    {"on_duplicate", &kFiles, Choice<OnOddFile>(&F::on_duplicate, {"hold", "skip", "load"}), "`hold`",
     "In `append`, for a new name with the content of a loaded file."},
    {"on_late", &kFiles, Choice<OnOddFile>(&F::on_late, {"hold", "skip", "load"}), "`hold`",
     "Outside `append`, for a new or changed file that sorts before a loaded one."},
    {"after_load", &kFiles, Choice<AfterLoad>(&F::after_load, {"leave", "archive", "delete"}), "`archive` if that key is stated, else `leave`",
     "What becomes of a file once it is loaded."},
    {"archive", &kFiles, Text(&F::archive), "`archive/` beside the feed", "The folder to which loaded files are moved."},
    {"quarantine", &kFiles, Text(&F::quarantine), "they stay", "A folder to which refused files are moved."},
    {"rejects", &kFiles, Text(&F::rejects), "the state folder; required for an encrypted source", "The folder for rows that `reject_rows` leaves out."},
  };
  // clang-format on
  return kOptions;
}

std::span<const Option<Schedule>> ScheduleOptions() {
  using S = Schedule;
  static const Topic kAny{.title = "Schedule"};
  // clang-format off
  static const std::vector<Option<S>> kOptions = {
    {"cron", &kAny, Text(&S::cron), "", "Minute, hour, day, month and weekday, as in `0 6 * * 1-5`."},
    {"timezone", &kAny, Text(&S::timezone), "the machine's", "The IANA zone of `cron`."},
    {"every", &kAny, Period(&S::every), "", "In place of `cron`, the time from one run to the next."},
    {"watch", &kAny, Flag(&S::watch), "`true` for files without `cron` or `every`", "Whether a run starts when a file arrives."},
    {"retries", &kAny, Number(&S::retries, 0), "`5`", "How often a run that has failed is tried again before the next is due."},
    {"backoff", &kAny, Period(&S::backoff), "`10s`", "The wait before the first retry. Each further one waits twice as long."},
  };
  // clang-format on
  return kOptions;
}

std::span<const Option<Alerts>> AlertOptions() {
  using A = Alerts;
  static const Topic kAny{.title = "Alerts"};
  // clang-format off
  static const std::vector<Option<A>> kOptions = {
    {"email", &kAny, Texts(&A::email), "", "The addresses to write to."},
    {"smtp", &kAny, Text(&A::smtp), "required by `email`", "An `smtp://` or `smtps://` URL, or the name of a connection."},
    {"from", &kAny, Text(&A::from), "required by `email`", "The sender's address."},
    {"webhook", &kAny, Text(&A::webhook), "", "A URL to which each alert is posted as JSON."},
    {"on", &kAny, Into(&A::on, Takes::kTextList, EventsOf), "all but `success`", "The events: `refusal`, `failure`, `missing`, `lag` and `success`."},
    {"include_values", &kAny, Flag(&A::include_values), "`false`", "Whether alerts show the bad values, sensitive ones aside."},
    {"expect", &kAny, Into(&A::expect, Takes::kExpectations, ExpectationsOf), "", "Files that are due. Their keys are listed under Expected files."},
  };
  // clang-format on
  return kOptions;
}

std::span<const Option<Expectation>> ExpectationOptions() {
  using E = Expectation;
  static const Topic kAny{.title = "Expected files"};
  // clang-format off
  static const std::vector<Option<E>> kOptions = {
    {"by", &kAny, Text(&E::by), "required", "The deadline, as `09:00` or as a cron expression. A file must have come since the one before."},
    {"files", &kAny, Text(&E::files), "any file", "A glob that the file's name must match."},
    {"timezone", &kAny, Text(&E::timezone), "the schedule's", "The IANA zone of the deadline."},
  };
  // clang-format on
  return kOptions;
}

}  // namespace flatbed
