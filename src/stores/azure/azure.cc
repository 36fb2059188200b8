#include "stores/azure/azure.h"

#include <arrow/util/base64.h>

#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/managed_identity_credential.hpp>
#include <azure/storage/blobs/blob_container_client.hpp>
#include <azure/storage/blobs/block_blob_client.hpp>
#include <azure/storage/common/storage_exception.hpp>

#include "base/text.h"
#include "stores/azure/transport.h"
#include "stores/content_hash.h"
#include "stores/remote/curl_access.h"

namespace flatbed::remote {
namespace {

namespace blobs = Azure::Storage::Blobs;
using Azure::Core::IO::MemoryBodyStream;

constexpr const char* kIdKey = "flatbed_id";

MemoryBodyStream StreamOf(std::string_view bytes) {
  return MemoryBodyStream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

// All ids of one blob's blocks must be equally long, whoever stages them.
std::string BlockIdOf(const std::string& draft_id, int64_t number) {
  return arrow::util::base64_encode(Formatted("{}{:010}", ContentHash::Of(draft_id), number));
}

// A listing gives it without the quotes.
std::string VersionOfTag(const Azure::ETag& tag) {
  std::string version = tag.HasValue() ? tag.ToString() : "";
  std::erase(version, '"');
  return version;
}

// With a hierarchical namespace, and in some tools, a folder is a blob with a mark.
Entry EntryOf(int64_t size, const auto& details) {
  const auto value_of = [&](const char* key) {
    return details.Metadata.contains(key) ? details.Metadata.at(key) : "";
  };
  const std::chrono::system_clock::time_point modified(details.LastModified);
  return {.size = size,
          .version = VersionOfTag(details.ETag),
          .modified = std::chrono::floor<std::chrono::microseconds>(modified.time_since_epoch()).count(),
          .is_folder = AsciiLower(value_of("hdi_isfolder")) == "true",
          .draft_id = value_of(kIdKey)};
}

template <typename Options>
Options OptionsToPublish(const Draft& draft, Publish mode) {
  Options options;
  options.Metadata[kIdKey] = draft.id();
  if (mode == Publish::kIfAbsent) options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
  return options;
}

Azure::Identity::ClientSecretCredentialOptions LoginOptionsOf(const Connection& connection) {
  Azure::Identity::ClientSecretCredentialOptions options;
  if (!connection.authority.empty()) options.AuthorityHost = connection.authority;
  return options;
}

blobs::BlobContainerClient ClientOf(const Connection& c, const std::shared_ptr<AzureTransport>& transport) {
  const auto carried = [&](auto options) {
    options.Transport.Transport = transport;
    options.Retry.MaxRetries = 0;
    return options;
  };
  const auto options = carried(blobs::BlobClientOptions());
  const std::string url = Joined(c.endpoint, PercentEncoded(c.container, "$"));
  if (!c.account_key.empty())
    return blobs::BlobContainerClient(
        url, std::make_shared<Azure::Storage::StorageSharedKeyCredential>(c.account, c.account_key), options);
  if (!c.sas.empty())
    return blobs::BlobContainerClient(url + (c.sas.starts_with('?') ? "" : "?") + c.sas, options);
  if (!c.client_secret.empty()) {
    const auto login = carried(LoginOptionsOf(c));
    return blobs::BlobContainerClient(url,
                                      std::make_shared<Azure::Identity::ClientSecretCredential>(
                                          c.tenant_id, c.client_id, c.client_secret, login),
                                      options);
  }
  if (c.machine_identity)
    return blobs::BlobContainerClient(
        url,
        std::make_shared<Azure::Identity::ManagedIdentityCredential>(
            c.client_id, carried(Azure::Core::Credentials::TokenCredentialOptions())),
        options);
  return blobs::BlobContainerClient(url, options);
}

class Container final : public Driver {
 public:
  explicit Container(const Connection& connection)
      : name_(connection.container),
        transport_(std::make_shared<AzureTransport>(connection)),
        client_(ClientOf(connection, transport_)) {}

  Traits traits() const override {
    return {.has_folders = false, .renames = false, .pins_versions = true, .takes_parts_at_once = true};
  }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    std::optional<Entry> found;
    ARROW_RETURN_NOT_OK(UnlessNotFound(Call([&] {
      const auto properties = Blob(key).GetProperties().Value;
      found = EntryOf(properties.BlobSize, properties);
    })));
    return found;
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& filter) override {
    const std::string start = folder.empty() ? "" : folder + '/';
    blobs::ListBlobsOptions options;
    if (!(start + filter.prefix).empty()) options.Prefix = start + filter.prefix;
    if (filter.enough) options.PageSizeHint = *filter.enough;
    options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
    std::map<std::pair<std::string, bool>, Entry> found;  // a marked folder can come twice
    const auto add = [&](std::string_view key, Entry entry) {
      entry.name =
          std::string(key.substr(0, key.size() - (key.ends_with('/') ? 1 : 0))).erase(0, start.size());
      found.emplace(std::pair(entry.name, entry.is_folder), entry);
    };
    ARROW_RETURN_NOT_OK(Call([&] {
      for (auto page = client_.ListBlobsByHierarchy("/", options); page.HasPage(); page.MoveToNextPage()) {
        for (const auto& blob : page.Blobs)
          add(blob.Name, blob.Name == start ? Entry() : EntryOf(blob.BlobSize, blob.Details));
        for (const std::string& inner : page.BlobPrefixes) add(inner, {.is_folder = true});
        if (filter.enough && !found.empty()) break;
      }
    }));
    return found | std::views::values | std::ranges::to<std::vector>();
  }

  Status Read(const std::string& key, const std::string& version, int64_t offset,
              std::span<char> into) override {
    blobs::DownloadBlobOptions options;
    options.Range = Azure::Core::Http::HttpRange{offset, std::ssize(into)};
    options.AccessConditions.IfMatch = Azure::ETag(Formatted("\"{}\"", version));
    const Status status = Call([&] { Blob(key).Download(options, AzureTransport::With({.into = into})); });
    return IsConflict(status) ? Replaced() : status;
  }

  Status Put(const Draft& draft, Publish mode) override {
    MemoryBodyStream stream = StreamOf(*draft.bytes);
    return Call([&] {
      Blob(draft.key).Upload(stream, OptionsToPublish<blobs::UploadBlockBlobOptions>(draft, mode));
    });
  }

  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    return std::make_unique<Blocks>(*this, draft);
  }

