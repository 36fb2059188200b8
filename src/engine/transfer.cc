#include "engine/transfer.h"

#include <algorithm>

#include "base/scratch.h"
#include "base/text.h"
#include "base/uri.h"
#include "definition/apply.h"
#include "engine/outputs.h"
#include "stores/compression.h"
#include "stores/content_hash.h"
#include "stores/openpgp/openpgp.h"

namespace flatbed {
namespace {

// `read(offset, into)` is as Bytes::ReadAt.
Result<std::string> HashOf(auto read, auto each_piece) {
  constexpr size_t kPieceBytes = 256 * kKiB;
  Scratch<char> piece;
  ContentHash hash;
  for (int64_t offset = 0;;) {
    ARROW_ASSIGN_OR_RAISE(const size_t size,
                          read(offset, std::span(piece.Reserve(kPieceBytes), kPieceBytes)));
    if (size == 0) break;
    hash.Add({piece.data(), size});
    offset += static_cast<int64_t>(size);
    ARROW_RETURN_NOT_OK(each_piece(std::string_view(piece.data(), size), offset));
  }
  return hash.Text();
}

class Carrier {
 public:
  Carrier(const Job& job, Location target, FileReport& report)
      : job_(job), target_(std::move(target)), report_(report) {}

  Status CarryAlone(Object& source, const std::string& name, const std::string& path) {
    const Publish mode = job_.overwrite ? Publish::kReplace : Publish::kIfAbsent;
    const auto file = TRY(openpgp::Encrypting(TRY(target_.store->Stage(path, {.mode = mode})), path, keys_));
    return target_.store->PublishStaged(TRY(Carry(source, name, *file)));
  }

  // A new folder appears whole. In one that exists, each file does.
  Status CarryAll(Listing& listing) {
    Store& store = *target_.store;
    store.ClearDeadStaging(target_.path);
    const bool exists = TRY(store.Has(target_.path));
    std::set<std::string> taken;
    for (const ListedFile& file : listing.files()) {
      const std::string path = Joined(target_.path, NameInTarget(file.relative));
      if (!exists || !TRY(IsTaken(path))) continue;
      if (!job_.overwrite) return Mistake("{} exists; --overwrite replaces it", Printable(path));
      taken.insert(path);
    }
    const auto folder =
        TRY(store.StageFolder(target_.path, {.mode = exists ? FolderMode::kAdd : FolderMode::kIfAbsent}));
    for (const ListedFile& file : listing.files()) {
      ARROW_ASSIGN_OR_RAISE(const auto source, listing.Open(file));
      const std::string name = NameInTarget(file.relative);
      if (const std::string path = Joined(target_.path, name); taken.contains(path)) {
        ARROW_RETURN_NOT_OK(CarryAlone(*source, file.name, path));
        continue;
      }
      const auto staged = TRY(openpgp::Encrypting(TRY(folder->Create(name)), name, keys_));
      ARROW_RETURN_NOT_OK(Carry(*source, file.name, *staged));
    }
    return store.PublishStaged(TRY(folder->Seal()));
  }

  // It loses or gains the ending of OpenPGP.
  std::string NameInTarget(std::string name) const {
    if (job_.source_definition.openpgp.WrapsSource())
      name.resize(name.size() - FileName::Of(name).openpgp_ending.size());
    return keys_.WrapsTarget() ? name + ".gpg" : name;
  }

 private:
  // By one listing of each folder, which costs a remote store far less than a question for each file.
  Result<bool> IsTaken(const std::string& path) {
    const std::string folder = ParentOf(path) + '/';
    if (listed_.insert(folder).second && TRY(target_.store->Has(folder))) {
      for (const ObjectInfo& entry : TRY(target_.store->List(folder))) found_.insert(entry.path);
    }
    return found_.contains(path);
  }

