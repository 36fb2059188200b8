#include "stores/s3/s3.h"

#include <arrow/util/base64.h>
#include <isa-l/crc.h>

#include <bit>
#include <ctime>

#include "base/limits.h"
#include "base/text.h"
#include "stores/s3/bucket.h"

namespace flatbed::remote {
namespace {

using s3::Bucket;
using s3::Xml;

constexpr const char* kIdHeader = "x-amz-meta-flatbed-id";

std::string ChecksumOf(std::string_view bytes) {
  const uint32_t sum =
      std::byteswap(crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
  return arrow::util::base64_encode({reinterpret_cast<const char*>(&sum), sizeof sum});
}

std::string VersionOfTag(std::string tag) {
  std::erase(tag, '"');
  return tag;
}

int64_t TimeOf(const std::string& iso) {
  std::tm time{};
  return strptime(iso.c_str(), "%Y-%m-%dT%H:%M:%S", &time) != nullptr ? timegm(&time) * 1'000'000 : 0;
}

void AddCondition(Publish mode, HttpRequest& request) {
  if (mode == Publish::kIfAbsent) request.headers.emplace_back("If-None-Match: *");
}

std::string QueryOfUpload(std::string_view id) { return "uploadId=" + PercentEncoded(id); }

// Its token, like its note, starts with a line that has its id.
class MultipartUpload final : public Upload {
 public:
  MultipartUpload(Bucket& bucket, std::string key, std::string id)
      : bucket_(bucket), key_(std::move(key)), id_(std::move(id)) {}

  Status Send(int64_t number, int64_t /*offset*/, std::string_view bytes) override {
    const std::string checksum = ChecksumOf(bytes);
    const HttpReply reply =
        TRY(bucket_.Send(key_, Formatted("partNumber={}&{}", number + 1, QueryOfUpload(id_)),
                         {.method = "PUT", .headers = {"x-amz-checksum-crc32: " + checksum}, .body = bytes}));
    const std::scoped_lock lock(mutex_);
    parts_[number] = Formatted(
        R"(<Part><PartNumber>{}</PartNumber><ETag>"{}"</ETag><ChecksumCRC32>{}</ChecksumCRC32></Part>)",
        number + 1, VersionOfTag(reply.Header("etag")), checksum);
    return Status::OK();
  }

  Result<std::string> Finish() override {
    std::string token = id_ + '\n';
    for (const auto& [number, part] : parts_) token += part;
    return token;
  }

 private:
  Bucket& bucket_;
  std::string key_;
  std::string id_;
  std::mutex mutex_;
  std::map<int64_t, std::string> parts_;
};

class S3 final : public Driver {
 public:
  explicit S3(const Connection& connection) : bucket_(connection) {}

  Traits traits() const override {
    return {.has_folders = false, .renames = false, .pins_versions = true, .takes_parts_at_once = true};
  }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    const Result<HttpReply> reply = bucket_.Send(key, "", {.method = "HEAD"});
    if (IsNotFound(reply.status())) return std::nullopt;
    // The reply to HEAD has no body to give the reason.
    if (!reply.ok() && reply.status().message().contains("HTTP 4"))
      ARROW_RETURN_NOT_OK(List(key, {.enough = 1}));
    ARROW_RETURN_NOT_OK(reply);
    const int64_t size = TRY(CountIn(reply->Header("content-length")));
    return std::optional(Entry{.size = size,
                               .version = VersionOfTag(reply->Header("etag")),
                               .modified = reply->LastModified(),
                               .draft_id = reply->Header(kIdHeader)});
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& filter) override {
    const std::string start = folder.empty() ? "" : folder + '/';
    const std::string query = Formatted("delimiter=%2F&encoding-type=url&list-type=2&max-keys={}&prefix={}",
                                        filter.enough.value_or(1000), PercentEncoded(start + filter.prefix));
    std::vector<Entry> entries;
    for (std::string page_query = query;;) {
      const Xml page(TRY(bucket_.Send("", page_query, {})).body);
      if (!page.Is("ListBucketResult"))
        return Status::IOError("the server's reply is not one of S3; is the endpoint right?");
      const auto name_of = [&, is_encoded = page.Text("EncodingType") == "url"](std::string key) {
        if (is_encoded) std::ranges::replace(key, '+', ' ');
        if (is_encoded) key = PercentDecoded(key);
        if (key.ends_with('/')) key.pop_back();
        return key.erase(0, start.size());
      };
      for (const Xml::Node& file : page.Children("Contents")) {
        const int64_t size = TRY(CountIn(Xml::TextOf(file, "Size")));
        entries.push_back({name_of(Xml::TextOf(file, "Key")), size, VersionOfTag(Xml::TextOf(file, "ETag")),
                           TimeOf(Xml::TextOf(file, "LastModified"))});
      }
      for (const Xml::Node& inner : page.Children("CommonPrefixes"))
        entries.push_back({.name = name_of(Xml::TextOf(inner, "Prefix")), .is_folder = true});
      if (page.Text("IsTruncated") != "true" || (filter.enough && !entries.empty())) return entries;
      const std::string token = page.Text("NextContinuationToken");
      if (token.empty()) return Status::IOError("the server's listing breaks off");
      page_query = Formatted("continuation-token={}&{}", PercentEncoded(token), query);
    }
  }

  Status Read(const std::string& key, const std::string& version, int64_t offset,
              std::span<char> into) override {
    HttpRequest request{.headers = {Formatted("If-Match: \"{}\"", version)}};
    request.AskForRange(offset, into);
    const Result<HttpReply> reply = bucket_.Send(key, "", std::move(request));
    const bool is_replaced =
        reply.ok() ? VersionOfTag(reply->Header("etag")) != version : IsConflict(reply.status());
    return is_replaced ? Replaced() : reply.status();
  }

  Status Put(const Draft& draft, Publish mode) override {
    HttpRequest request{.method = "PUT",
                        .headers = {Formatted("{}: {}", kIdHeader, draft.id()),
                                    "x-amz-checksum-crc32: " + ChecksumOf(*draft.bytes)},
                        .body = *draft.bytes};
    AddCondition(mode, request);
    return bucket_.Send(draft.key, "", std::move(request)).status();
  }

  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    const HttpRequest request{
        .method = "POST",
        .headers = {Formatted("{}: {}", kIdHeader, draft.id()), "x-amz-checksum-algorithm: CRC32"}};
    const std::string id = Xml(TRY(bucket_.Send(draft.key, "uploads=", request)).body).Text("UploadId");
    const Status noted =
        Put({.key = draft.hidden, .hidden = draft.hidden, .bytes = id + '\n' + draft.key}, Publish::kReplace);
    if (!noted.ok()) return noted & Abort(draft.key, id);
    return std::make_unique<MultipartUpload>(bucket_, draft.key, id);
  }

