#include "feed/file_feed.h"

#include <algorithm>
#include <map>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/advice.h"
#include "feed/judge.h"
#include "feed/owed.h"
#include "feed/readiness.h"
#include "stores/compression.h"
#include "stores/openpgp/openpgp.h"
#include "stores/pins.h"

namespace flatbed {
namespace {

using Action = Ruling::Action;

Status ChangedMeanwhile() {
  return Refuse(
      {ErrorCode::kChangedFile,
       "the file changed while it was being loaded; a longer settle, or a marker, waits for its writer"});
}

class FileFeed {
 public:
  FileFeed(Run& run, Book& book, const Inbox& inbox)
      : run_(run), feed_(run.feed), book_(book), inbox_(inbox), loader_(run, book), judge_(run.feed, book) {}

  Status Load() {
    ARROW_ASSIGN_OR_RAISE(std::vector<Arrival> arrivals, FindArrivals());
    if (inbox_.files().empty() && !inbox_.store().has_empty_folders() && book_.account().loads == 0)
      run_.Note(Formatted("no file is in {}, or its name is wrong", Printable(book_.route().job.source)));
    if (!AcceptGaps(TRY(FindOwed(feed_, book_, inbox_, arrivals)))) return Status::OK();
    std::ranges::stable_sort(arrivals, std::bind_front(Precedes, std::cref(feed_)), &Arrival::facts);
    if (!replaces())
      std::ranges::stable_sort(arrivals, {},
                               [](const Arrival& each) { return each.owed_place.value_or(SIZE_MAX); });
    ARROW_RETURN_NOT_OK(AwaitReadiness(run_, inbox_, book_.route().job.source_definition, arrivals));
    RecallHeld(arrivals);
    Pins pins;
    const auto file_at = [&](size_t index) {
      const auto& [path, facts, readiness, owed_place, is_in_archive] = arrivals[index];
      const bool is_wanted = readiness == Readiness::kReady && !is_in_archive;
      return is_wanted ? ObjectInfo{path, facts.size, facts.version, facts.modified} : ObjectInfo();
    };
    for (Arrival& arrival : arrivals) {
      if (run_.is_stopped() || has_failed_) return Status::OK();
      if (!inbox_.store().is_local())
        pins.Reach(inbox_.store(), &arrival - arrivals.data(), arrivals.size(), file_at);
      ARROW_RETURN_NOT_OK(Consider(arrival));
    }
    if (!last_) return Status::OK();
    passed_over_.pop_back();
    return LoadFile(*last_, {});
  }

 private:
  bool replaces() const { return book_.route().mode == Mode::kReplace; }
  // A watermark that has passed a file's rows would skip them.
  bool needs_order() const { return book_.route().mode == Mode::kMerge || !feed_.watermark.field.empty(); }

  // A remote version may be no more than a size and a time in seconds, which is too little to destroy a file
  // by.
  Result<bool> IsAsLoaded(const ObjectInfo& file, const FileFacts& loaded) const {
    if (file.version != loaded.version) return false;
    if (inbox_.store().is_local() || inbox_.after_load() == AfterLoad::kLeave) return true;
    return HasContent(inbox_.At(file.path), loaded);
  }

  Result<std::vector<Arrival>> FindArrivals() {
    std::vector<Arrival> arrivals;
    const Account& account = book_.account();
    for (const ListedFile& file : inbox_.files()) {
      std::string name = NameInLedger(file);
      const Entry* const known = account.Find(name);
      if (known != nullptr && TRY(IsAsLoaded(file.info, known->file))) {
        ARROW_RETURN_NOT_OK(Dismiss(file.info.path, *known));
        continue;
      }
      arrivals.push_back({.path = file.name,
                          .facts = {std::move(name), file.info.size, file.info.version, file.info.modified}});
    }
    return arrivals;
  }

