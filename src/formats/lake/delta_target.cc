#include "formats/lake/delta_target.h"

#include "base/text.h"
#include "base/uri.h"
#include "formats/delta/deed.h"
#include "formats/delta/delta_sink.h"
#include "formats/delta/features.h"
#include "formats/delta/open_file.h"
#include "formats/delta/paths.h"
#include "formats/delta/transaction.h"
#include "formats/lake/journal.h"

namespace flatbed::lake {
namespace {

using delta::Detail;
using delta::Snapshot;

constexpr const char* kAppId = "flatbed-feed";
constexpr std::string_view kLayout = "delta";

int64_t SerialOf(int64_t number, const Manifest& head) {
  for (const auto& [first, last] : head.undone) number += number >= first ? last - first + 1 : 0;
  return number;
}

struct State {
  Snapshot table;
  int64_t committed = 0;  // the highest serial that has ever been
  Manifest head;          // the last that is in effect
  bool is_overwritten = false;
  bool has_lost_commits = false;  // of others, since the head
};

class DeltaTarget final : public LoadTarget {
 public:
  explicit DeltaTarget(Location table) : journal_(std::move(table), std::string(kJournalName)) {}

  Status Lock() override {
    ARROW_RETURN_NOT_OK(journal_.Lock());
    table_.store->ClearDeadStaging(table_.path);
    ARROW_RETURN_NOT_OK(Refresh());
    return TakeBackDeadLoad();
  }

  Result<Contents> Inspect() override {
    ARROW_RETURN_NOT_OK(Refresh());
    Contents contents{.exists = state_->table.exists()};
    if (!contents.exists) return contents;
    ARROW_ASSIGN_OR_RAISE(const std::set<std::string> names, NamesOfFiles());
    const Manifest& head = state_->head;
    const auto is_live = [&](const LoadedFile& file) { return names.contains(file.path); };
    bool has_lost_file = false;
    for (const LoadedFile& file : head.files) has_lost_file |= is_live(file) && !TRY(journal_.Has(file.path));
    contents.has_rows = !names.empty();
    contents.was_remade =
        head.serial > 0 && (head.home != TRY(journal_.Home()) || state_->is_overwritten || has_lost_file ||
                            (state_->has_lost_commits && !std::ranges::all_of(head.files, is_live)));
    return contents;
  }

  Result<std::optional<int64_t>> CountRows() override {
    ARROW_ASSIGN_OR_RAISE(const Snapshot snapshot, delta::LoadSnapshot(table_, {}, Detail::kFiles));
    int64_t rows = 0;
    if (!snapshot.exists()) return std::optional(rows);
    ARROW_ASSIGN_OR_RAISE(const delta::Schema schema, delta::ReadableSchema(snapshot));
    for (const delta::DataFile& file : snapshot.files) {
      ARROW_ASSIGN_OR_RAISE(const auto open, delta::OpenFile::Of(table_, file, schema));
      rows += open->pieces.back().row - (file.deletions ? file.deletions->cardinality : 0);
    }
    return std::optional(rows);
  }

  Status ReadReceipts(int64_t first, int64_t last, const TakeReceipt& take) override {
    ARROW_RETURN_NOT_OK(Refresh());
    const Manifest head = state_->head;
    for (int64_t number = std::max<int64_t>(first, 1);
         number <= std::min(last, head.serial) && SerialOf(number, head) <= head.serial; ++number) {
      ARROW_ASSIGN_OR_RAISE(const Manifest manifest, journal_.Read(SerialOf(number, head)));
      if (!manifest.receipt.empty()) ARROW_RETURN_NOT_OK(take(number, manifest.receipt));
    }
    return Status::OK();
  }

  Status Record(std::string_view receipt) override {
    ARROW_ASSIGN_OR_RAISE(Manifest next, NextManifest());
    const Snapshot& base = state_->table;
    ARROW_ASSIGN_OR_RAISE(const delta::Schema schema, delta::ReadableSchema(base));
    ARROW_RETURN_NOT_OK(delta::CheckWritable(base, schema, /*removes_rows=*/false));
    const delta::Change change{.base = base,
                               .is_append = true,
                               .protocol = base.protocol,
                               .schema = base.metadata.schema,
                               .partition_columns = base.metadata.partition_columns,
                               .app_id = kAppId,
                               .app_version = next.serial};
    ARROW_ASSIGN_OR_RAISE(const std::string handle, delta::PrepareTransaction(change, {}, ""));
    ARROW_RETURN_NOT_OK(Announce(std::move(next), base.segment.version, {}, receipt));
    return delta::CommitTransaction(table_, {&handle, 1}, receipt);
  }

  Result<std::unique_ptr<Sink>> OpenSink(const SinkRequest& request) override {
    ARROW_ASSIGN_OR_RAISE(Manifest next, NextManifest());
    next.is_own_table |= request.takes_over;
    const SchemaChanges changes = request.definition.schema_changes;
    delta::Load load{.may_grow = changes == SchemaChanges::kAllow ||
                                 (changes == SchemaChanges::kOwn && next.is_own_table)};
    for (const int64_t number : request.supersedes) {
      ARROW_ASSIGN_OR_RAISE(const Manifest old, journal_.Read(SerialOf(number, state_->head)));
      for (const LoadedFile& file : old.files) load.removed.insert(file.path);
    }
    SinkRequest numbered = request;
    numbered.definition.app_id = kAppId;
    numbered.definition.app_version = next.serial;
    load.before_commit = std::bind_front(&DeltaTarget::Announce, this, std::move(next));
    return delta::OpenLoad(numbered, std::move(load));
  }

