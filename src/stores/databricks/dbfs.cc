#include <arrow/util/base64.h>

#include "base/text.h"
#include "stores/databricks/databricks.h"
#include "stores/databricks/workspace.h"

namespace flatbed::remote {
namespace {

// Under the limit of 1 MB, even if that is counted in Base64.
constexpr size_t kBlockBytes = 750'000;

Entry EntryOf(const Json& status) {
  const int64_t size = status.value("file_size", int64_t{0});
  const int64_t modified = status.value("modification_time", int64_t{0});
  return {std::string(LastPart(status.at("path").get<std::string>())), size,
          Formatted("{}-{}", size, modified), modified * 1000, status.value("is_dir", false)};
}

class Dbfs final : public Driver {
 public:
  explicit Dbfs(const Connection& connection) : workspace_(connection) {}

  Traits traits() const override { return {}; }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    const Result<HttpReply> reply = Get("get-status", key);
    if (IsNotFound(reply.status())) return std::nullopt;
    ARROW_RETURN_NOT_OK(reply);
    return ReadJson(*reply, [](const Json& json) -> Result<std::optional<Entry>> { return EntryOf(json); });
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& /*filter*/) override {
    return ReadJson(TRY(Get("list", folder)), [](const Json& json) -> Result<std::vector<Entry>> {
      std::vector<Entry> entries;
      for (const Json& status : json.value("files", Json::array())) entries.push_back(EntryOf(status));
      return entries;
    });
  }

  Status Read(const std::string& key, const std::string& /*version*/, int64_t offset,
              std::span<char> into) override {
    while (!into.empty()) {
      const HttpReply reply = TRY(
          Get("read", key, Formatted("&offset={}&length={}", offset, std::min(into.size(), kBlockBytes))));
      const std::string bytes = TRY(arrow::util::base64_decode(TextIn(reply, "/data")));
      if (bytes.empty() || bytes.size() > into.size()) return Replaced();
      into = into.subspan(bytes.copy(into.data(), into.size()));
      offset += std::ssize(bytes);
    }
    return Status::OK();
  }

  Status Put(const Draft& draft, Publish /*mode*/) override {
    if (draft.bytes->size() <= kBlockBytes) return PutSmall(draft.key, *draft.bytes);
    Blocks blocks(*this, draft.key);
    ARROW_RETURN_NOT_OK(blocks.Send(0, 0, *draft.bytes));
    return blocks.Finish().status();
  }

  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    return std::make_unique<Blocks>(*this, draft.hidden);
  }

  // A move never replaces a file.
  Status Rename(const std::string& from, const std::string& to, Publish mode) override {
    const Json paths = {{"source_path", '/' + from}, {"destination_path", '/' + to}};
    Status status = Post("move", paths).status();
    if (!IsConflict(status) || mode == Publish::kIfAbsent || !TRY(Stat(from))) return status;
    ARROW_RETURN_NOT_OK(Remove(to));
    return Post("move", paths).status();
  }

  Status MakeFolders(const std::string& key) override {
    const Status status = Post("mkdirs", {{"path", '/' + key}}).status();
    return IsConflict(status) ? Status::IOError("a file is in the way") : status;
  }
  Status Remove(const std::string& key) override {
    return UnlessNotFound(Post("delete", {{"path", '/' + key}, {"recursive", false}}).status());
  }

 private:
  class Blocks final : public Upload {
   public:
    Blocks(Dbfs& store, std::string key) : store_(store), key_(std::move(key)) {}

    Status Send(int64_t number, int64_t /*offset*/, std::string_view bytes) override {
      if (number == 0 && bytes.size() <= kBlockBytes) return store_.PutSmall(key_, bytes);
      if (!handle_) {
        const HttpReply reply = TRY(store_.Post("create", {{"path", '/' + key_}, {"overwrite", true}}));
        handle_ = TRY(ReadJson(
            reply, [](const Json& json) -> Result<int64_t> { return json.at("handle").get<int64_t>(); }));
      }
      for (size_t at = 0; at < bytes.size(); at += kBlockBytes) {
        // A block has no offset, so one that is sent twice is there twice.
        const Json block = {{"handle", *handle_},
                            {"data", arrow::util::base64_encode(bytes.substr(at, kBlockBytes))}};
        ARROW_RETURN_NOT_OK(store_.Post("add-block", block, /*is_repeatable=*/false));
      }
      return Status::OK();
    }

    // If it is found closed already, the file's size will tell whether all is there.
    Result<std::string> Finish() override {
      if (handle_) ARROW_RETURN_NOT_OK(UnlessNotFound(store_.Post("close", {{"handle", *handle_}}).status()));
      return "";
    }

   private:
    Dbfs& store_;
    std::string key_;
    std::optional<int64_t> handle_;
  };

  Status PutSmall(const std::string& key, std::string_view bytes) {
    return Post("put",
                {{"path", '/' + key}, {"overwrite", true}, {"contents", arrow::util::base64_encode(bytes)}})
        .status();
  }

  Result<HttpReply> Get(std::string_view call, const std::string& key, std::string_view more = "") {
    return workspace_.Send({.url = Formatted("dbfs/{}?path=/{}{}", call, PercentEncoded(key, "/"), more)});
  }

  Result<HttpReply> Post(std::string_view call, const Json& json, bool is_repeatable = true) try {
    const std::string body = json.dump();
    return workspace_.Send({.method = "POST",
                            .url = Formatted("dbfs/{}", call),
                            .headers = {"Content-Type: application/json"},
                            .body = body,
                            .is_repeatable = is_repeatable});
  } catch (const Json::exception&) {
    return Mistake("a name in DBFS must be UTF-8");
  }

  Workspace workspace_;
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenDbfs(const Connection& connection) {
  return std::make_shared<Dbfs>(connection);
}

}  // namespace flatbed::remote
