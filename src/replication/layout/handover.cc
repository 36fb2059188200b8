#include "replication/layout/handover.h"
#include "replication/encode_all.h"

namespace flatbed::replication::layout {

Status Handover::Add(const ChangeRows& rows) {
  ARROW_RETURN_NOT_OK(Begin(rows.table));
  if (load_ && rows.is_load && rows.table->columns == loaded_->columns) return Load(rows);
  ARROW_RETURN_NOT_OK(EndLoad());
  return replica_.Add(rows.ToChanges());
}

Status Handover::Commit(const TableName& table, std::string progress) {
  ARROW_RETURN_NOT_OK(EndLoad());
  ARROW_RETURN_NOT_OK(replica_.Commit({.tables = {{table.Text(), std::move(progress)}}}));
  committed_start_ = start_;
  return Status::OK();
}

Status Handover::Discard() {
  encoder_.reset();
  load_.reset();
  start_ = committed_start_;
  return replica_.Discard();
}

Status Handover::Begin(const std::shared_ptr<const Table>& table) {
  const Start start = std::exchange(start_, Start::kChanges);
  if (start == Start::kChanges) return Status::OK();
  if (start == Start::kReload) {
    ARROW_ASSIGN_OR_RAISE(ChangeRows truncation, ChangeRows::OfNulls(table, 1));
    truncation.operations = "T";
    return replica_.Add(truncation.ToChanges());
  }
  loaded_ = table;
  ARROW_ASSIGN_OR_RAISE(load_, replica_.OpenLoad(table, 0));
  return load_->MakeEncoder().Value(&encoder_);
}

Status Handover::Load(const ChangeRows& rows) {
  if (rows.size() == 0) return Status::OK();
  ARROW_RETURN_NOT_OK(EncodeAll(*encoder_, rows.ToChanges().batch.rows));
  ARROW_ASSIGN_OR_RAISE(const auto part, encoder_->Seal());
  return load_->Append(*part);
}

Status Handover::EndLoad() {
  encoder_.reset();
  const std::unique_ptr<Sink> load = std::move(load_);
  return load ? load->Prepare().status() : Status::OK();
}

}  // namespace flatbed::replication::layout
