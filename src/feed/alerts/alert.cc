#include "feed/alerts/alert.h"

#include <nlohmann/json.hpp>

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "engine/error_json.h"

namespace flatbed {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr size_t kMostInputs = 100;
constexpr size_t kMostCauses = 20;  // of each input
constexpr size_t kMostValueBytes = 200;

// Messages about rows hold no values, but some about a whole file quote it.
std::string MessageOf(const ReportedError& error, bool includes_values) {
  const std::string& message = error.fault.message;
  if (includes_values) return message;
  switch (error.fault.code) {
    case ErrorCode::kAmbiguous:
      return "the values can be read in two ways; the run's report names the key that settles it";
    case ErrorCode::kControl:
      return message.substr(0, message.find(", which is "));
    case ErrorCode::kMissingColumn:
      return message.substr(0, message.find("; found instead: "));
    case ErrorCode::kInvalidEncoding:
      return message.contains('"') ? "a name or a value is not UTF-8" : message;
    default:
      return message;
  }
}

std::string Outcome(const FileReport& input) {
  const std::string file = Printable(input.DisplayName());
  const Counts& counts = input.counts;
  if (input.verdict > Verdict::kRefused) return "the run failed";
  if (input.verdict == Verdict::kRefused) return file + (IsHeld(input) ? " is held" : " is refused");
  return Formatted("{} loaded from {}{}", Counted(counts.rows_written, "row"), file,
                   counts.rows_rejected > 0 ? ", " + WithCommas(counts.rows_rejected) + " rejected" : "");
}

std::string OutcomeOfMany(std::string_view event, std::span<const FileReport* const> inputs) {
  const std::string count = WithCommas(std::ssize(inputs));
  if (event == kFailureEvent) return "the run failed for " + count + " inputs";
  if (event == kRefusalEvent) {
    const bool are_held = std::ranges::all_of(inputs, [](const FileReport* input) { return IsHeld(*input); });
    return count + (are_held ? " files are held" : " more inputs are refused, held or have rejected rows");
  }
  int64_t rows = 0;
  for (const FileReport* input : inputs) rows += input->counts.rows_written;
  return Formatted("{} loaded from {} inputs", Counted(rows, "row"), count);
}

// Builds both forms of one input side by side, so that neither can show more than the other.
class InputWriter {
 public:
  InputWriter(const FileReport& input, bool includes_values, std::string& text)
      : input_(input), includes_values_(includes_values), text_(text) {}

  OrderedJson Write() {
    constexpr std::array kStatuses = {"ok", "ok", "refused", "failed", "failed"};
    OrderedJson json = {{"file", JsonSafe(input_.file)},
                        {"status", IsHeld(input_) ? "held" : kStatuses[std::to_underlying(input_.verdict)]},
                        {"rows_read", input_.counts.rows_read},
                        {"rows_written", input_.counts.rows_written},
                        {"rows_rejected", input_.counts.rows_rejected}};
    text_ += Outcome(input_);
    const auto is_reason = [&](const Cause& cause) { return cause.first.fault.message == input_.reason; };
    if (!input_.reason.empty() && std::ranges::none_of(input_.causes, is_reason)) {
      text_ += ": " + Printable(input_.reason);
      json["message"] = JsonSafe(input_.reason);
    }
    text_ += input_.verdict == Verdict::kRefused ? ". Nothing of it was loaded.\n" : ".\n";
    json["errors"] = WriteCauses();
    if (!input_.rejects.empty()) {
      text_ += Formatted("The rejected rows are in {}\n", Printable(input_.rejects));
      json["rejects"] = JsonSafe(input_.rejects);
    }
    return json;
  }

 private:
  OrderedJson WriteCauses() {
    OrderedJson errors = OrderedJson::array();
    int64_t left_out = 0;
    for (const Cause& cause : input_.causes) {
      if (cause.first.severity != Severity::kError) continue;
      // What refused the file outright comes last.
      if (errors.size() < kMostCauses || &cause == &input_.causes.back()) {
        errors.push_back(WriteCause(cause));
      } else {
        ++left_out;
      }
    }
    if (left_out > 0) text_ += Formatted("  and {} of error\n", Counted(left_out, "more kind"));
    return errors;
  }

