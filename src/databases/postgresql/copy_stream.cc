#include "databases/postgresql/copy_stream.h"

#include <bit>

#include "base/formatted.h"
#include "databases/postgresql/copy_decoder.h"

namespace flatbed::postgresql {
namespace {

using namespace std::string_view_literals;

// With no flags and no extension.
constexpr std::string_view kHeader = "PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0"sv;
constexpr std::string_view kTrailer = "\xFF\xFF";

class CopyStream final : public RowStream {
 public:
  CopyStream(Snapshot::Lease session, CopyFormat format) : session_(std::move(session)), format_(format) {}

  // The server sends each tuple as a message, the first with the header before it.
  Status Fill(Pile<char>& piece) override {
    while (!has_ended_ && piece.size() < kPieceBytes) {
      char* bytes = nullptr;
      const int size = PQgetCopyData(session_->handle(), &bytes, /*async=*/0);
      const std::unique_ptr<char, decltype([](char* each) { PQfreemem(each); })> owner(bytes);
      if (size == -1) return End();
      if (size < 0) return session_->Failure();
      std::string_view tuple(bytes, size);
      if (format_ == CopyFormat::kText) {
        if (tuple.size() > kMaxRecordBytes) return Refuse({RowTooLarge().code, RowTooLarge().message});
        piece.Append(tuple);
        continue;
      }
      if (std::exchange(is_at_start_, false)) {
        if (!tuple.starts_with(kHeader)) return Status::IOError("PostgreSQL sent no binary COPY");
        tuple.remove_prefix(kHeader.size());
      }
      if (tuple.size() > kMaxRecordBytes) {
        const int16_t mark = std::byteswap(kOversizedTuple);
        piece.Append(reinterpret_cast<const char*>(&mark), sizeof mark);
      } else if (tuple != kTrailer) {
        piece.Append(tuple);
      }
    }
    return Status::OK();
  }

 private:
  // Only now does the server say whether these were all the rows.
  Status End() {
    has_ended_ = true;
    const Reply reply(PQgetResult(session_->handle()));
    if (PQresultStatus(reply.get()) != PGRES_COMMAND_OK) return session_->Failure(reply.get());
    const Reply none(PQgetResult(session_->handle()));
    return Status::OK();
  }

  Snapshot::Lease session_;
  CopyFormat format_;
  bool is_at_start_ = true;
  bool has_ended_ = false;
};

}  // namespace

Result<std::unique_ptr<RowStream>> OpenCopyStream(Snapshot::Lease session, const std::string& query,
                                                  CopyFormat format) {
  const std::string copy =
      Formatted("COPY ({}) TO STDOUT (FORMAT {})", query, format == CopyFormat::kText ? "text" : "binary");
  // Unlike PQexec, this takes only one statement.
  const Reply reply(PQexecParams(session->handle(), copy.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
  if (PQresultStatus(reply.get()) != PGRES_COPY_OUT) return session->Failure(reply.get());
  return std::make_unique<CopyStream>(std::move(session), format);
}

}  // namespace flatbed::postgresql
