#include "replication/folder/table_load.h"

#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/folder/file_set.h"
#include "replication/folder/names.h"

namespace flatbed::replication::folder {

class TableLoad::SegmentSink final : public Sink {
 public:
  SegmentSink(Output& output, const Table& table, Segment& segment)
      : output_(output), table_(table), segment_(segment) {}

  Status Open(int number) {
    const FileFormat& format = output_.format();
    FileSetRequest request{.target = format.RequestFor(table_.columns, output_.staging().root()),
                           .writes_empty_file = number <= 1};
    request.name_file = [this, number](int64_t index) {
      // Without partitions, it is asked by one thread at a time, as each file starts.
      opened_at_.resize(index + 1, Now());
      return Formatted("{}/{}{}", LoadFolderOf(table_.name), LoadStem(number, index + 1, output_.settings()),
                       output_.format().extension());
    };
    request.open_file = [this](const SinkRequest& of_file) {
      return output_.format().OpenFile(table_.columns, of_file);
    };
    return FileSet::Open(std::move(request), output_.staging()).Value(&files_);
  }

  int64_t split_bytes() const override { return files_->split_bytes(); }
  size_t least_row_bytes() const override { return files_->least_row_bytes(); }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    return output_.format().TakingText(table_.columns, files_->MakeEncoder());
  }
  Status Append(Part& part) override { return files_->Append(part); }

  Result<std::string> Prepare() override {
    ARROW_ASSIGN_OR_RAISE(const std::vector<WrittenFile> written, files_->Finish());
    opened_at_.push_back(Now());
    for (const auto& [index, file] : std::views::enumerate(written)) {
      segment_.files.push_back({.path = file.path,
                                .rows = file.rows,
                                .opened_at = opened_at_[index],
                                .closed_at = opened_at_[index + 1]});
    }
    segment_.is_whole = true;
    return "";
  }
  Status Commit(std::span<const std::string> /*handles*/, std::string_view /*receipt*/) override {
    return Status::OK();
  }
  Result<bool> Recover(std::span<const std::string> /*handles*/) override { return false; }

 private:
  Output& output_;
  const Table& table_;
  Segment& segment_;
  std::vector<int64_t> opened_at_;
  std::unique_ptr<FileSet> files_;
};

Result<std::unique_ptr<Sink>> TableLoad::OpenSegment(int segment) {
  auto sink = std::make_unique<SegmentSink>(output_, *table_, segments_[segment]);
  ARROW_RETURN_NOT_OK(sink->Open(segment));
  return sink;
}

Status TableLoad::Finish() {
  std::vector<DataFile> files;
  for (const Segment& segment : segments_ | std::views::values) {
    if (!segment.is_whole)
      return Status::Invalid("the load of ", Printable(table_->name.Text()), " is not whole");
    files.append_range(segment.files);
  }
  for (DataFile& file : files) {
    file.load_files = std::ssize(files);
    ARROW_RETURN_NOT_OK(output_.Finish(file, *table_, table_->columns));
  }
  return Status::OK();
}

}  // namespace flatbed::replication::folder
