#include "replication/folder/change_run.h"

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/file_sink.h"
#include "replication/encode_all.h"
#include "replication/folder/change_rows.h"

namespace flatbed::replication::folder {
namespace {

constexpr int64_t kBatchBytes = 128 * kKiB;
constexpr int64_t kBytesOfTextPart = kMiB;
constexpr int64_t kBytesOfRowGroup = 16 * kMiB;
constexpr size_t kFooterBytesOfChunk = kKiB;

}  // namespace

// The room in the file, but no less than is worth compressing.
int64_t ChangeRun::BytesToWrite() const {
  const int64_t size = output_.settings().change_file_size;
  return std::max(size - (slot_ ? slot_->size() : 0), size / 8);
}

Status ChangeRun::Add(const Changes& changes, bool wants_file) {
  ARROW_RETURN_NOT_OK(HoldRowsOf(changes, output_.settings(), header_, held_));
  if (!file_ && (wants_file || held_.bytes() > 0)) ARROW_RETURN_NOT_OK(StartFile());
  const int64_t enough =
      std::min(output_.format().is_text() ? kBytesOfTextPart : kBytesOfRowGroup, BytesToWrite());
  return std::cmp_less(held_.bytes(), enough) ? Status::OK() : WriteHeld();
}

Status ChangeRun::StartFile() {
  file_ = DataFile{.path = output_.NameChangeFile(table_->name), .opened_at = Now()};
  ARROW_ASSIGN_OR_RAISE(auto file, output_.staging().Create(file_->path));
  slot_ = std::make_shared<FileSlot>(std::move(file));
  return Status::OK();
}

Status ChangeRun::OpenSink() {
  if (sink_) return Status::OK();
  const FileFormat& format = output_.format();
  return format.OpenFile(columns_, format.RequestFor(columns_, {.store = slot_, .path = file_->path}))
      .Value(&sink_);
}

Status ChangeRun::WriteHeld() {
  if (held_.bytes() == 0) return Status::OK();
  const HeldRows held = std::exchange(held_, {});
  for (HeldRows::Reader rows(held, columns_.size()); !rows.is_done();) {
    if (!slot_) {
      ARROW_RETURN_NOT_OK(FinishFile(rows.next_mark().transaction));
      ARROW_RETURN_NOT_OK(StartFile());
    }
    ARROW_RETURN_NOT_OK(WritePart(rows));
    if (slot_->size() < output_.settings().change_file_size) continue;
    has_filled_a_file_ = true;
    ARROW_RETURN_NOT_OK(Cut());
  }
  return Status::OK();
}

Status ChangeRun::WritePart(HeldRows::Reader& rows) {
  ARROW_RETURN_NOT_OK(OpenSink());
  ARROW_ASSIGN_OR_RAISE(const auto encoder, output_.format().TakingText(columns_, sink_->MakeEncoder()));
  if (!file_->first_committed_at) file_->first_committed_at = rows.next_mark().committed_at;
  const int64_t wanted = BytesToWrite();
  // Text can be far longer than its values. A Parquet encoder counts its tables too, which are not written.
  const auto added = [&, at_start = rows.bytes_left()] {
    return output_.format().is_text() ? encoder->held_bytes() : at_start - rows.bytes_left();
  };
  do {
    ARROW_RETURN_NOT_OK(EncodeAll(*encoder, rows.Next(std::min(kBatchBytes, wanted / 16))));
  } while (!rows.is_done() && std::cmp_less(added(), wanted));
  ARROW_ASSIGN_OR_RAISE(const auto part, encoder->Seal());
  file_->rows += part->rows;
  file_->last_committed_at = rows.last_mark().committed_at;
  last_transaction_ = rows.last_mark().transaction;
  if (!output_.format().is_text()) footer_bytes_ += kFooterBytesOfChunk * columns_.size();
  ARROW_RETURN_NOT_OK(sink_->Append(*part));
  return static_cast<FileSink&>(*sink_).Flush();
}

Status ChangeRun::Cut() {
  if (!slot_) return Status::OK();
  ARROW_RETURN_NOT_OK(OpenSink());
  ARROW_RETURN_NOT_OK(sink_->Prepare());
  file_->closed_at = Now();
  sink_.reset();
  slot_.reset();
  footer_bytes_ = 0;
  return Status::OK();
}

Status ChangeRun::FinishFile(std::optional<uint32_t> next_transaction) {
  ARROW_RETURN_NOT_OK(Cut());
  file_->ends_transaction = !next_transaction || next_transaction != last_transaction_;
  return output_.Finish(*std::exchange(file_, std::nullopt), *table_, columns_);
}

Status ChangeRun::Finish(std::optional<uint32_t> next_transaction) {
  ARROW_RETURN_NOT_OK(WriteHeld());
  return file_ ? FinishFile(next_transaction) : Status::OK();
}

}  // namespace flatbed::replication::folder
