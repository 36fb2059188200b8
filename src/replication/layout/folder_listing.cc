#include "replication/layout/folder_listing.h"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <unordered_map>

#include "base/text.h"
#include "base/uri.h"
#include "definition/confinement.h"
#include "stores/listing.h"

namespace flatbed::replication::layout {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kSecond = 1'000'000'000;

std::optional<FileFacts> FactsOfLocal(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileFacts{.size = status.st_size,
                   .modified = status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec,
                   .arrived = status.st_ctim.tv_sec * kSecond + status.st_ctim.tv_nsec};
}

struct Entry {
  std::string path;
  bool is_folder = false;
  std::optional<FileFacts> facts;
};

class Walk {
 public:
  explicit Walk(const Task& task) : task_(task), takes_any_name_(!task.settings.change_columns.empty()) {}

  Result<FolderListing> Run() {
    TableFiles loose;
    ARROW_ASSIGN_OR_RAISE(const auto folders, Read(task_.job.source, false, loose, loose));
    for (const std::string& name : folders) {
      listing_.is_by_flatbed |= name == ".flatbed-replica";
      if (!name.starts_with('.')) ARROW_RETURN_NOT_OK(AddFolder(name));
    }
    ARROW_RETURN_NOT_OK(AddLoose(loose));
    return std::move(listing_);
  }

  // Of any folder, as it was after it had been read.
  int64_t last_modified() const { return last_modified_; }

 private:
  Status AddFolder(const std::string& name) {
    const std::string& suffix = task_.settings.change_suffix;
    const bool is_of_changes = !suffix.empty() && name.size() > suffix.size() && name.ends_with(suffix);
    // A table's own name may end in the suffix too, so load files count for the folder as it is named.
    TableFiles& of_loads = listing_.tables[name];
    TableFiles& of_changes =
        listing_.tables[name.substr(0, name.size() - (is_of_changes ? suffix.size() : 0))];
    const fs::path folder = fs::path(task_.job.source) / name;
    ARROW_ASSIGN_OR_RAISE(const auto inner, Read(folder, is_of_changes, of_loads, of_changes));
    for (const std::string& partition : inner) {
      if (IsPartitionName(partition))
        ARROW_RETURN_NOT_OK(Read(folder / partition, is_of_changes, of_loads, of_changes));
    }
    return Status::OK();
  }

  // Plain change rows may lie in the folder itself. They are for every table that the definition declares.
  Status AddLoose(const TableFiles& loose) {
    if (loose.loads.empty() && loose.changes.empty()) return Status::OK();
    const Definition& definition = task_.job.source_definition;
    const std::string& example = (loose.loads.empty() ? loose.changes : loose.loads)[0].path;
    if (!takes_any_name_) {
      return Mistake(
          "{} lies in no table's folder; the location is the folder that holds those of the tables",
          Printable(example));
    }
    std::vector<std::string> names;
    names.reserve(definition.records.size());
    for (const RecordType& type : definition.records) names.push_back(type.name);
    if (names.empty()) names.push_back(definition.table.empty() ? definition.name : definition.table);
    const bool rows_tell =
        loose.loads.empty() && std::ranges::contains(task_.settings.change_columns, "table");
    if (names[0].empty() || (names.size() > 1 && !rows_tell)) {
      return Mistake("nothing says which table {} is for; put it in a folder named after the table",
                     Printable(example));
    }
    for (const std::string& name : names) {
      const auto own = std::ranges::find_if(
          listing_.tables, [&](const auto& table) { return IsNameOf(name, TableOfFolder(table.first)); });
      TableFiles& files = own != listing_.tables.end() ? own->second : listing_.tables[name];
      files.loads.append_range(loose.loads);
      files.changes.append_range(loose.changes);
    }
    return Status::OK();
  }