  bool AcceptGaps(const std::vector<FileFacts>& missing) {
    if (missing.empty()) return true;
    if (run_.options.adopt || run_.options.afresh) {
      book_.ForgiveOwed();
      run_.Note(
          Formatted("going on without {} that the target has lost", Counted(std::ssize(missing), "file")));
      return true;
    }
    for (const FileFacts& file : missing) {
      run_.Tell(ReportOf(
          inbox_.PathOf(file.name),
          Refuse({ErrorCode::kHeldBack,
                  "the file was loaded, but the target has lost its rows and the source no longer has "
                  "it, so the feed has stopped; put it back, or go on without it with --adopt"})));
    }
    return false;
  }

  // A file in the quarantine is held until it is taken from there, or comes again.
  void RecallHeld(const std::vector<Arrival>& arrivals) {
    if (run_.journal.held.empty()) return;
    std::set<std::string_view> names;
    for (const Arrival& arrival : arrivals) names.insert(arrival.facts.name);
    for (HeldFile& held : std::exchange(run_.journal.held, {})) {
      if (names.contains(held.file.name)) {
        if (!held.file.xxh128.empty()) hashed_[held.file.name] = held.file;
      } else if (!held.quarantined_as.empty() &&
                 inbox_.store().Has(inbox_.PathInQuarantine(held.quarantined_as)).ValueOr(true)) {
        if (!quarantined_ || Precedes(feed_, held.file, quarantined_->file)) quarantined_ = held;
        run_.journal.held.push_back(std::move(held));
      }
    }
  }

  Result<Content> ContentOf(const Arrival& arrival, const Entry* older) {
    const auto hashed = hashed_.find(arrival.facts.name);
    // A changed file that could be continued is compared with the old one each time.
    const bool needs_reading = older != nullptr && (feed_.on_changed == OnChanged::kAppend ||
                                                    older->is_to_go || IsAnswered(arrival));
    if (hashed != hashed_.end() && hashed->second.version == arrival.facts.version && !needs_reading)
      return Content{.facts = hashed->second};
    Result<Content> content =
        ReadContent(inbox_.At(arrival.path), arrival.facts.name, older != nullptr ? &older->file : nullptr);
    // A pinned version cannot change, and the load will check that it is still the file's.
    const bool is_of_listed_version = content.ok() && content->facts.version == arrival.facts.version;
    if (is_of_listed_version && !inbox_.store().is_local()) return content;
    return TRY(HasChanged(arrival)) ? ChangedMeanwhile() : content;
  }

  Result<bool> HasChanged(const Arrival& arrival) const {
    inbox_.store().Unpin(arrival.path);
    const std::optional<ObjectInfo> now = TRY(inbox_.store().Find(arrival.path));
    return !arrival.is_in_archive && (!now || now->version != arrival.facts.version);
  }

  Status Consider(Arrival& arrival) {
    if (arrival.readiness == Readiness::kGone) return Status::OK();
    if (arrival.readiness != Readiness::kReady || (is_waiting_ && needs_order())) {
      Postpone(arrival);
      return Status::OK();
    }
    const Entry* const older = book_.account().Find(arrival.facts.name);
    const Result<Content> content = ContentOf(arrival, older);
    if (!content.ok()) return TurnDown(arrival, ReportOf(arrival.path, content.status()));
    if (!arrival.is_in_archive) arrival.facts = content->facts;
    const bool is_same =
        older != nullptr && older->file.xxh128 == arrival.facts.xxh128 && !arrival.owed_place;
    // One that was to go and is here in a new version has been delivered again.
    const bool has_come_again = is_same && older->is_to_go && older->has_rows;
    if (is_same && !(has_come_again && feed_.on_duplicate == OnOddFile::kLoad)) {
      if (has_come_again)
        run_.Note(Formatted("{} is skipped: it is just what was last loaded under that name",
                            Printable(arrival.path)));
      book_.NoteVersion(arrival.facts);
      return arrival.is_in_archive ? Status::OK() : Dismiss(arrival.path, *older);
    }

    Ruling ruling = is_same && book_.route().mode == Mode::kAppend ? Ruling{} : RuleOn(arrival, *content);
    if (arrival.owed_place && ruling.action != Action::kLoad) ruling = {};
    if (ruling.action == Action::kLoad) ruling = RuleOnOrder(arrival, std::move(ruling));
    if (ruling.action == Action::kHold) {
      Hold(arrival, ReportOf(arrival.path, Refuse({ruling.why.code, ruling.why.message})));
      return Status::OK();
    }
    if (ruling.action == Action::kSkip) return Skip(arrival, ruling.why.message);
    if (!replaces()) return LoadFile(arrival, ruling);
    passed_over_.push_back(last_ = &arrival);
    return Status::OK();
  }

