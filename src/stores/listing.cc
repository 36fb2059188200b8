#include "stores/listing.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/uri.h"
#include "stores/compression.h"
#include "stores/remote/background.h"
#include "stores/remote/hidden_names.h"

namespace flatbed {
namespace {

using Patterns = std::span<const std::string>;

bool Matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}
bool IsZip(std::string_view path) { return FileName::Of(path).is_zip(); }

}  // namespace

bool IsLeftOut(std::string_view name, bool is_folder) {
  constexpr auto kInProgress = std::to_array<std::string_view>(
      {".tmp", ".part", ".filepart", ".partial", ".crdownload", "._copying_"});
  if (name.starts_with('.')) return true;
  if (is_folder && name.contains('=')) return false;
  const std::string lower = AsciiLower(name);
  // Office keeps ~$NAME beside a file that is open.
  return name.starts_with('_') || name.starts_with("~$") ||
         std::ranges::any_of(kInProgress, [&](std::string_view end) { return lower.ends_with(end); });
}

bool PrecedesByName(std::string_view a, std::string_view b) {
  const bool by_bytes = a < b;
  while (!a.empty() && !b.empty()) {
    if (IsDigit(a[0]) && IsDigit(b[0])) {
      const auto take_number = [](std::string_view& text) {
        std::string_view digits = text.substr(0, CountDigits(text));
        text.remove_prefix(digits.size());
        digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
        return std::pair(digits.size(), digits);
      };
      if (const auto order = take_number(a) <=> take_number(b); order != 0) return order < 0;
    } else if (a[0] != b[0]) {
      return a.substr(0, 1) < b.substr(0, 1);
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? by_bytes : a.empty();
}

class Listing::Walk {
 public:
  Walk(Listing& listing, bool opens_archives, const IsApart& is_apart)
      : listing_(listing),
        store_(*listing.root_.store),
        opens_archives_(opens_archives),
        is_apart_(is_apart) {}

  // All that is in it, if there are no patterns.
  Status AddFolder(const ObjectInfo& folder, const std::string& prefix, Patterns patterns) {
    if (std::ranges::contains(ancestors_, folder.version) && !folder.version.empty())
      return Mistake("{} leads back to a folder that holds it", Printable(folder.path));
    ARROW_ASSIGN_OR_RAISE(const std::vector<ObjectInfo> entries, List(folder.path));
    const auto has = [&](std::string_view name) {
      return std::ranges::any_of(entries,
                                 [&](const ObjectInfo& each) { return LastPart(each.path) == name; });
    };
    if (has("_delta_log")) {
      return Mistake(
          "{} is a Delta table, whose files are not its rows; name the folder alone, with no other format",
          Printable(folder.path));
    }
    if (has(remote::kPlanName))
      return Status::IOError(Printable(folder.path),
                             " has a copy half in place; the next copy to it finishes that");
    // A feed takes _SUCCESS away while it moves the files of a load (formats/lake/folder_history.h).
    if (has("_flatbed") && TRY(store_.Has(folder.path + "/_flatbed/pending")) &&
        !TRY(store_.Has(folder.path + "/_SUCCESS"))) {
      return Status::IOError(Printable(folder.path),
                             " has a load half in place; try again once the feed that writes it has run");
    }
    if (!store_.is_local()) ListAhead(entries, patterns);
    ancestors_.push_back(folder.version);
    for (const ObjectInfo& entry : entries) ARROW_RETURN_NOT_OK(AddMatch(entry, prefix, patterns));
    ancestors_.pop_back();
    return Status::OK();
  }

  Status AddFile(const ObjectInfo& file, const std::string& relative) {
    const std::string name = file.path.starts_with("./") ? file.path.substr(2) : file.path;
    if (!opens_archives_ || !IsZip(file.path)) return Add({.name = name, .relative = relative, .info = file});
    ARROW_ASSIGN_OR_RAISE(auto object, store_.Open(file.path));
    ARROW_ASSIGN_OR_RAISE(const auto archive, ZipArchive::Open(std::move(object), name));
    for (const ZipArchive::Entry& entry : archive->entries()) {
      auto parts = std::string_view(entry.name) | std::views::split('/');
      const auto is_left_out = [&](const auto& part) {
        const std::string_view text(part);
        return text != "." && IsLeftOut(text, /*is_folder=*/text.end() != std::string_view(entry.name).end());
      };
      if (std::ranges::any_of(parts, is_left_out)) continue;
      ARROW_RETURN_NOT_OK(Add({.name = name + "/" + entry.name,
                               .relative = relative.empty() ? entry.name : relative + "/" + entry.name,
                               .info = {.path = file.path,
                                        .size = entry.size,
                                        .version = file.version,
                                        .modified = entry.modified},
                               .entry = entry.index}));
    }
    return Status::OK();
  }

 private:
  void ListAhead(std::span<const ObjectInfo> entries, Patterns patterns) {
    for (const ObjectInfo& entry : entries) {
      const std::string name(LastPart(entry.path));
      if (!entry.is_folder || IsLeftOut(name, /*is_folder=*/true) ||
          (!patterns.empty() && !Matches(patterns[0], name)))
        continue;
      listed_ahead_.try_emplace(entry.path, [this, path = entry.path] { return store_.List(path); });
    }
  }

  Result<std::vector<ObjectInfo>> List(const std::string& folder) {
    const auto ahead = listed_ahead_.extract(folder);
    return ahead ? ahead.mapped().Await() : store_.List(folder);
  }

  Status AddMatch(const ObjectInfo& entry, const std::string& prefix, Patterns patterns) {
    if (is_apart_ && is_apart_(entry)) return Status::OK();
    const std::string name(LastPart(entry.path));
    const bool is_left_out = IsLeftOut(name, entry.is_folder);
    if (!patterns.empty() && patterns[0] == "**") {
      if (patterns.size() == 1) return AddMatch(entry, prefix, {});
      if (entry.is_folder && !is_left_out)
        ARROW_RETURN_NOT_OK(AddFolder(entry, prefix + name + "/", patterns));
      return AddMatch(entry, prefix, patterns.subspan(1));
    }
    if (!patterns.empty() && !Matches(patterns[0], name)) return Status::OK();
    // What is left out can still be asked for, as by _*.csv or *.tmp.
    if (is_left_out && (patterns.empty() || !IsLeftOut(patterns[0], entry.is_folder))) return Status::OK();
    const Patterns rest = patterns.subspan(patterns.empty() ? 0 : 1);
    if (entry.is_folder) return AddFolder(entry, prefix + name + "/", rest);
    return rest.empty() ? AddFile(entry, prefix + name) : Status::OK();
  }

  Status Add(ListedFile file) {
    listing_.files_.push_back(std::move(file));
    if (listing_.files_.size() <= kMaxFiles) return Status::OK();
    return Refuse({ErrorCode::kLimitExceeded,
                   Formatted("the source passes the limit of {} files", WithCommas(kMaxFiles))});
  }

  Listing& listing_;
  Store& store_;
  bool opens_archives_;
  const IsApart& is_apart_;
  std::vector<std::string> ancestors_;
  std::map<std::string, remote::Errand<Result<std::vector<ObjectInfo>>>> listed_ahead_;
};

Result<std::shared_ptr<Listing>> Listing::Of(const Location& location, bool opens_archives) {
  return Make(location, opens_archives, nullptr);
}

Result<std::shared_ptr<Listing>> Listing::OfInbox(const Location& location, const IsApart& is_apart) {
  return Make(location, /*opens_archives=*/false, is_apart);
}

Result<std::shared_ptr<Listing>> Listing::Make(const Location& location, bool opens_archives,
                                               const IsApart& is_apart) {
  const std::string& path = location.path;
  auto listing = std::make_shared<Listing>();
  listing->root_ = location;
  if (path == "-") return nullptr;
  std::optional<ObjectInfo> root = TRY(location.store->Find(path));
  std::vector<std::string> patterns;
  if (const size_t wildcard = path.find_first_of("*?["); !root && wildcard != std::string::npos) {
    const size_t cut = path.find_last_of('/', wildcard) + 1;
    listing->root_.path = cut == 0 ? "." : path.substr(0, cut);
    for (const auto part : path.substr(cut) | std::views::split('/')) {
      if (!part.empty()) patterns.emplace_back(std::string_view(part));
    }
    root = TRY(location.store->Find(listing->root_.path));
  } else if (!root || !(root->is_folder || (opens_archives && IsZip(path)))) {
    return nullptr;
  }

  Walk walk(*listing, opens_archives, is_apart);
  if (root)
    ARROW_RETURN_NOT_OK(root->is_folder ? walk.AddFolder(*root, "", patterns) : walk.AddFile(*root, ""));
  std::vector<ListedFile>& files = listing->files_;
  if (files.empty() && root && !root->is_folder)
    return Refuse({ErrorCode::kWrongFormat, "the zip has no file to read"});
  if (files.empty() && !(is_apart && (root || !location.store->has_empty_folders())))
    return Status::IOError(patterns.empty() ? "there is no file to read in " : "no file matches ",
                           Printable(path));
  if (!std::ranges::is_sorted(files, PrecedesByName, &ListedFile::relative))
    std::ranges::stable_sort(files, PrecedesByName, &ListedFile::relative);
  // ** can reach a file in two ways.
  const auto is_same = [](const ListedFile& a, const ListedFile& b) {
    return a.relative == b.relative && a.entry == b.entry;
  };
  files.erase(std::ranges::unique(files, is_same).begin(), files.end());
  return listing;
}

std::shared_ptr<Object> Listing::PinFrom(size_t first) {
  if (root_.store->is_local()) return nullptr;
  const std::scoped_lock lock(mutex_);
  return pins_.Reach(*root_.store, first, files_.size(), [&](size_t index) { return files_[index].info; });
}

Result<std::shared_ptr<Object>> Listing::Open(const ListedFile& file) {
  const auto open = [&]() -> Result<std::shared_ptr<Object>> {
    ARROW_ASSIGN_OR_RAISE(auto object, root_.store->Open(file.info.path));
    if (object->version() != file.info.version)
      return Status::IOError(Printable(file.info.path), " changed while it was being read");
    return object;
  };
  if (!file.entry) {
    const auto pinned = PinFrom(&file - files_.data());
    return open();
  }
  std::unique_lock lock(mutex_);
  if (archive_path_ != file.info.path) {
    ARROW_ASSIGN_OR_RAISE(auto object, open());
    ARROW_ASSIGN_OR_RAISE(archive_, ZipArchive::Open(std::move(object), file.info.path));
    archive_path_ = file.info.path;
  }
  const auto archive = archive_;
  lock.unlock();
  return archive->OpenEntry(*file.entry);
}

}  // namespace flatbed