  // Returns the names of the folders in it.
  Result<std::vector<std::string>> Read(const fs::path& folder, bool is_of_changes, TableFiles& of_loads,
                                        TableFiles& of_changes) {
    std::vector<std::string> folders;
    std::unordered_map<std::string, size_t> places;  // of stems
    for (const auto& [path, is_folder, facts] : TRY(EntriesOf(folder))) {
      const std::string_view name = LastPart(path);
      if (is_folder) {
        folders.emplace_back(name);
        continue;
      }
      listing_.has_metadata |= name.ends_with(".dfm.tmp");
      if (IsLeftOut(name, /*is_folder=*/false)) continue;
      const std::string_view stem = StemOf(name);
      const auto load = LoadNumberOf(stem);
      if (!load && !(takes_any_name_ ? IsUtf8(stem) : IsTimestampName(stem))) {
        of_changes.strays.push_back(path);
        continue;
      }
      const bool is_metadata = name.ends_with(".dfm");
      listing_.has_metadata |= is_metadata;
      std::vector<DataFile>& files = load ? of_loads.loads : of_changes.changes;
      const auto [place, is_new] = places.emplace(stem, files.size());
      const bool is_another = is_new || (!is_metadata && files[place->second].has_data);
      if (is_another)
        files.push_back({.stem = place->first, .load = load, .is_in_change_folder = is_of_changes});
      DataFile& file = is_another ? files.back() : files[place->second];
      if (!file.has_data) std::tie(file.path, file.listed) = std::tie(path, facts);
      (is_metadata ? file.has_metadata : file.has_data) = true;
    }
    return folders;
  }

  Result<std::vector<Entry>> EntriesOf(const std::string& folder) {
    const auto store = TRY(Locate(folder)).store;
    if (store->is_local()) return NamesIn(folder);
    last_modified_ = NowAsFileTime();  // which it may well be
    std::vector<Entry> entries;
    const Result<std::vector<ObjectInfo>> listed = store->List(folder);
    if (!listed.ok() && folder != task_.job.source && !TRY(store->Has(folder))) return entries;
    for (const ObjectInfo& each : TRY(listed))
      entries.push_back(
          {each.path, each.is_folder, FileFacts{each.size, each.modified * 1000, each.modified * 1000}});
    return entries;
  }

  Result<std::vector<Entry>> NamesIn(const fs::path& folder) {
    ARROW_RETURN_NOT_OK(CheckMayTouch(folder));
    std::vector<Entry> entries;
    std::error_code error;
    std::error_code gone;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
         entry.increment(error))
      entries.push_back({entry->path(), entry->is_directory(gone)});
    const bool was_archived = error == std::errc::no_such_file_or_directory && folder != task_.job.source;
    if (error && !was_archived)
      return Status::IOError("cannot list ", Printable(folder.native()), ": ", error.message());
    last_modified_ = std::max(last_modified_, FactsOfLocal(folder).value_or(FileFacts{}).arrived);
    return entries;
  }

  const Task& task_;
  bool takes_any_name_;
  FolderListing listing_;
  int64_t last_modified_ = 0;
};

// What came before a file of the first listing was there for all of the second. Of later files, the second
// may have some and not others.
void KeepUpTo(const TableFiles& first, TableFiles& second) {
  const auto newest = std::ranges::max_element(first.changes, ChangePrecedes, &DataFile::stem);
  std::erase_if(second.changes, [&](const DataFile& file) {
    return newest == first.changes.end() || ChangePrecedes(newest->stem, file.stem);
  });
  if (!first.changes.empty()) return;
  std::map<int64_t, int64_t> counters;
  for (const DataFile& file : first.loads)
    counters[file.load->segment] = std::max(counters[file.load->segment], file.load->counter);
  std::erase_if(second.loads,
                [&](const DataFile& file) { return file.load->counter > counters[file.load->segment]; });
}

}  // namespace

Result<FolderListing> ListFolder(const Task& task) {
  constexpr int64_t kCoarsestFileClock = 2 * kSecond;
  const int64_t start = NowAsFileTime();
  Walk walk(task);
  ARROW_ASSIGN_OR_RAISE(FolderListing listing, walk.Run());
  if (walk.last_modified() >= start - kCoarsestFileClock) {
    FolderListing first = std::move(listing);
    ARROW_ASSIGN_OR_RAISE(listing, Walk(task).Run());
    listing.has_metadata |= first.has_metadata;
    for (auto& [name, files] : listing.tables) KeepUpTo(first.tables[name], files);
  }
  std::erase_if(listing.tables, [](const auto& table) {
    return table.second.loads.empty() && table.second.changes.empty() && table.second.strays.empty();
  });
  return listing;
}

std::optional<FileFacts> FactsOf(const DataFile& file) {
  return file.listed ? file.listed : FactsOfLocal(file.path);
}

int64_t NowAsFileTime() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace flatbed::replication::layout