  bool IsAnswered(const Arrival& arrival) const { return arrival.facts.name == run_.options.answer.file; }

  Ruling RuleOn(const Arrival& arrival, const Content& content) {
    if (!IsAnswered(arrival)) return judge_.RuleOn(content);
    const Feed answered = WithAnswer(feed_, run_.options.answer.choice);
    return Judge(answered, book_).RuleOn(content);
  }

  Ruling RuleOnOrder(const Arrival& arrival, Ruling ruling) const {
    std::string first = refused_;
    if (first.empty() && quarantined_ && Precedes(feed_, quarantined_->file, arrival.facts))
      first = inbox_.PathInQuarantine(quarantined_->quarantined_as);
    if (first.empty() || !needs_order()) return ruling;
    return {Action::kHold,
            {ErrorCode::kHeldBack,
             Formatted("the file waits for {}, which comes first and was refused; mend or remove that one",
                       Printable(first))}};
  }

  void Postpone(const Arrival& arrival) {
    is_waiting_ = true;
    if (arrival.readiness == Readiness::kUnsettled) ++run_.report.unready_files;
    if (!run_.options.waits) return;
    const std::string why = arrival.readiness == Readiness::kUnmarked    ? "its marker has not come"
                            : arrival.readiness == Readiness::kUnsettled ? "it is still being written"
                                                                         : "an earlier file is not ready";
    run_.Note(Formatted("{} is left for a later run: {}", Printable(arrival.path), why));
  }

  Status Skip(const Arrival& arrival, const std::string& why) {
    Receipt receipt = book_.NewReceipt(Event::kSkip, run_.report.id);
    receipt.passed_over = {arrival.facts};
    ARROW_RETURN_NOT_OK(book_.Record(receipt));
    run_.Note(Formatted("{} is skipped: {}", Printable(arrival.path), why));
    return Dismiss(arrival.path, *book_.account().Find(arrival.facts.name));
  }

  Status LoadFile(const Arrival& arrival, const Ruling& ruling) {
    FeedLoader::Load load = loader_.NewLoad();
    load.job.source = arrival.path;
    const OpenPgpKeys& keys = load.job.source_definition.openpgp;
    if (const Status status = openpgp::CheckHasKeys(arrival.path, "", /*is_target=*/false, keys);
        !status.ok())
      return TurnDown(arrival, ReportOf(arrival.path, status));
    if (!FileName::Of(arrival.path).is_zip() && FormatOfSource(load.job).empty()) {
      const Status unknown =
          Refuse({ErrorCode::kWrongFormat,
                  "the name does not tell the format; state format, or narrow the source, as in *.csv"});
      return TurnDown(arrival, ReportOf(arrival.path, unknown));
    }
    load.job.transformations.lines_loaded = ruling.lines_loaded;
    Receipt& receipt = load.receipt;
    receipt.file = arrival.facts;
    receipt.is_continued = ruling.lines_loaded > 0;
    receipt.is_to_go = inbox_.after_load() != AfterLoad::kLeave;
    receipt.supersedes = ruling.supersedes;
    for (const Arrival* other : passed_over_) receipt.passed_over.push_back(other->facts);
    load.last_check = [&]() -> Status {
      return TRY(HasChanged(arrival)) ? ChangedMeanwhile() : Status::OK();
    };

    FileReport report = loader_.Execute(std::move(load));
    if (!IsDone(report)) {
      // After a failure it is not known whether the commit took place, until the next run reads the receipts.
      has_failed_ = report.verdict != Verdict::kRefused;
      const bool is_for_change = !has_failed_ || report.reason.contains("changed while");
      return TurnDown(arrival, is_for_change && HasChanged(arrival).ValueOr(false)
                                   ? ReportOf(arrival.path, ChangedMeanwhile())
                                   : std::move(report));
    }
    run_.Tell(std::move(report));
    const int64_t last_receipt = book_.ledger().last_number;
    ARROW_RETURN_NOT_OK(book_.CatchUp());
    passed_over_.push_back(&arrival);
    // With nothing to commit yet, the file goes into the next receipt.
    if (book_.ledger().last_number == last_receipt) return Status::OK();
    if (replaces() && passed_over_.size() > 1) {
      run_.Note(Formatted("{} passed over, since replace loads only the last",
                          Counted(std::ssize(passed_over_) - 1, "earlier file")));
    }
    for (const Arrival* each : std::exchange(passed_over_, {})) {
      if (!each->is_in_archive)
        ARROW_RETURN_NOT_OK(Dismiss(each->path, *book_.account().Find(each->facts.name)));
    }
    return Status::OK();
  }

