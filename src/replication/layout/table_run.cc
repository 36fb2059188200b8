#include "replication/layout/table_run.h"

#include <algorithm>
#include <deque>

#include "base/formatted.h"
#include "base/text.h"
#include "replication/layout/file_reading.h"
#include "replication/layout/handover.h"
#include "replication/layout/succession.h"

namespace flatbed::replication::layout {
namespace {

// Of rows that wait for their group's verdict. A larger group is read twice.
constexpr size_t kMostHeldBytes = 48 * kMiB;
constexpr size_t kMostFilesOfCommit = 1000;

struct Member {
  const DataFile* file = nullptr;
  FileFacts facts;
  std::optional<Metadata> metadata;
  FileReport report;
  bool needs_survey = false;
};

struct Group {
  Bookmark after;
  std::deque<Member> members;
  ImagePairs pairs;
  std::vector<ChangeRows> held;
  size_t bytes = 0;

  bool is_held() const { return bytes <= kMostHeldBytes; }
};

Status StatusOf(const FileReport& report) {
  if (report.verdict == Verdict::kOk) return Status::OK();
  return report.verdict == Verdict::kMistaken ? MistakeWithMessage(report.reason)
                                              : Status::IOError(report.reason);
}

class TableRun {
 public:
  TableRun(const Task& task, const SourceTable& table, int64_t settled_at, Replica& replica)
      : task_(task),
        table_(table),
        settled_at_(settled_at),
        replica_(replica),
        stored_(table.bookmark),
        bookmark_(table.bookmark),
        handover_(replica, !table.is_in_replica                        ? Handover::Start::kFirstLoad
                           : task.afresh || table.bookmark.starts_over ? Handover::Start::kReload
                                                                       : Handover::Start::kChanges) {}

  Status Run() {
    bookmark_.starts_over |= task_.afresh && table_.is_in_replica;
    files_ = FilesAfter(bookmark_, table_.files);
    if (task_.adopt) OmitFilesWithoutData();
    if (!(bookmark_.starts_over ? MayStartOver() : MayGoOn())) return Status::OK();
    resumed_ = bookmark_;
    Status status = ApplyGroups();
    // The replica may refuse a row long after it was given, so only a commit for each group shows whose it
    // is.
    if (RefusalOf(status) != nullptr && Retreat()) {
      commits_each_group_ = true;
      status = ApplyGroups();
    }
    if (RefusalOf(status) == nullptr || !Retreat()) return status;
    Reject(files_[next_]->path, status);
    return Status::OK();
  }

 private:
  // To the last commit. False if the replica cannot.
  bool Retreat() {
    bookmark_ = resumed_;
    next_ = resumed_next_;
    uncommitted_.clear();
    return next_ < files_.size() && handover_.Discard().ok();
  }

  Status ApplyGroups() {
    while (next_ < files_.size() && !task_.stop.stop_requested()) {
      Group group{.after = bookmark_.starts_over ? Bookmark{.folder = bookmark_.folder} : bookmark_};
      ARROW_ASSIGN_OR_RAISE(const bool is_sound, Check(group));
      if (!is_sound) break;
      ARROW_RETURN_NOT_OK(HandOn(group));
      if (commits_each_group_ || IsCommitDue()) ARROW_RETURN_NOT_OK(Commit());
    }
    return Commit();
  }

  bool MayGoOn() {
    const std::optional<Objection> objection = ReviewPast(table_.files, bookmark_);
    if (objection && !task_.adopt) return Reject(objection->path, Refuse(objection->refusal));
    if (objection) NoteOmission(objection->path);
    return true;
  }

  bool MayStartOver() {
    const int64_t lost = task_.overwrite ? 0 : CountLostFiles(bookmark_, table_.files);
    return lost == 0 ||
           Reject(
               task_.job.source,
               Refuse({ErrorCode::kHeldBack,
                       Formatted("starting over would cost {} the rows of {} that the folder no longer has; "
                                 "put back what is gone, or accept the loss with --overwrite",
                                 Printable(table_.name.Text()), Counted(lost, "applied file"))}));
  }

