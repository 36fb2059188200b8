#include "formats/folder/folder_sink.h"

#include <algorithm>
#include <filesystem>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/file_sink.h"
#include "formats/folder/file_set.h"
#include "stores/compression.h"

namespace flatbed {
namespace {

namespace fs = std::filesystem;

class FolderSink final : public StagedSink {
 public:
  Status Open(const SinkRequest& request, const Format& format) {
    Store& store = Use(request.location.store);
    const FolderMode mode = request.mode == Publish::kReplace ? FolderMode::kReplace : FolderMode::kIfAbsent;
    ARROW_ASSIGN_OR_RAISE(
        folder_, store.StageFolder(request.location.path, {.mode = mode, .may_destroy = BelongsToDataset}));
    const std::string extension = ExtensionOfFiles(request, format);
    return FileSet::Open(
               {.target = request,
                .name_file =
                    [extension](int64_t number) { return Formatted("part-{:05}{}", number, extension); },
                .open_file = format.open_sink,
                .may_reject_rows = MayRejectRows(request.definition),
                .writes_empty_file = true,
                .rejects_empty_value = false},
               *folder_)
        .Value(&files_);
  }

  int64_t split_bytes() const override { return files_->split_bytes(); }
  size_t least_row_bytes() const override { return files_->least_row_bytes(); }
  std::map<std::string, std::string> facts() const override { return files_->facts(); }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override { return files_->MakeEncoder(); }
  Status Append(Part& part) override { return files_->Append(part); }

  Result<std::string> Prepare() override {
    ARROW_RETURN_NOT_OK(files_->Finish());
    ARROW_RETURN_NOT_OK(folder_->Create("_SUCCESS"));
    return folder_->Seal();
  }

 private:
  std::unique_ptr<StagedFolder> folder_;
  std::unique_ptr<FileSet> files_;
};

}  // namespace

bool BelongsToDataset(const std::string& path) {
  const fs::path file = path;
  const auto is_partition = [](const fs::path& folder) { return folder.string().contains('='); };
  if (!std::ranges::all_of(file.parent_path(), is_partition)) return false;
  std::string name = file.filename();
  if (name.starts_with('.') && name.ends_with(".crc")) name = fs::path(name.substr(1)).stem();
  const auto is_numbered = [&](std::string_view prefix) {
    return name.starts_with(prefix) && IsDigit(name[prefix.size()]);
  };
  const bool is_partitioned = file.has_parent_path();
  return is_numbered("part-") || (is_partitioned && (is_numbered("data_") || is_numbered("0000"))) ||
         name == "_SUCCESS" || name == "_metadata" || name == "_common_metadata";
}

std::string ExtensionOfFiles(const SinkRequest& request, const Format& format) {
  const Definition& definition = request.definition;
  std::string folder = request.location.path;
  while (folder.ends_with('/')) folder.pop_back();
  const FileName name = FileName::Of(folder);
  folder.resize(folder.size() - name.openpgp_ending.size());
  if (!definition.extension.empty()) return '.' + definition.extension;
  const std::string ending =
      name.openpgp_ending.empty() && definition.openpgp.WrapsTarget() ? ".gpg" : name.openpgp_ending;
  std::string extension(format.extensions.empty() ? "txt" : format.extensions[0]);
  if (std::ranges::contains(format.extensions, name.extension)) extension = name.extension;
  return '.' + extension +
         (name.compression == Compression::kNone ? "" : AsciiLower(fs::path(folder).extension().string())) +
         ending;
}

Result<bool> IsFolderTarget(const SinkRequest& request) {
  const Definition& definition = request.definition;
  const auto& [store, path] = request.location;
  if (path.ends_with('/') || !definition.partition_by.empty() || definition.max_file_size ||
      definition.max_file_rows)
    return true;
  return FileName::Of(path).extension.empty() && path != "-" &&
         TRY(store->Find(path)).value_or(ObjectInfo()).is_folder;
}

Result<std::unique_ptr<Sink>> OpenFolderSink(const SinkRequest& request, const Format& format) {
  auto sink = std::make_unique<FolderSink>();
  ARROW_RETURN_NOT_OK(sink->Open(request, format));
  return sink;
}

}  // namespace flatbed