  Status Commit(const Draft& draft, Publish mode) override {
    std::vector<std::string> ids(std::min<int64_t>(TRY(CountIn(draft.token)), 50'000));
    for (int64_t number = 0; std::string& id : ids) id = BlockIdOf(draft.id(), number++);
    const Status status = Call([&] {
      Blob(draft.key).CommitBlockList(ids, OptionsToPublish<blobs::CommitBlockListOptions>(draft, mode));
    });
    // Another writer's commit discards our blocks.
    return !status.ok() && mode == Publish::kIfAbsent && Stat(draft.key).ValueOr(std::nullopt) ? Conflict()
                                                                                               : status;
  }

  Status Discard(const std::string& /*hidden*/) override { return Status::OK(); }
  Status Remove(const std::string& key) override {
    return key.empty() ? Status::OK() : UnlessNotFound(Call([&] { Blob(key).Delete(); }));
  }

 private:
  class Blocks final : public Upload {
   public:
    Blocks(Container& container, const Draft& draft)
        : container_(container), key_(draft.key), id_(draft.id()) {}

    Status Send(int64_t number, int64_t /*offset*/, std::string_view bytes) override {
      if (bytes.empty()) return Status::OK();
      ++count_;
      MemoryBodyStream stream = StreamOf(bytes);
      return container_.Call([&] {
        container_.Blob(key_).StageBlock(BlockIdOf(id_, number), stream, {},
                                         AzureTransport::With({.body = bytes}));
      });
    }
    Result<std::string> Finish() override { return std::to_string(count_); }

   private:
    Container& container_;
    std::string key_;
    std::string id_;
    std::atomic<int> count_ = 0;
  };

  blobs::BlockBlobClient Blob(const std::string& key) const { return client_.GetBlockBlobClient(key); }

  Status Call(const std::function<void()>& call) const {
    try {
      call();
      return Status::OK();
    } catch (const Azure::Storage::StorageException& error) {
      const int status = static_cast<int>(error.StatusCode);
      if (error.ErrorCode == "ContainerNotFound")
        return Status::IOError("the container ", Quoted(name_), " does not exist");
      if (status == 404) return NotFound();
      if (error.ErrorCode == "ConditionNotMet" || error.ErrorCode == "BlobAlreadyExists") return Conflict();
      const std::string reason = error.ErrorCode.empty() || error.Message.empty()
                                     ? error.ErrorCode
                                     : error.ErrorCode + ": " + error.Message;
      return transport_->http().FailureOf({.status = status}, reason, status == 401 || status == 403);
    } catch (const Azure::Core::Credentials::AuthenticationException& error) {
      return transport_->http().FailureOf({.status = 401}, error.what(), /*is_denial=*/true);
    } catch (const std::exception& error) {
      return Status::IOError(Printable(error.what()));
    }
  }

  std::string name_;
  std::shared_ptr<AzureTransport> transport_;
  blobs::BlobContainerClient client_;
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenAzure(const Connection& connection) try {
  if (!connection.account_key.empty() && connection.account.empty())
    return Mistake("an account_key needs an account");
  if (!arrow::util::base64_decode(connection.account_key).ok())
    return Denied("the account_key is not Base64");
  // Each request is checked too, but the SDK would give that as a failure of its own.
  ARROW_RETURN_NOT_OK(CheckMayRequest(connection.endpoint));
  if (connection.account_key.empty() && connection.sas.empty() && !connection.client_secret.empty())
    ARROW_RETURN_NOT_OK(CheckMayRequest(LoginOptionsOf(connection).AuthorityHost));
  return std::make_shared<Container>(connection);
} catch (const std::exception&) {
  return Mistake("the endpoint or the sas of {} is malformed", Printable(connection.Address()));
}

}  // namespace flatbed::remote