 private:
  Status Refresh() {
    if (state_ && !TRY(journal_.Has(delta::LogName(state_->table.segment.version + 1, "json"))))
      return Status::OK();
    State state;
    ARROW_ASSIGN_OR_RAISE(state.table, delta::LoadSnapshot(table_, {}, Detail::kNoFiles));
    if (state_) ARROW_RETURN_NOT_OK(CheckNotRestored(state.table.segment.version));
    ARROW_ASSIGN_OR_RAISE(state.committed, CommittedSerial(state.table));
    if (state.committed > 0) ARROW_RETURN_NOT_OK(FindHead(state));
    state_ = std::move(state);
    return Status::OK();
  }

  Result<int64_t> CommittedSerial(const Snapshot& table) const {
    if (const auto found = table.app_versions.find(kAppId); found != table.app_versions.end())
      return found->second;
    if (table.metadata.Property("delta.setTransactionRetentionDuration").empty()) return 0;
    // Such a table forgets the action in time. The last manifest counts, unless the log shows that it failed.
    ARROW_ASSIGN_OR_RAISE(const int64_t serial, journal_.LastSerial());
    ARROW_ASSIGN_OR_RAISE(const Manifest last, journal_.Read(serial));
    if (serial == 0 || last.base_version > table.segment.version) return 0;
    for (int64_t version = last.base_version + 1; version <= table.segment.version; ++version) {
      ARROW_ASSIGN_OR_RAISE(const auto deed, delta::ReadDeed(table_, version, kAppId));
      if (!deed || deed->app_version) return serial;
    }
    return serial - 1;
  }

  Status FindHead(State& state) const {
    int64_t version = state.table.segment.version;
    while (version >= 0) {
      ARROW_ASSIGN_OR_RAISE(const auto deed, delta::ReadDeed(table_, version, kAppId));
      if (!deed) break;
      if (deed->app_version) return journal_.Read(*deed->app_version).Value(&state.head);
      state.is_overwritten |= deed->overwrites && !deed->restored_version;
      version = deed->restored_version.value_or(version - 1);
    }
    state.has_lost_commits = version >= 0;
    for (int64_t serial = state.committed; version >= 0 && serial > 0; --serial) {
      ARROW_ASSIGN_OR_RAISE(state.head, journal_.Read(serial));
      if (state.head.base_version < version) return Status::OK();
    }
    state.head = {};
    return Status::OK();
  }

  Result<std::set<std::string>> NamesOfFiles() const {
    ARROW_ASSIGN_OR_RAISE(const Snapshot snapshot, delta::LoadSnapshot(table_, {}, Detail::kFiles));
    std::set<std::string> names;
    for (const delta::DataFile& file : snapshot.files) names.insert(PercentDecoded(file.uri));
    return names;
  }

  // Only a manifest that is one ahead is a dead run's. More are left by a log that was put back or away.
  Status TakeBackDeadLoad() const {
    ARROW_ASSIGN_OR_RAISE(const int64_t serial, journal_.LastSerial());
    if (serial <= state_->committed) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const Manifest dead, journal_.Read(serial));
    if (dead.layout != kLayout) {
      return Mistake("{} is a folder of {}, and no Delta table; name a new or empty folder",
                     Printable(table_.path), Printable(dead.layout));
    }
    if (serial > state_->committed + 1 || !TRY(journal_.Has(delta::kLogFolder))) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const std::set<std::string> names, NamesOfFiles());
    for (const LoadedFile& file : dead.files) {
      if (!names.contains(file.path))
        ARROW_RETURN_NOT_OK(journal_.store().Remove(journal_.PathOf(file.path)));
    }
    return journal_.Remove(serial);
  }

  Result<Manifest> NextManifest() {
    ARROW_RETURN_NOT_OK(Refresh());
    ARROW_RETURN_NOT_OK(TakeBackDeadLoad());
    const Manifest& head = state_->head;
    const std::string home = TRY(journal_.Home());
    Manifest next{.serial = state_->committed + 1,
                  .layout = std::string(kLayout),
                  .home = home,
                  .is_own_table = head.is_own_table || !state_->table.exists(),
                  .undone = head.undone};
    if (head.serial < state_->committed) next.undone.emplace_back(head.serial + 1, state_->committed);
    return next;
  }

  // A later commit of ours would hide it from every run to come.
  Status CheckNotRestored(int64_t until) const {
    for (int64_t version = state_->table.segment.version + 1; version <= until; ++version) {
      ARROW_ASSIGN_OR_RAISE(const auto deed, delta::ReadDeed(table_, version, kAppId));
      if (deed && deed->is_restore)
        return Status::IOError(Printable(table_.path), " was restored during this run; run the feed again");
    }
    return Status::OK();
  }

  Status Announce(Manifest next, int64_t base_version, std::span<const WrittenFile> files,
                  std::string_view receipt) {
    ARROW_RETURN_NOT_OK(CheckNotRestored(base_version));
    ARROW_ASSIGN_OR_RAISE(const int64_t last, journal_.LastSerial());
    for (int64_t serial = last; serial >= next.serial; --serial) ARROW_RETURN_NOT_OK(journal_.Remove(serial));
    next.base_version = base_version;
    next.receipt = receipt;
    for (const WrittenFile& file : files) next.files.push_back({file.path, file.size, file.rows});
    return journal_.Write(next);
  }

  Journal journal_;
  const Location& table_ = journal_.target();
  std::optional<State> state_;
};

}  // namespace

Result<std::unique_ptr<LoadTarget>> OpenDeltaTarget(const Location& table, const Definition& definition) {
  if (!definition.app_id.empty() || definition.app_version)
    return Mistake("{}: a feed numbers its commits itself; leave app_id and app_version out",
                   definition.PlaceOf(definition.app_version ? "app_version" : "app_id"));
  return std::make_unique<DeltaTarget>(table);
}

}  // namespace flatbed::lake
