#include "feed/loader.h"

#include <algorithm>

#include "base/formatted.h"
#include "base/text.h"
#include "feed/advice.h"
#include "stores/endpoint.h"

namespace flatbed {

void Run::Tell(FileReport input) {
  WordForFeed(input);
  const std::scoped_lock lock(mutex_);
  if (options.on_input) options.on_input(input);
  report.inputs.push_back(std::move(input));
}

void Run::TellAndSum(FileReport input, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (options.on_input) options.on_input(input);
  const auto [place, is_new] = sums_.emplace(key, report.inputs.size());
  FileReport& sum = is_new ? report.inputs.emplace_back() : report.inputs[place->second];
  input.counts.rows_read += sum.counts.rows_read;
  input.counts.rows_written += sum.counts.rows_written;
  sum = std::move(input);
}

void Run::Note(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (options.on_note) options.on_note(text);
}

bool IsDone(const FileReport& report) { return report.verdict <= Verdict::kOkWithRejects; }

FeedLoader::Load FeedLoader::NewLoad() const {
  return {.job = book_.route().job, .receipt = book_.NewReceipt(Event::kLoad, run_.report.id)};
}

Status FeedLoader::Prepare(Load& load) {
  Job& job = load.job;
  job.open_target = &book_.target();
  job.overwrite = run_.options.overwrite && job.mode == Mode::kReplace;
  job.supersedes = load.receipt.supersedes;
  if (run_.options.on_progress) job.on_progress = std::bind_front(run_.options.on_progress, job.source);
  const Feed& feed = run_.feed;
  const bool has_place = !feed.rejects.empty() || !job.source_definition.openpgp.Decrypts();
  if (job.source_definition.on_error == OnError::kRejectRows && has_place) {
    job.rejects_folder = run_.state_folder + "/rejects";
    if (!feed.rejects.empty()) job.rejects_folder = TRY(FindFile(feed.rejects, feed.folder));
    ARROW_RETURN_NOT_OK(TRY(Locate(job.rejects_folder)).store->MakeFolders(job.rejects_folder));
  }
  if (!run_.feed.watermark.field.empty()) {
    ARROW_ASSIGN_OR_RAISE(job.transformations.delivered, book_.RecallDelivered(run_.feed.watermark));
  }
  if (kept_in_ != book_.account().kept_in) {
    ARROW_ASSIGN_OR_RAISE(kept_, book_.ReadKept());
    kept_in_ = book_.account().kept_in;
  }
  ApplyKept(kept_, job);

  // The rows that are there before the first load are no feed's, and `verify` allows for them.
  const auto has_loads = [](const Account& account) { return account.loads > 0; };
  if (job.mode == Mode::kReplace || std::ranges::any_of(book_.ledger().accounts(), has_loads))
    return Status::OK();
  load.receipt.rows_before = 0;
  if (book_.contents().has_rows) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<int64_t> rows, book_.target().CountRows());
    load.receipt.rows_before = rows.value_or(0) > 0 ? *rows : -1;
  }
  return Status::OK();
}

Status FeedLoader::CheckShrink(const Job& job, int64_t rows) const {
  const Account& account = book_.account();
  const int64_t before = account.mode == Mode::kReplace ? account.last_rows : account.rows;
  // Some of a database's tables are always empty.
  const bool copies_nothing = job.source_database && !book_.contents().has_rows;
  if (job.mode != Mode::kReplace || job.target_definition.allow_shrink || copies_nothing ||
      (rows > 0 && 2 * rows >= before))
    return Status::OK();
  const std::string result =
      rows == 0 ? "there are no rows"
                : Formatted("there would be {} in place of {}", Counted(rows, "row"), WithCommas(before));
  return Refuse(
      {ErrorCode::kShrink, result + ", so the target is not replaced; allow_shrink: true allows that"});
}

Result<std::optional<std::string>> FeedLoader::ReceiptFor(const Load& load, const Loaded& loaded) const {
  const Counts& counts = loaded.report.counts;
  if (load.last_check) ARROW_RETURN_NOT_OK(load.last_check());
  ARROW_RETURN_NOT_OK(CheckShrink(load.job, counts.rows_written));
  const Route& route = book_.route();
  const bool has_nothing =
      counts.rows_written == 0 && loaded.watermark_note.empty() && route.mode != Mode::kReplace;
  if (has_nothing && route.kind == SourceKind::kDatabase && book_.contents().exists) return std::nullopt;
  // A header alone would make a table of text columns, which the next file would not fit.
  if (has_nothing && counts.rows_read == 0 && route.kind == SourceKind::kFiles && !book_.contents().exists &&
      std::ranges::any_of(loaded.source.AllFields(), &Field::is_inferred))
    return std::nullopt;

  Receipt receipt = load.receipt;
  receipt.at = TimeNow();
  receipt.counts = counts;
  receipt.lines = loaded.lines;
  receipt.watermark_note = loaded.watermark_note;
  if (Kept kept = KeptAfter(kept_, route.job.source_definition, load.job, loaded); kept != kept_)
    receipt.kept = std::move(kept);
  return receipt.ToJson();
}

FileReport FeedLoader::Execute(Load load) {
  if (const Status status = Prepare(load); !status.ok()) {
    FileReport report{.file = load.job.source, .target = load.job.target.value_or("")};
    report.Conclude(status);
    return report;
  }
  load.job.make_receipt = [&](const Loaded& loaded) { return ReceiptFor(load, loaded); };
  return RunJob(load.job);
}

}  // namespace flatbed
