#include "stores/git/git.h"

#include <mutex>

#include "base/text.h"
#include "stores/git/repository.h"

namespace flatbed::remote {
namespace {

using git::Check;
using git::Owned;
using Tree = Owned<git_tree, git_tree_free>;
using TreeEntry = Owned<git_tree_entry, git_tree_entry_free>;

class Git final : public Driver {
 public:
  explicit Git(Connection connection) : connection_(std::move(connection)) {}

  Traits traits() const override { return {.pins_versions = true, .is_read_only = true}; }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    const std::scoped_lock lock(mutex_);
    ARROW_RETURN_NOT_OK(Refresh());
    if (key.empty()) return std::optional(Entry{.is_folder = true});
    const Result<TreeEntry> found = EntryAt(key);
    if (IsNotFound(found.status())) return std::nullopt;
    ARROW_RETURN_NOT_OK(found);
    return EntryOf(found->get());
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& /*filter*/) override {
    const std::scoped_lock lock(mutex_);
    ARROW_RETURN_NOT_OK(Refresh());
    Tree inner;
    if (!folder.empty()) {
      const TreeEntry found = TRY(EntryAt(folder));
      ARROW_RETURN_NOT_OK(
          Check(git_tree_lookup(std::out_ptr(inner), repository_.get(), git_tree_entry_id(found.get()))));
    }
    const git_tree* const tree = inner ? inner.get() : root_.get();
    std::vector<Entry> entries;
    for (size_t index = 0; index < git_tree_entrycount(tree); ++index) {
      if (auto entry = TRY(EntryOf(git_tree_entry_byindex(tree, index))))
        entries.push_back(*std::move(entry));
    }
    return entries;
  }

  Status Read(const std::string& key, const std::string& version, int64_t offset,
              std::span<char> into) override {
    const std::scoped_lock lock(mutex_);
    if (!blob_ || version != git_oid_tostr_s(git_blob_id(blob_.get()))) {
      git_oid id;
      ARROW_RETURN_NOT_OK(Check(git_oid_fromstr(&id, version.c_str())));
      ARROW_RETURN_NOT_OK(Check(git_blob_lookup(std::out_ptr(blob_), repository_.get(), &id)));
    }
    const std::string_view bytes(static_cast<const char*>(git_blob_rawcontent(blob_.get())),
                                 git_blob_rawsize(blob_.get()));
    if (bytes.starts_with("version https://git-lfs.github.com/spec/"))
      return Refuse(
          {ErrorCode::kUnsupported,
           Formatted("{} is kept in Git LFS, and the repository has only a pointer to it", Printable(key))});
    bytes.copy(into.data(), into.size(), offset);
    return Status::OK();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A branch moves on while a feed follows it.
  Status Refresh() {
    if (root_ && Clock::now() - read_at_ < std::chrono::seconds(10)) return Status::OK();
    const git::Repository repository = TRY(git::OpenRepository(connection_));
    const std::string ref = connection_.ref.empty() || connection_.ref == "HEAD"
                                ? git::DefaultRefOf(connection_)
                                : connection_.ref;
    Owned<git_object, git_object_free> found;
    if (git_revparse_single(std::out_ptr(found), repository.get(), (ref + "^{commit}").c_str()) != 0)
      return Status::IOError("the repository has no branch, tag or commit ",
                             Quoted(connection_.ref.empty() ? "HEAD" : ref));
    const auto* const commit = reinterpret_cast<const git_commit*>(found.get());
    Tree root;
    ARROW_RETURN_NOT_OK(Check(git_commit_tree(std::out_ptr(root), commit)));
    blob_.reset();
    root_ = std::move(root);
    repository_ = repository;
    committed_at_ = git_commit_time(commit) * 1'000'000;
    read_at_ = Clock::now();
    return Status::OK();
  }

  Result<TreeEntry> EntryAt(const std::string& key) const {
    TreeEntry found;
    const int result = git_tree_entry_bypath(std::out_ptr(found), root_.get(), key.c_str());
    ARROW_RETURN_NOT_OK(result == GIT_ENOTFOUND ? NotFound() : Check(result));
    return found;
  }

  // Nothing for a link or a submodule.
  Result<std::optional<Entry>> EntryOf(const git_tree_entry* found) const {
    const git_filemode_t mode = git_tree_entry_filemode(found);
    if (mode == GIT_FILEMODE_LINK || mode == GIT_FILEMODE_COMMIT) return std::nullopt;
    Owned<git_odb, git_odb_free> objects;
    ARROW_RETURN_NOT_OK(Check(git_repository_odb(std::out_ptr(objects), repository_.get())));
    size_t size = 0;
    git_object_t type = GIT_OBJECT_ANY;
    ARROW_RETURN_NOT_OK(Check(git_odb_read_header(&size, &type, objects.get(), git_tree_entry_id(found))));
    return std::optional(Entry{git_tree_entry_name(found), static_cast<int64_t>(size),
                               git_oid_tostr_s(git_tree_entry_id(found)), committed_at_,
                               mode == GIT_FILEMODE_TREE});
  }

  Connection connection_;
  std::mutex mutex_;
  git::Repository repository_;
  Tree root_;
  Owned<git_blob, git_blob_free> blob_;  // the last that was read, since git has no way to read a part
  int64_t committed_at_ = 0;
  Clock::time_point read_at_;
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenGit(const Connection& connection) {
  return std::make_shared<Git>(connection);
}

}  // namespace flatbed::remote
