#include "formats/lake/folder_load.h"

#include <filesystem>
#include <mutex>
#include <ranges>

#include "base/formatted.h"
#include "base/text.h"
#include "formats/folder/file_set.h"
#include "formats/folder/folder_sink.h"
#include "formats/lake/columns.h"
#include "stores/content_hash.h"

namespace flatbed::lake {
namespace {

namespace fs = std::filesystem;

// Stages each file under a bare number, so that no reader's glob meets it before it is whole.
class NumberedFiles final : public StagedFolder {
 public:
  explicit NumberedFiles(std::unique_ptr<StagedFolder> staged) : staged_(std::move(staged)) {}

  StagedFolder& staged() const { return *staged_; }
  // With their paths and hashes, by number.
  const std::deque<LoadedFile>& files() const { return files_; }

  Result<std::unique_ptr<StagedFile>> Create(const std::string& relative_path) override {
    const std::scoped_lock lock(mutex_);
    ARROW_ASSIGN_OR_RAISE(auto file, staged_->Create(std::to_string(files_.size())));
    return std::make_unique<Writer>(std::move(file), files_.emplace_back(relative_path));
  }
  Result<std::string> Seal() override { return staged_->Seal(); }

 private:
  class Writer final : public StagedFile {
   public:
    Writer(std::unique_ptr<StagedFile> file, LoadedFile& entry) : file_(std::move(file)), entry_(entry) {}
    Status Write(std::string_view bytes) override {
      hash_.Add(bytes);
      entry_.size += std::ssize(bytes);
      return file_->Write(bytes);
    }
    Result<std::string> Seal() override {
      entry_.xxh128 = hash_.Text();
      return file_->Seal();
    }

   private:
    ContentHash hash_;
    std::unique_ptr<StagedFile> file_;
    LoadedFile& entry_;
  };

  std::unique_ptr<StagedFolder> staged_;
  std::mutex mutex_;
  std::deque<LoadedFile> files_;
};

class FolderLoad final : public Sink {
 public:
  explicit FolderLoad(const FolderHistory& history) : history_(history) {}

  Status Open(const SinkRequest& request, const Format& format) {
    if (request.appends && !history_.only_file().empty()) {
      return Mistake(
          "{0} is one file, which a feed can only replace; state mode: replace, or name a folder, as in {0}/",
          Printable(request.location.path));
    }
    ARROW_RETURN_NOT_OK(history_.Settle());
    ARROW_ASSIGN_OR_RAISE(const Manifest last, history_.Last());
    const std::string extension = ExtensionOfFiles(request, format);
    const std::string home = TRY(journal_.Home());
    next_ = {.serial = last.serial + 1,
             .layout = Formatted("{} files", extension),
             .home = home,
             .rows = last.rows,
             .first_live = last.first_live};
    for (std::string_view word = " by "; const std::string& name : request.definition.partition_by)
      next_.layout += Formatted("{}{}", std::exchange(word, ", "), AsciiLower(name));
    if (request.appends && last.rows > 0 && last.layout != next_.layout) {
      return Mistake(
          "{} holds {}, and this load would add {}; change the feed back, or load into a new folder",
          Printable(request.location.path), Printable(last.layout), Printable(next_.layout));
    }
    ARROW_ASSIGN_OR_RAISE(const std::string stem,
                          request.appends ? PlanAppend(request, last) : PlanReplace(request, last));

    const bool is_bound = last.rows > 0 && !request.takes_over;
    ARROW_ASSIGN_OR_RAISE(columns_,
                          ColumnPlan::Make(request, is_bound ? last.columns : std::vector<StoredColumn>(),
                                           /*has_types=*/format.access == Access::kAnywhere));
    next_.columns = columns_.columns();
    SinkRequest stored = request;
    stored.definition.fields = columns_.fields();
    ARROW_ASSIGN_OR_RAISE(auto staged, history_.Stage());
    folder_ = std::make_unique<NumberedFiles>(std::move(staged));
    const auto name_file = [stem, extension, only = history_.only_file()](int64_t number) {
      return only.empty() ? Formatted("{}-{:05}{}", stem, number, extension) : only;
    };
    return FileSet::Open({.target = std::move(stored),
                          .name_file = name_file,
                          .open_file = format.open_sink,
                          .may_reject_rows = MayRejectRows(request.definition),
                          .writes_empty_file = !request.appends,
                          .rejects_empty_value = false},
                         *folder_)
        .Value(&files_);
  }

  int64_t split_bytes() const override { return files_->split_bytes(); }
  size_t least_row_bytes() const override { return files_->least_row_bytes(); }
  std::map<std::string, std::string> facts() const override { return files_->facts(); }
  Result<std::unique_ptr<Encoder>> MakeEncoder() const override {
    ARROW_ASSIGN_OR_RAISE(auto encoder, files_->MakeEncoder());
    return columns_.Before(std::move(encoder));
  }
  Status Append(Part& part) override { return files_->Append(part); }

