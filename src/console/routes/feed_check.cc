#include "console/routes/feed_check.h"

#include "agent/assembly.h"
#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "console/work/plans.h"
#include "console/work/post.h"
#include "definition/store_uri.h"
#include "feed/alerts/mail_message.h"
#include "feed/alerts/server.h"
#include "feed/route.h"

namespace flatbed::console {
namespace {

Result<JsonValue> ReferencesStated(const Call& call) {
  JsonValue references = JsonValue::array();
  const auto add = [&](const char* part, JsonValue reference, const JsonValue& definition) -> Status {
    if (reference.is_null()) return Status::OK();
    reference.update({{"part", part}, {"definition", definition}});
    references.push_back(reference);
    if (TRY(call.db.Any("SELECT 1 FROM documents WHERE id = :id AND definition_id IS :definition",
                        reference)))
      return Status::OK();
    return definition.is_null() ? UnusableDocument()
                                : Mistake("A step must be one of the source's definition.");
  };
  for (const char* const part : {"source_definition", "target_definition"})
    ARROW_RETURN_NOT_OK(add(part, MemberOf(call.args, part), {}));
  for (const JsonValue& step : MemberOf(call.args, "steps"))
    ARROW_RETURN_NOT_OK(add("steps", step, NumberMember(MemberOf(call.args, "source_definition"), "id")));
  return references;
}

// Fails if it names a connection that the project does not have.
Result<std::string> EndForPeople(const Call& call, const FeedEnd& end, const Definition& definition) {
  std::string place = end.location;
  if (!place.starts_with('/') && !place.contains(':')) place = Joined(definition.location, place);
  const bool has_prefix =
      place.find(':') < place.find('/') && !place.contains("://") && !StartsWithDrive(place);
  if (!has_prefix && !place.contains("://") && !definition.connection.empty())
    place = definition.connection + ':' + place;
  const std::string name = has_prefix ? place.substr(0, place.find_first_of("@:")) : definition.connection;
  if (!name.empty() && !TRY(call.db.Any(R"(
      SELECT 1 FROM connections WHERE name = :name COLLATE BINARY
        AND (audience_id, :project) IN audience_projects)",
                                        {{"name", name}, {"project", call.Number("project_id")}})))
    return Mistake("The project has no connection named {}.", Quoted(name));
  const std::string tables = definition.query.empty() ? definition.tables | std::views::join_with(',') |
                                                            std::ranges::to<std::string>()
                                                      : "(query)";
  const std::string what = definition.table + tables;
  return Abridged(place + (what.empty() || place.ends_with(':') ? "" : " ") + what, 500);
}

Status CheckAlerts(const Call& call, const Alerts& alerts) {
  for (const std::string& address : alerts.email)
    ARROW_RETURN_NOT_OK(At("alerts", Mailbox::Parse(address).status()));
  if (!alerts.email.empty() && !TRY(HasMail(call.db)))
    return Mistake("Alerts cannot be mailed until an administrator has set up mail.");
  return alerts.webhook.empty() ? Status::OK() : At("webhook", Server::OfWebhook(alerts.webhook).status());
}

}  // namespace

Result<JsonValue> CheckFeed(const Call& call, const JsonValue& secrets) {
  if (!TRY(call.Any("SELECT 1 FROM agents WHERE id = :agent_id"))) return Mistake("There is no such agent.");
  if (call.args.contains("owner_id") && !TRY(call.Any(R"(
      SELECT 1 FROM users WHERE id = :owner_id
        AND (admin OR (id, :project_id) IN (SELECT user_id, project_id FROM members)))")))
    return Mistake("The owner must be a member of the project.");
  const JsonValue references = TRY(ReferencesStated(call));
  const Feed feed = TRY(agent::AssembleFeed(TRY(PlanOf(call.db, call.args, secrets, references))["plan"]));
  const Job job = TRY(UnlocatedJobOf(feed, 1));
  ARROW_RETURN_NOT_OK(CheckAlerts(call, feed.alerts));
  if (feed.places.contains("schedule") && !FlagMember(call.args, "continuous"))
    return Mistake("{}: only a continuous feed keeps this key; add a schedule to the feed instead",
                   feed.PlaceOf("schedule"));
  constexpr auto kModes = std::to_array<std::string_view>({"append", "replace", "merge", "replicate"});
  const Mode mode = feed.mode.value_or(feed.primary_key.empty() ? Mode::kAppend : Mode::kMerge);
  return JsonValue{{"references", references},
                   {"source", TRY(EndForPeople(call, feed.source, job.source_definition))},
                   {"target", TRY(EndForPeople(call, feed.target, job.target_definition))},
                   {"mode", kModes[std::to_underlying(mode)]},
                   {"captures", mode == Mode::kReplicate && !feed.places.contains("layout")}};
}

}  // namespace flatbed::console
