#include <list>
#include <mutex>

#include "base/limits.h"
#include "base/text.h"
#include "stores/local/temporary_file.h"
#include "stores/openpgp/keyring.h"
#include "stores/openpgp/openpgp.h"

namespace flatbed::openpgp {
namespace {

Status CheckSignature(const Outcome& outcome, const Keyring& keyring) {
  const auto refuse = [](std::string why) { return Refuse({ErrorCode::kBadSignature, std::move(why)}); };
  if (outcome.Has("BADSIG")) return refuse("the signature does not fit the content, which has been changed");
  if (outcome.Has("EXPSIG") || outcome.Has("EXPKEYSIG") || outcome.Has("REVKEYSIG"))
    return refuse("the signature or its key has expired, or is revoked");
  if (!outcome.Has("NEWSIG")) return refuse("the file is not signed, and verify_with asks for that");
  const auto is_trusted = [&](const std::string& line) {
    return std::ranges::contains(keyring.others, line.substr(line.rfind(' ') + 1));
  };
  if (outcome.Has("GOODSIG") && std::ranges::any_of(outcome.Lines("VALIDSIG"), is_trusted))
    return Status::OK();
  return refuse("the file is signed by a key that verify_with does not have");
}

Status Judge(const Outcome& outcome, const OpenPgpKeys& keys, const Keyring& keyring) {
  if (LacksPassphrase(outcome)) return Status::IOError("the passphrase is wrong or missing");
  const bool is_encrypted = outcome.Has("ENC_TO") || outcome.Has("BEGIN_DECRYPTION");
  if (is_encrypted && !keys.Decrypts()) return Mistake("the file is encrypted; state decrypt_with");
  if (outcome.Has("ENC_TO") && outcome.Lines("NO_SECKEY").size() == outcome.Lines("ENC_TO").size() &&
      !outcome.Has("PLAINTEXT"))
    return Refuse(
        {ErrorCode::kWrongFormat,
         "the file is encrypted to another key than that of decrypt_with: " + outcome.Lines("NO_SECKEY")[0]});
  if (!is_encrypted && (keys.Decrypts() || !outcome.Has("PLAINTEXT")))
    return Refuse({keys.Decrypts() ? ErrorCode::kWrongFormat : ErrorCode::kBadSignature,
                   Formatted("the file is not {} with OpenPGP, as its definition says",
                             keys.Decrypts() ? "encrypted" : "signed")});
  Status damaged = Refuse(
      {ErrorCode::kDamagedFile,
       "the OpenPGP file is damaged, cut off or not protected against changes: " + outcome.LastMessage()});
  if (is_encrypted && (!outcome.Has("DECRYPTION_OKAY") || outcome.Has("DECRYPTION_FAILED"))) return damaged;
  if (!keys.verify_with.empty()) ARROW_RETURN_NOT_OK(CheckSignature(outcome, keyring));
  return outcome.succeeded ? Status::OK() : damaged;
}

class Content final : public Object {
 public:
  static Result<std::shared_ptr<Content>> Of(const std::shared_ptr<Object>& file, const OpenPgpKeys& keys,
                                             const Keyring& keyring) {
    auto content = std::make_shared<Content>();
    content->version_ = file->version();
    std::vector<std::string> arguments = {"--decrypt"};
    if (keys.verify_with.empty()) arguments.emplace_back("--skip-verify");
    const auto gpg = TRY(Gpg::Start(keyring.home, std::move(arguments), keys.passphrase,
                                    std::bind_front(&TemporaryFile::Append, &content->spool_)));
    for (BytesCursor cursor(file, 0);;) {
      const std::string_view piece = TRY(cursor.Peek());
      if (piece.empty() || !gpg->Write(piece)) break;
      cursor.Consume(piece.size());
    }
    const Outcome outcome = TRY(gpg->Finish());
    ARROW_RETURN_NOT_OK(file->CheckUnchanged());
    ARROW_RETURN_NOT_OK(Judge(outcome, keys, keyring));
    return content;
  }