  // Returns the sealed file's handle.
  Result<std::string> Carry(Object& source, const std::string& name, StagedFile& file) {
    const auto pass_on = [&](std::string_view piece, int64_t end) {
      source.ReleaseBefore(end);
      if (job_.on_progress) job_.on_progress(end, source.size());
      return file.Write(piece);
    };
    ARROW_ASSIGN_OR_RAISE(const std::string hash, HashOf(std::bind_front(&Object::ReadAt, &source), pass_on));
    ARROW_RETURN_NOT_OK(source.CheckUnchanged());
    ARROW_ASSIGN_OR_RAISE(std::string handle, file.Seal());
    const Result<std::string> found =
        HashOf(std::bind_front(&StagedFile::ReadBack, &file), [](auto...) { return Status::OK(); });
    if (!found.status().IsNotImplemented() && TRY(found) != hash)
      return Status::IOError("the copy of ", Printable(name), " differs from it when read back");
    report_.members.push_back({.file = name, .counts = {.rows_read = 1, .rows_written = 1}, .xxh128 = hash});
    report_.counts.rows_written = ++report_.counts.rows_read;
    return handle;
  }

  const Job& job_;
  Location target_;
  FileReport& report_;
  const OpenPgpKeys& keys_ = job_.target_definition.openpgp;
  std::set<std::string> listed_;
  std::set<std::string> found_;
};

}  // namespace

bool IsTransfer(const Job& job) {
  const std::string& from = job.source_definition.format;
  const std::string& to = job.target_definition.format;
  if (job.open_target != nullptr) return false;
  if (!job.target || !to.empty()) return to == "binary" && (from.empty() || from == to);
  const std::string extension = FileName::Of(*job.target).extension;
  const auto is_named = [&](const Format& format) {
    return std::ranges::contains(format.extensions, extension);
  };
  const bool keeps_extension = extension == FileName::Of(job.source).extension && !job.source.contains('*');
  return from == "binary" && (keeps_extension || std::ranges::none_of(Formats(), is_named));
}

Status Transfer(const Job& job, FileReport& report) {
  const auto states_more = [](const Definition& definition) {
    return std::ranges::any_of(definition.places | std::views::keys, [](const std::string& key) {
      const auto is_like = [&](const char* other) {
        return (*FindOption(key))->topic == (*FindOption(other))->topic;
      };
      return key != "format" && key != "name" && !is_like("connection") && !is_like("passphrase");
    });
  };
  if (!job.transformations.filters.empty() || !job.transformations.columns.empty() || job.mode ||
      states_more(job.source_definition) || states_more(job.target_definition)) {
    return Mistake(
        "binary files are copied as they are, with no other keys, filters or columns; to list them as rows, "
        "give the target a format");
  }
  ARROW_ASSIGN_OR_RAISE(const Location source,
                        openpgp::LocateDecrypted(job.source, job.source_definition.openpgp));
  ARROW_ASSIGN_OR_RAISE(const Location target, Locate(job.target.value_or("")));
  ARROW_ASSIGN_OR_RAISE(const auto listing, Listing::Of(source, /*opens_archives=*/false));
  Carrier carrier(job, target, report);
  if (listing) {
    if (target.path == "-")
      return Mistake("standard output takes one binary file, and {} is many", Printable(job.source));
    ARROW_RETURN_NOT_OK(CheckOutputsAreNotListed(job, listing->root(), listing->files()));
    return carrier.CarryAll(*listing);
  }
  ARROW_ASSIGN_OR_RAISE(const auto object, source.store->Open(source.path));
  std::string path = target.path;
  if (const auto found = TRY(target.store->Find(path));
      source.path != "-" && (path.ends_with('/') || (found && found->is_folder))) {
    ARROW_RETURN_NOT_OK(target.store->MakeFolders(path));
    path = Joined(path, carrier.NameInTarget(std::string(LastPart(source.path))));
  }
  if (target.store->IsSameFile(source.path, path))
    return Mistake("{} is both the source and the target", Printable(job.source));
  return carrier.CarryAlone(*object, job.source, path);
}

}  // namespace flatbed