  OrderedJson WriteCause(const Cause& cause) {
    const ReportedError& error = cause.first;
    const std::string message = MessageOf(error, includes_values_);
    const bool shows_value = includes_values_ && error.value;
    std::string place = error.file.empty() ? "" : Printable(error.file) + ": ";
    if (error.line > 0) place += Formatted("line {}: ", error.line);
    if (!error.field.empty())
      place += Formatted("{}{}: ", Printable(error.field), shows_value ? " = " + Quoted(*error.value) : "");
    text_ += Formatted("  {}{} [{}]\n", place, Printable(message), NameOf(error.fault.code));

    OrderedJson json = {{"file", JsonSafe(input_.NameFor(error))},
                        {"line", error.line > 0 ? OrderedJson(error.line) : OrderedJson()},
                        {"field", error.field.empty() ? OrderedJson() : OrderedJson(JsonSafe(error.field))},
                        {"code", NameOf(error.fault.code)},
                        {"message", JsonSafe(message)},
                        {"count", cause.count}};
    if (shows_value) json["value"] = JsonSafe(Abridged(*error.value, kMostValueBytes));
    if (cause.count > 1 && error.line > 0) {
      text_ += Formatted("    {} in all: lines {}", Counted(cause.count, "row"), error.line);
      for (const ReportedError& next : cause.next) {
        text_ += Formatted(", {}{}", next.line, next.file == error.file ? "" : " of " + Printable(next.file));
        if (next.file == error.file) json["also_lines"].push_back(next.line);
      }
      text_ += cause.count > std::ssize(cause.next) + 1 ? " and more\n" : "\n";
    }
    return json;
  }

  const FileReport& input_;
  bool includes_values_;
  std::string& text_;
};

// `alert` has its id, its time, and what is its own of the subject and text.
Alert Completed(Alert alert, const Feed& feed, std::string_view event, const OrderedJson& details) {
  const std::string time = Formatted("{:%FT%TZ}", alert.time);
  alert.subject = Formatted("{}: {}", Printable(feed.name), alert.subject);
  alert.text += Formatted("\nFeed: {}\nTime: {}\nAlert: {}\n", Printable(feed.name), time, alert.id);
  OrderedJson json = {{"id", alert.id}, {"event", event},           {"feed", JsonSafe(feed.name)},
                      {"time", time},   {"subject", alert.subject}, {"text", alert.text}};
  json.update(details);
  alert.json = json.dump();
  return alert;
}

}  // namespace

bool IsHeld(const FileReport& input) {
  using enum ErrorCode;
  constexpr std::array kHolds = {kDuplicateFile, kLateFile, kHeldBack};
  return !input.causes.empty() && std::ranges::contains(kHolds, input.causes.back().first.fault.code);
}

bool IsHeldBack(const FileReport& input) {
  return !input.causes.empty() && input.causes.back().first.fault.code == ErrorCode::kHeldBack;
}

std::string_view EventOf(const FileReport& input) {
  if (input.verdict == Verdict::kOk) return kSuccessEvent;
  return input.verdict <= Verdict::kRefused ? kRefusalEvent : kFailureEvent;
}

Alert AlertOfInputs(const Feed& feed, std::string_view event, std::span<const FileReport* const> inputs,
                    std::string id, Instant time) {
  Alert alert{.id = std::move(id),
              .time = time,
              .subject = inputs.size() == 1 ? Outcome(*inputs[0]) : OutcomeOfMany(event, inputs)};
  OrderedJson files = OrderedJson::array();
  for (const FileReport* input : inputs | std::views::take(kMostInputs))
    files.push_back(InputWriter(*input, feed.alerts.include_values, alert.text).Write());
  if (inputs.size() > kMostInputs)
    alert.text += Formatted("And {} more; `flatbed status` has them.\n", inputs.size() - kMostInputs);
  return Completed(std::move(alert), feed, event, {{"file_count", inputs.size()}, {"files", files}});
}

Alert AlertOfDeadline(const Feed& feed, const MissedDeadline& missed, std::string id, Instant time) {
  const std::string what = missed.files.empty() ? "no file" : "no " + Printable(missed.files);
  Alert alert{.id = std::move(id),
              .time = time,
              .subject = Formatted("{} has come by {}", what, missed.deadline_text),
              .text = Formatted("An expected file is missing: {} came between {} and {}.\n{}", what,
                                missed.since_text, missed.deadline_text,
                                missed.has_come_late ? "One has come since.\n" : "")};
  return Completed(std::move(alert), feed, kMissingEvent,
                   {{"expected", missed.files.empty() ? "*" : JsonSafe(missed.files)},
                    {"deadline", Formatted("{:%FT%TZ}", missed.deadline)}});
}

Alert AlertOfLag(const Feed& feed, const LagReading& lag, std::string id, Instant time) {
  Alert alert{
      .id = std::move(id),
      .time = time,
      .subject = lag.excess,
      .text = Formatted("Replication is behind: {}.\nThe source keeps its log until the feed has read it, "
                        "or `flatbed reset` drops the slot.\n",
                        lag.excess)};
  return Completed(std::move(alert), feed, kLagEvent,
                   {{"retained_bytes", lag.retained_bytes},
                    {"lag_seconds", lag.time ? OrderedJson(std::chrono::duration<double>(*lag.time).count())
                                             : OrderedJson()}});
}

}  // namespace flatbed
