#include "base/limits.h"
#include "stores/databricks/databricks.h"
#include "stores/databricks/workspace.h"

namespace flatbed::remote {
namespace {

// A listing has milliseconds, and a header only seconds.
Entry FileEntry(int64_t size, int64_t modified) {
  const int64_t seconds = modified / 1'000'000;
  return {.size = size, .version = Formatted("{}-{}", size, seconds), .modified = seconds * 1'000'000};
}

std::string UrlOfFile(const std::string& key) { return "fs/files/" + PercentEncoded(key, "/"); }
std::string UrlOfFolder(const std::string& key) { return "fs/directories/" + PercentEncoded(key, "/"); }

// The API has no rename and takes a file in one request, so a file waits in a temporary one for its commit.
class Volumes final : public Driver {
 public:
  explicit Volumes(const Connection& connection) : workspace_(connection) {}

  Traits traits() const override { return {.renames = false}; }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    if (std::ranges::count(key, '/') > kSlashesOfVolume) {
      const Result<HttpReply> file = workspace_.Send({.method = "HEAD", .url = UrlOfFile(key)});
      if (file.ok())
        return std::optional(FileEntry(TRY(CountIn(file->Header("content-length"))), file->LastModified()));
      ARROW_RETURN_NOT_OK(UnlessNotFound(file.status()));
    }
    ARROW_RETURN_NOT_OK(CheckIsInVolume(key));
    const Status folder = workspace_.Send({.method = "HEAD", .url = UrlOfFolder(key)}).status();
    ARROW_RETURN_NOT_OK(UnlessNotFound(folder));
    return folder.ok() ? std::optional(Entry{.is_folder = true}) : std::nullopt;
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& /*filter*/) override {
    ARROW_RETURN_NOT_OK(CheckIsInVolume(folder));
    std::vector<Entry> entries;
    const auto read_page = [&](const Json& json) -> Result<std::string> {
      for (const Json& each : json.value("contents", Json::array())) {
        Entry& entry = entries.emplace_back(
            FileEntry(each.value("file_size", int64_t{0}), each.value("last_modified", int64_t{0}) * 1000));
        entry.name = each.at("name");
        entry.is_folder = each.value("is_directory", false);
      }
      return json.value("next_page_token", "");
    };
    std::string token;
    do {
      const std::string query = token.empty() ? "" : "?page_token=" + PercentEncoded(token);
      token = TRY(ReadJson(TRY(workspace_.Send({.url = UrlOfFolder(folder) + query})), read_page));
    } while (!token.empty());
    return entries;
  }

  Status Read(const std::string& key, const std::string& /*version*/, int64_t offset,
              std::span<char> into) override {
    HttpRequest request{.url = UrlOfFile(key)};
    request.AskForRange(offset, into);
    return workspace_.Send(std::move(request)).status();
  }

  Status Put(const Draft& draft, Publish mode) override {
    return Send(draft.key, mode, {.body = *draft.bytes});
  }

  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    const std::scoped_lock lock(mutex_);
    return std::make_unique<Spooler>(spools_[draft.hidden] = std::make_shared<TemporaryFile>(0));
  }

  Status Commit(const Draft& draft, Publish mode) override {
    std::unique_lock lock(mutex_);
    const auto spool = spools_.extract(draft.hidden);
    lock.unlock();
    return spool ? Send(draft.key, mode, {.spooled_body = spool.mapped().get()})
                 : Status::IOError("its bytes went with the process that held them");
  }

  Status Discard(const std::string& hidden) override {
    const std::scoped_lock lock(mutex_);
    spools_.erase(hidden);
    return Status::OK();
  }

  Status MakeFolders(const std::string& key) override {
    return workspace_.Send({.method = "PUT", .url = UrlOfFolder(key)}).status();
  }

  Status Remove(const std::string& key) override {
    const std::optional<Entry> found = TRY(Stat(key));
    if (!found) return Status::OK();
    return UnlessNotFound(
        workspace_.Send({.method = "DELETE", .url = found->is_folder ? UrlOfFolder(key) : UrlOfFile(key)})
            .status());
  }

 private:
  static constexpr int kSlashesOfVolume = 3;

  class Spooler final : public Upload {
   public:
    explicit Spooler(std::shared_ptr<TemporaryFile> spool) : spool_(std::move(spool)) {}
    Status Send(int64_t /*number*/, int64_t offset, std::string_view bytes) override {
      if (offset + bytes.size() <= 5 * kKiB * kMiB) return spool_->Append(bytes);
      return Status::IOError("it passes the limit of 5 GiB for a file in a volume; state max_file_size");
    }
    Result<std::string> Finish() override { return ""; }

   private:
    std::shared_ptr<TemporaryFile> spool_;
  };

  static Status CheckIsInVolume(const std::string& key) {
    return std::ranges::count(key, '/') >= kSlashesOfVolume
               ? Status::OK()
               : Mistake("a path in a volume starts with /Volumes/CATALOG/SCHEMA/VOLUME");
  }

  Status Send(const std::string& key, Publish mode, HttpRequest request) {
    request.method = "PUT";
    request.url = Formatted("{}?overwrite={}", UrlOfFile(key), mode == Publish::kReplace);
    request.headers = {"Content-Type: application/octet-stream"};
    return workspace_.Send(std::move(request)).status();
  }

  Workspace workspace_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<TemporaryFile>> spools_;  // by hidden key
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenVolumes(const Connection& connection) {
  return std::make_shared<Volumes>(connection);
}

}  // namespace flatbed::remote
