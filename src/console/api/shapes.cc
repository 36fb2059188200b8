#include "console/api/shape.h"

namespace flatbed::console {

const std::map<std::string_view, std::string_view>& NamedShapes() {
  // clang-format off
  static const std::map<std::string_view, std::string_view> kShapes = {
    {"Failure", "message:document"},

    {"User", "id:integer name:name email:name admin:boolean disabled:boolean has_password:boolean"},
    {"Session", "user:User csrf:text has_mail:boolean version:text"},
    {"ApiToken", "id:integer name:name created_at:time expires_at:time"},
    {"Project", "id:integer name:name description:text role:(member|manager|contributor|owner)"},
    {"Member", "user_id:integer name:name email:name role:(member|manager|contributor|owner)"},
    {"MailSettings", "url:text user:text from:text has_password:boolean"},
    {"AuditEntry", "id:integer at:time user:text address:text action:text subject:text"},

    {"Sharing", "all_projects?:boolean projects?:[integer]"},
    {"Sample", "project_id:integer name?:text upload_id?:integer agent_id?:integer location?:text"},
    {"DocumentSummary", "id:integer kind:(definition|validation|filter|transformation) name:name "
                        "description:text format:text definition_id:integer|null version:integer|null "
                        "has_changes:boolean can_edit:boolean updated_at:time updated_by:text ...Sharing"},
    {"Document", "...DocumentSummary yaml:document revision:integer problem:document|null "
                 "sample:Sample|null"},
    {"Draft", "name:name yaml:document description?:text"},
    {"Version", "number:integer yaml:document note:text published_at:time published_by:text"},
    {"Use", "kind:(feed|validation|filter|transformation) id:integer name:name version:integer|null"},
    {"Option", "key:text topic:text formats:[text] choices:[text] left_out:text meaning:text secret:boolean "
               "takes:(text|flag|number|number_or_text|choice|type|text_list|nested)"},

    {"StepText", "kind:(validation|filter|transformation) yaml:document"},
    {"Problem", "line:integer field:document|null value:document|null code:text message:document "
                "severity:(info|warning|error)"},
    {"Cell", "state:(value|null|hidden|not_computed) text:document severity:(info|warning|error)|null"},
    {"Column", "name:document type:text"},
    {"PreviewTable", "name:text columns:[Column]"},
    {"PreviewRow", "table:integer line:integer cells:[Cell] record:Cell severity:(info|warning|error)|null"},
    {"Preview", "failure:document|null tables:[PreviewTable] rows:[PreviewRow] problems:[Problem] "
                "notes:[document] has_more:boolean"},
    {"Entry", "name:text location:text kind:(file|folder|table) size:integer modified:time|null"},

    {"Connection", "id:integer name:name type:text address:text keys:object secrets:[text] revision:integer "
                   "can_edit:boolean ...Sharing"},
    {"ConnectionInput", "name:name keys:object secrets?:{text} ...Sharing"},

    {"Reference", "id:integer version?:integer|null"},
    {"FeedSecrets", "source_passphrase?:text target_passphrase?:text webhook?:text"},
    {"FeedInput", "name:name agent_id:integer yaml:document description?:text "
                  "source_definition?:Reference|null target_definition?:Reference|null steps?:[Reference] "
                  "continuous?:boolean paused?:boolean owner_id?:integer mail_owner?:boolean "
                  "secrets?:FeedSecrets"},
    {"LastRun", "id:integer status:text finished_at:time|null"},
    {"FeedSummary", "id:integer project_id:integer name:name description:text agent_id:integer "
                    "continuous:boolean paused:boolean source:document target:document mode:text "
                    "last_run:LastRun|null active_run_id:integer|null next_at:time|null held_count:integer"},
    {"HeldFile", "file:text reason:document actions:[(load|skip|append|supersede)]"},
    {"Feed", "...FeedSummary yaml:document source_definition:Reference|null "
             "target_definition:Reference|null steps:[Reference] owner_id:integer owner:name "
             "mail_owner:boolean secrets:[text] held:[HeldFile] revision:integer"},
    {"Resolution", "file:text action:(load|skip|append|supersede)"},
    {"LagReading", "at:time seconds:number|null retained_bytes:integer"},

    {"Counts", "rows_read:integer rows_written:integer rows_rejected:integer rows_filtered:integer "
               "rows_skipped:integer"},
    {"Progress", "file:text read:integer size:integer|null"},
    {"VersionUsed", "id:integer kind:text name:name version:integer"},
    {"Run", "id:integer project_id:integer feed_id:integer feed:name agent_id:integer "
            "job_run_id:integer|null trigger:(manual|upload|schedule|job|retry|recovery|continuous) "
            "started_by:text status:(queued|running|ok|ok_with_rejects|refused|failed|cancelled|lost) "
            "message:document queued_at:time started_at:time|null finished_at:time|null seconds:number|null "
            "inputs:integer progress:Progress|null cancelling:boolean versions:[VersionUsed] ...Counts"},
    {"RunInput", "number:integer file:text target:text status:(ok|ok_with_rejects|refused|failed) "
                 "message:document notes:[document] problems:[Problem] has_rejects:boolean "
                 "has_reasons:boolean ...Counts"},

    {"JobFeed", "feed_id:integer enabled:boolean"},
    {"JobInput", "name:name feeds:[JobFeed] description?:text on_failure?:(stop|continue) "
                 "mail?:(never|failure|always)"},
    {"Job", "id:integer project_id:integer ...JobInput owner:name last_run:LastRun|null next_at:time|null "
            "revision:integer"},
    {"JobRun", "id:integer job_id:integer status:(running|ok|failed|cancelled) started_by:text "
               "started_at:time finished_at:time|null"},
    {"Timing", "kind:(once|daily|weekly|monthly|cron) timezone:name date?:text times?:[text] "
               "every_days?:integer weekdays?:[integer] months?:[integer] days?:[integer] cron?:text"},
    {"Schedule", "id:integer feed_id:integer|null job_id:integer|null timing:Timing enabled:boolean "
                 "next_times:[time]"},

    {"Agent", "id:integer name:name built_in:boolean health:(online|offline|not_enrolled) seen_at:time|null "
              "host:text timezone:text version:text running:integer folders:[text] hosts:[text] "
              "commands:[text]"},
  };
  // clang-format on
  return kShapes;
}

}  // namespace flatbed::console