  // Only content that has been loaded is ever deleted.
  Status Dismiss(const std::string& path, const Entry& entry) {
    const AfterLoad fate = inbox_.after_load();
    if (fate == AfterLoad::kLeave || (fate == AfterLoad::kDelete && !entry.is_loaded() &&
                                      book_.account().FindContent(entry.file.xxh128) == nullptr))
      return Status::OK();
    ARROW_RETURN_NOT_OK(book_.Save(/*is_durable=*/true));
    return inbox_.Dismiss(path, entry.file);
  }

  FileReport ReportOf(const std::string& path, const Status& status) const {
    FileReport report{.file = path, .target = book_.route().job.target.value_or("")};
    report.Conclude(status);
    return report;
  }

  void Hold(const Arrival& arrival, FileReport report, std::string quarantined_as = "") {
    const std::string code(report.errors.empty() ? "failed" : NameOf(report.errors[0].fault.code));
    run_.journal.held.push_back(
        {arrival.facts, code, WordedForFeed(report.reason), std::move(quarantined_as)});
    run_.Tell(std::move(report));
  }

  Status TurnDown(const Arrival& arrival, FileReport report) {
    if (refused_.empty()) refused_ = arrival.path;
    // An earlier file must not stand in for the last.
    if (replaces() && &arrival != last_) {
      last_ = nullptr;
      passed_over_.clear();
    }
    if (feed_.quarantine.empty() || report.verdict != Verdict::kRefused || arrival.is_in_archive ||
        HasChanged(arrival).ValueOr(true)) {
      Hold(arrival, std::move(report));
      return Status::OK();
    }
    const std::string name = TRY(inbox_.NameInQuarantine(arrival.facts));
    if (refused_ == arrival.path) refused_ = inbox_.PathInQuarantine(name);
    report.notes.push_back("the file is moved to " + inbox_.PathInQuarantine(name));
    Hold(arrival, std::move(report), name);
    ARROW_RETURN_NOT_OK(run_.journal.Write(run_.state_folder));
    return inbox_.Quarantine(arrival.path, arrival.facts);
  }

  Run& run_;
  const Feed& feed_;
  Book& book_;
  const Inbox& inbox_;
  FeedLoader loader_;
  Judge judge_;

  std::map<std::string, FileFacts> hashed_;  // by the run that held them
  std::optional<HeldFile> quarantined_;      // the first in order
  std::string refused_;                      // the first of this run
  bool is_waiting_ = false;
  bool has_failed_ = false;
  std::vector<const Arrival*> passed_over_;  // for the next receipt
  const Arrival* last_ = nullptr;            // in replace, the last of those, which is the one to load
};

}  // namespace

Status LoadFiles(Run& run, Book& book, const Inbox& inbox) {
  ARROW_RETURN_NOT_OK(FileFeed(run, book, inbox).Load());
  return book.Save(/*is_durable=*/false);
}

}  // namespace flatbed