  // These three end the table's turn, and so are false.
  bool Reject(FileReport report) const {
    task_.tell(std::move(report));
    if (files_.size() > next_ + 1) {
      task_.note(Formatted("{} has {} held back", Printable(table_.name.Text()),
                           Counted(std::ssize(files_) - static_cast<int64_t>(next_), "file")));
    }
    return false;
  }
  bool Reject(const std::string& path, const Status& status) const {
    FileReport report{.file = path};
    report.Conclude(status);
    return Reject(std::move(report));
  }
  bool Wait(const DataFile& file, std::string_view for_what) const {
    if (!task_.follows) task_.note(Formatted("{} waits {}", Printable(file.path), for_what));
    return false;
  }

  // False if the group is refused or has to wait.
  Result<bool> Check(Group& group) {
    size_t checked = 0;
    do {
      if (!Gather(group)) return false;
      for (; checked < group.members.size(); ++checked) {
        if (task_.stop.stop_requested()) return false;
        Member& member = group.members[checked];
        member.report = CheckFile(member, group);
        if (member.report.verdict == Verdict::kMistaken) return StatusOf(member.report);
        if (member.report.verdict != Verdict::kOk) return Reject(member.report);
      }
    } while (group.pairs.awaits_update());
    return true;
  }

  // Adds files until their metadata says that they are whole.
  bool Gather(Group& group) {
    for (bool is_continued = true; is_continued;) {
      const size_t index = next_ + group.members.size();
      const DataFile* const last = group.members.empty() ? nullptr : group.members.back().file;
      if (index == files_.size())
        return Wait(*last, last->load ? "for the rest of its load" : "for the rest of its transaction");
      Member& member = group.members.emplace_back(files_[index]);
      const DataFile& file = *member.file;
      if (!Open(member)) return false;
      const Metadata* const metadata = member.metadata ? &*member.metadata : nullptr;
      if (const auto refusal = ObjectionTo(file, metadata, group.after))
        return Reject(file.path, Refuse(*refusal));
      const bool is_load_cut = last != nullptr && last->load && !file.load;
      const std::string gap = is_load_cut ? "a load file" : FindGap(file, metadata, group.after);
      if (!gap.empty() && !task_.adopt) return RejectForGap(gap, file);
      if (!gap.empty()) NoteOmission(gap);
      if (metadata == nullptr || !metadata->own) NoteSkippedCounter(file, group.after);
      is_continued = IsContinued(file, metadata, group.after);
      group.after.Pass(file, member.facts);
    }
    return true;
  }

  bool Open(Member& member) const {
    const DataFile& file = *member.file;
    const std::optional<FileFacts> facts = FactsOf(file);
    if (!file.has_data && &file != files_.back()) return RejectForGap(file.stem + "'s data file", file);
    if (!file.has_data || !facts) return Wait(file, "for its data file");
    member.facts = *facts;
    if (table_.needs_metadata && !file.has_metadata) return Wait(file, "for its .dfm file");
    if (table_.needs_settling && std::min(facts->modified, facts->arrived) > settled_at_)
      return Wait(file, "until it has settled");
    if (!file.has_metadata) return true;
    const Status status = ReadMetadata(file, task_.settings).Value(&member.metadata.emplace());
    if (!status.ok()) return Reject(file.path, status);
    const TableName& name = member.metadata->name;
    if (name.name.empty() || name.Text() == table_.name.Text()) return true;
    return Reject(file.path, Refuse({ErrorCode::kSchemaMismatch,
                                     Formatted("its .dfm is of the table {}, and its folder of {}",
                                               Printable(name.Text()), Printable(table_.name.Text()))}));
  }

  void NoteOmission(const std::string& what) const {
    task_.note(Formatted("{} goes on without {}", Printable(table_.name.Text()), Printable(what)));
  }

  void OmitFilesWithoutData() {
    std::erase_if(files_, [&](const DataFile* file) {
      if (!file->has_data) NoteOmission(file->stem);
      return !file->has_data;
    });
  }

  bool RejectForGap(const std::string& gap, const DataFile& file) const {
    return Reject(
        file.path,
        Refuse({ErrorCode::kHeldBack,
                Formatted("{} is missing, so the table has stopped here; put it back, or go on without it "
                          "with run --adopt; after a new load, {}",
                          Printable(gap), kAfreshAdvice)}));
  }