  Result<size_t> ReadAt(int64_t offset, std::span<char> into) override {
    into = into.first(std::clamp<int64_t>(spool_.size() - offset, 0, std::ssize(into)));
    ARROW_RETURN_NOT_OK(spool_.ReadAt(offset, into));
    last_read_ = offset + std::ssize(into);
    return into.size();
  }
  std::optional<int64_t> size() const override { return spool_.size(); }
  std::string version() const override { return version_; }
  Status CheckUnchanged() const override { return Status::OK(); }
  int64_t read_position() const override { return last_read_; }

 private:
  TemporaryFile spool_{256 * kKiB};
  std::string version_;
  std::atomic<int64_t> last_read_ = 0;
};

// A file is opened several times on its way, as by a feed that first hashes it.
class Recent {
 public:
  struct Key {
    std::string address;
    std::string version;
    std::shared_ptr<const Keyring> keyring;
    bool operator==(const Key&) const = default;
  };

  std::shared_ptr<Content> Find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(contents_, key, &Item::first);
    return found != contents_.end() ? found->second : nullptr;
  }

  void Add(Key key, std::shared_ptr<Content> content) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(contents_,
                  [](const Item& item) { return std::cmp_greater(*item.second->size(), 16 * kMiB); });
    contents_.emplace_front(std::move(key), std::move(content));
    if (contents_.size() > 16) contents_.pop_back();
  }

 private:
  using Item = std::pair<Key, std::shared_ptr<Content>>;
  std::mutex mutex_;
  std::list<Item> contents_;
};

class DecryptingStore final : public Store {
 public:
  DecryptingStore(std::shared_ptr<Store> store, OpenPgpKeys keys)
      : store_(std::move(store)), keys_(std::move(keys)) {}

  Result<std::shared_ptr<Object>> Open(const std::string& path) override {
    static Recent recent;
    const auto file = TRY(store_->Open(path));
    const auto keyring = TRY(Keyring::Of(keys_, /*is_target=*/false));
    const Recent::Key key{store_->AddressOf(path), file->version(), keyring};
    if (auto content = recent.Find(key)) return content;
    Result<std::shared_ptr<Content>> content = Content::Of(file, keys_, *keyring);
    if (content.ok()) recent.Add(key, *content);
    return content;
  }

  Result<std::vector<ObjectInfo>> List(const std::string& folder) override { return store_->List(folder); }
  Result<std::optional<ObjectInfo>> Find(const std::string& path) override { return store_->Find(path); }
  std::shared_ptr<Object> Pin(const ObjectInfo& file) override { return store_->Pin(file); }
  void Unpin(const std::string& path) override { store_->Unpin(path); }
  bool is_local() const override { return store_->is_local(); }
  bool has_empty_folders() const override { return store_->has_empty_folders(); }
  std::string Resolved(const std::string& path) override { return store_->Resolved(path); }
  std::string AddressOf(const std::string& path) override { return store_->AddressOf(path); }
  bool IsSameFile(const std::string& read_path, const std::string& write_path) override {
    return store_->IsSameFile(read_path, write_path);
  }
  Status MakeFolders(const std::string& path) override { return store_->MakeFolders(path); }
  Status Remove(const std::string& path) override { return store_->Remove(path); }
  Status Move(const std::string& from, const std::string& to) override { return store_->Move(from, to); }

  bool PublishesAtomically(const std::string& /*path*/) override { return false; }
  Result<std::unique_ptr<StagedFile>> Stage(const std::string& /*path*/, StageOptions /*options*/) override {
    return Unable();
  }
  Result<std::unique_ptr<StagedFolder>> StageFolder(const std::string& /*path*/,
                                                    FolderOptions /*options*/) override {
    return Unable();
  }
  Status PublishStaged(const std::string& /*handle*/) override { return Unable(); }
  Result<bool> IsPublished(const std::string& /*handle*/) override { return Unable(); }

 private:
  static Status Unable() { return Status::NotImplemented("writing to a source"); }

  std::shared_ptr<Store> store_;
  OpenPgpKeys keys_;
};

}  // namespace

Result<Location> LocateDecrypted(const std::string& text, const OpenPgpKeys& keys) {
  Location location = TRY(Locate(text));
  if (keys.Decrypts()) EncryptTemporaryFiles();
  if (keys.WrapsSource()) location.store = std::make_shared<DecryptingStore>(location.store, keys);
  return location;
}

}  // namespace flatbed::openpgp