  // The files become durable together with their manifest, so only this sink can commit them.
  Result<std::string> Prepare() override {
    ARROW_ASSIGN_OR_RAISE(const std::vector<WrittenFile> written, files_->Finish());
    std::map<std::string_view, int64_t> rows;
    for (const WrittenFile& file : written) rows[file.path] = file.rows;
    std::ranges::sort(next_.removed);
    for (LoadedFile file : folder_->files()) {
      if (TRY(journal_.Has(file.path)) && !std::ranges::binary_search(next_.removed, file.path)) {
        return Mistake(
            "{} is in the way, and no manifest says that a feed wrote it; move it, or restore the target "
            "whole",
            Printable(journal_.PathOf(file.path)));
      }
      file.rows = rows[file.path];
      next_.rows += file.rows;
      next_.files.push_back(std::move(file));
    }
    return std::to_string(next_.serial);
  }

  Status Commit(std::span<const std::string> handles, std::string_view receipt) override {
    ARROW_ASSIGN_OR_RAISE(const bool is_committed, Recover(handles));
    if (is_committed) return Status::OK();
    next_.receipt = receipt;
    return history_.Commit(folder_->staged(), next_);
  }

  Result<bool> Recover(std::span<const std::string> /*handles*/) override {
    ARROW_RETURN_NOT_OK(history_.Settle());
    if (!TRY(journal_.Has(journal_.NameOfManifest(next_.serial)))) return false;
    ARROW_ASSIGN_OR_RAISE(const Manifest found, journal_.Read(next_.serial));
    if (found.ToText() == next_.ToText()) return true;
    return Status::IOError("another run has loaded into ", Printable(journal_.target().path), " meanwhile");
  }

 private:
  // These two choose the files that go, and give the start of the new ones' names. A file that takes the name
  // of the one that it stands for replaces it in one step.
  Result<std::string> PlanAppend(const SinkRequest& request, const Manifest& last) {
    std::string stem = Formatted("part-{:08}", next_.serial);
    if (request.supersedes.empty()) return stem;
    ARROW_ASSIGN_OR_RAISE(const LiveFiles live,
                          history_.FilesSince(std::ranges::min(request.supersedes), last));
    for (const auto& [path, each] : live) {
      if (!std::ranges::contains(request.supersedes, each.serial)) continue;
      next_.removed.push_back(path);
      next_.rows -= each.file.rows;
      const std::string name = fs::path(path).filename();
      stem = name.substr(0, name.rfind('-'));
    }
    return stem;
  }

  Result<std::string> PlanReplace(const SinkRequest& request, const Manifest& last) {
    ARROW_ASSIGN_OR_RAISE(const LiveFiles live, history_.FilesSince(1, last));
    next_.removed = live | std::views::keys | std::ranges::to<std::vector>();
    next_.rows = 0;
    next_.first_live = next_.serial;
    if (request.takes_over) {
      ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> paths, ListVisibleFiles(history_));
      for (const std::string& path : paths) {
        if (!live.contains(path) && (path == history_.only_file() || BelongsToDataset(path)))
          next_.removed.push_back(path);
      }
    }
    return "part";
  }

  const FolderHistory& history_;
  const Journal& journal_ = history_.journal();
  Manifest next_;
  ColumnPlan columns_;
  std::unique_ptr<NumberedFiles> folder_;
  std::unique_ptr<FileSet> files_;
};

Status AddVisibleFiles(const Journal& journal, const std::string& prefix, std::vector<std::string>& paths) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<ObjectInfo> entries, journal.store().List(journal.PathOf(prefix)));
  for (const ObjectInfo& entry : entries) {
    const std::string name = fs::path(entry.path).filename();
    if (!entry.is_folder) {
      if (!name.starts_with('.') && !name.starts_with('_')) paths.push_back(prefix + name);
    } else if (name.contains('=') && !fs::is_symlink(entry.path)) {
      ARROW_RETURN_NOT_OK(AddVisibleFiles(journal, Formatted("{}{}/", prefix, name), paths));
    }
  }
  return Status::OK();
}

}  // namespace

Result<std::unique_ptr<Sink>> OpenFolderLoad(const SinkRequest& request, const Format& format,
                                             const FolderHistory& history) {
  auto sink = std::make_unique<FolderLoad>(history);
  ARROW_RETURN_NOT_OK(sink->Open(request, format));
  return sink;
}

Result<std::vector<std::string>> ListVisibleFiles(const FolderHistory& history) {
  std::vector<std::string> paths;
  if (!TRY(history.journal().Has(history.only_file()))) return paths;
  if (!history.only_file().empty()) return std::vector{history.only_file()};
  ARROW_RETURN_NOT_OK(AddVisibleFiles(history.journal(), "", paths));
  return paths;
}

}  // namespace flatbed::lake