  Status Commit(const Draft& draft, Publish mode) override {
    const std::string id = draft.token.substr(0, draft.token.find('\n'));
    const std::string body = Formatted(
        R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">{}</CompleteMultipartUpload>)",
        std::string_view(draft.token).substr(std::min(id.size() + 1, draft.token.size())));
    HttpRequest request{.method = "POST", .headers = {"Content-Type: application/xml"}, .body = body};
    AddCondition(mode, request);
    const Status status = bucket_.Send(draft.key, QueryOfUpload(id), std::move(request)).status();
    if (status.ok() || IsNotFound(status)) std::ignore = Remove(draft.hidden);
    return status;
  }

  Status Discard(const std::string& hidden) override {
    const Result<HttpReply> note = bucket_.Send(hidden, "", {});
    if (!note.ok()) return UnlessNotFound(note.status());
    const std::string& text = note->body;
    if (const size_t end = text.find('\n'); end != text.npos && end > 0)
      ARROW_RETURN_NOT_OK(Abort(text.substr(end + 1), text.substr(0, end)));
    return Remove(hidden);
  }

  Status Copy(const std::string& from, const Entry& found, const std::string& to) override {
    if (std::cmp_greater(found.size, 5 * kKiB * kMiB)) return Unable();
    const Status status =
        bucket_
            .Send(to, "",
                  {.method = "PUT",
                   .headers = {"x-amz-copy-source: " + PercentEncoded(Joined(bucket_.name(), from), "/"),
                               Formatted("x-amz-copy-source-if-match: \"{}\"", found.version)}})
            .status();
    return IsConflict(status) ? Replaced() : status;
  }

  Status Remove(const std::string& key) override {
    return key.empty() ? Status::OK() : UnlessNotFound(bucket_.Send(key, "", {.method = "DELETE"}).status());
  }

 private:
  Status Abort(const std::string& key, const std::string& id) {
    return key.empty() ? Status::OK()
                       : UnlessNotFound(bucket_.Send(key, QueryOfUpload(id), {.method = "DELETE"}).status());
  }

  Bucket bucket_;
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenS3(const Connection& connection) {
  if (connection.access_key.empty() != connection.secret_key.empty())
    return Mistake("access_key and secret_key need each other");
  return std::make_shared<S3>(connection);
}

}  // namespace flatbed::remote