  // Nothing says that Replicate never skips a number, so this stops nothing.
  void NoteSkippedCounter(const DataFile& file, const Bookmark& before) const {
    if (!file.load) return;
    const auto last = before.load_counters.find(file.load->segment);
    if (!IsNextCounter(last != before.load_counters.end() ? last->second : 0, file.load->counter))
      task_.note(Formatted("no load file has the number before that of {}", Printable(file.path)));
  }

  FileReport Read(const Member& member, ImagePairs& pairs, const TakeRows& take,
                  std::function<void()> start_again) const {
    const auto plan =
        PlanFile(task_, table_.name, *member.file, member.metadata ? &*member.metadata : nullptr);
    FileReport report{.file = member.file->path};
    report.Conclude(plan.status());
    if (!plan.ok()) return report;
    const auto pair_up = [&](ChangeRows rows, int64_t before) {
      rows.is_load = member.file->load.has_value();
      return pairs.Add(std::move(rows), before, take);
    };
    report = ReadFile(task_, *plan, {.take = pair_up, .start_again = std::move(start_again)});
    if (FactsOf(*member.file).value_or(member.facts).modified != member.facts.modified)
      report.Conclude(Status::IOError("the file has changed while it was read"));
    return report;
  }

  FileReport CheckFile(Member& member, Group& group) const {
    const auto hold = [&](ChangeRows rows) {
      group.bytes += rows.bytes();
      group.held.push_back(std::move(rows));
      if (!group.is_held()) group.held.clear();
      return Status::OK();
    };
    const auto start_again = [&, pairs = group.pairs, count = group.held.size()] {
      member.needs_survey = true;
      group.pairs = pairs;
      group.held.resize(std::min(count, group.held.size()));
    };
    return Read(member, group.pairs, hold, start_again);
  }

  Status HandOn(Group& group) {
    for (const ChangeRows& rows : group.held) ARROW_RETURN_NOT_OK(handover_.Add(rows));
    ImagePairs pairs;
    for (Member& member : group.members) {
      if (!group.is_held()) ARROW_RETURN_NOT_OK(ReadAgain(member, pairs));
      uncommitted_.push_back(std::move(member.report));
    }
    next_ += group.members.size();
    bookmark_ = std::move(group.after);
    return Status::OK();
  }

  Status ReadAgain(const Member& member, ImagePairs& pairs) {
    Status of_replica;
    const auto hand_on = [&](const ChangeRows& rows) { return of_replica = handover_.Add(rows); };
    bool has_started_again = false;
    const std::function<void()> start_again = [&] { has_started_again = true; };
    const FileReport report = Read(member, pairs, hand_on, member.needs_survey ? nullptr : start_again);
    ARROW_RETURN_NOT_OK(of_replica);
    return At(Printable(report.file), has_started_again
                                          ? Status::IOError("the file has changed while it was read")
                                          : StatusOf(report));
  }

  // Nobody is to see a table between two of its load files, nor an old state of one that starts over.
  bool IsCommitDue() const {
    if (next_ == files_.size() || files_[next_]->load || task_.afresh || stored_.starts_over) return false;
    if (uncommitted_.size() >= kMostFilesOfCommit || bookmark_.change_count == 0) return true;
    return replica_.DueAt().value_or(Replica::Clock::time_point::max()) <= Replica::Clock::now();
  }

  Status Commit() {
    if (bookmark_ == stored_ && uncommitted_.empty()) return Status::OK();
    ARROW_RETURN_NOT_OK(handover_.Commit(table_.name, bookmark_.Text()));
    resumed_ = stored_ = bookmark_;
    resumed_next_ = next_;
    for (FileReport& report : std::exchange(uncommitted_, {})) {
      report.target = table_.name.Text();
      task_.tell(std::move(report));
    }
    return Status::OK();
  }

  const Task& task_;
  const SourceTable& table_;
  int64_t settled_at_;
  Replica& replica_;

  Bookmark stored_;
  Bookmark bookmark_;  // with what has been handed on
  Handover handover_;
  std::vector<const DataFile*> files_;
  size_t next_ = 0;
  Bookmark resumed_;  // these two as of the last commit, or of the start
  size_t resumed_next_ = 0;
  bool commits_each_group_ = false;
  std::vector<FileReport> uncommitted_;
};

}  // namespace

Status ApplyTable(const Task& task, const SourceTable& table, int64_t settled_at, Replica& replica) {
  return TableRun(task, table, settled_at, replica).Run();
}

}  // namespace flatbed::replication::layout
