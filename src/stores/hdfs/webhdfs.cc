#include "base/text.h"
#include "definition/store_uri.h"
#include "stores/hdfs/hdfs.h"
#include "stores/remote/backoff.h"
#include "stores/remote/json_reply.h"

namespace flatbed::remote {
namespace {

Entry EntryOf(const Json& status) {
  const int64_t size = status.at("length");
  const int64_t modified = status.at("modificationTime");
  return {.name = status.at("pathSuffix"),
          .size = size,
          .version = Formatted("{}-{}-{}", status.value("fileId", int64_t{0}), size, modified),
          .modified = modified * 1000,
          .is_folder = status.at("type") == "DIRECTORY",
          .permissions = std::strtol(status.value("permission", "644").c_str(), nullptr, 8)};
}

class WebHdfs final : public Driver {
 public:
  WebHdfs(const Connection& connection, UrlParts server)
      : connection_(connection), server_(std::move(server)) {}

  Traits traits() const override { return {}; }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    const Result<HttpReply> reply = Ask("GET", key, "GETFILESTATUS");
    if (IsNotFound(reply.status())) return std::nullopt;
    ARROW_RETURN_NOT_OK(reply);
    return ReadJson(*reply, [](const Json& json) -> Result<std::optional<Entry>> {
      return EntryOf(json.at("FileStatus"));
    });
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& /*filter*/) override {
    std::vector<Entry> entries;
    const auto read_page = [&](const Json& json) -> Result<bool> {
      const Json& listing = json.at("DirectoryListing");
      const Json& page = listing.at("partialListing").at("FileStatuses").at("FileStatus");
      for (const Json& status : page) entries.push_back(EntryOf(status));
      return listing.at("remainingEntries") > 0 && !page.empty();
    };
    for (bool has_more = true; has_more;) {
      const std::string after = entries.empty() ? "" : "&startAfter=" + PercentEncoded(entries.back().name);
      has_more = TRY(ReadJson(TRY(Ask("GET", folder, "LISTSTATUS_BATCH" + after)), read_page));
    }
    return entries;
  }

  Status Read(const std::string& key, const std::string& /*version*/, int64_t offset,
              std::span<char> into) override {
    return Transfer(key, Formatted("OPEN&offset={}&length={}", offset, into.size()), {.into = into});
  }

  Status Put(const Draft& draft, Publish /*mode*/) override {
    return Create(draft.key, draft.permissions, *draft.bytes);
  }
  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    return std::make_unique<Appender>(*this, draft);
  }

  Status Rename(const std::string& from, const std::string& to, Publish mode) override {
    const bool replaces = mode == Publish::kReplace;
    const HttpReply reply = TRY(Ask("PUT", from,
                                    Formatted("RENAME&destination=/{}&renameoptions={}",
                                              PercentEncoded(to, "/"), replaces ? "OVERWRITE" : "NONE")));
    if (!reply.body.contains("false")) return Status::OK();
    // A gateway that ignores the options says no more than that.
    return !replaces && TRY(Stat(to)) ? Conflict() : Status::IOError("the server did not rename the file");
  }

  Status MakeFolders(const std::string& key) override {
    const Status status = Ask("PUT", key, "MKDIRS").status();
    return IsConflict(status) ? Status::IOError("a file is in the way") : status;
  }
  Status Remove(const std::string& key) override {
    return UnlessNotFound(Ask("DELETE", key, "DELETE&recursive=false").status());
  }

 private:
  class Appender final : public Upload {
   public:
    Appender(WebHdfs& store, Draft draft) : store_(store), draft_(std::move(draft)) {}

    // An append is never repeated blindly: it goes on from what the file has.
    Status Send(int64_t number, int64_t offset, std::string_view bytes) override {
      if (number == 0) return store_.Create(draft_.hidden, draft_.permissions, bytes);
      Backoff backoff(store_.connection_);
      for (int64_t done = 0; done < std::ssize(bytes);) {
        Status status = store_.Transfer(
            draft_.hidden, "APPEND", {.method = "POST", .body = bytes.substr(done), .is_repeatable = false});
        if (status.ok() || IsNotFound(status) || !backoff.Wait()) return status;
        done = TRY(store_.Stat(draft_.hidden)).value_or(Entry()).size - offset;
        if (done < 0) return status;
      }
      return Status::OK();
    }
    Result<std::string> Finish() override { return ""; }

   private:
    WebHdfs& store_;
    Draft draft_;
  };

  Status Create(const std::string& key, std::optional<int> permissions, std::string_view bytes) {
    return Transfer(
        key, "CREATE&overwrite=true" + (permissions ? Formatted("&permission={:o}", *permissions) : ""),
        {.method = "PUT", .body = bytes});
  }

  HttpRequest RequestFor(const std::string& key, const std::string& operation, HttpRequest request) const {
    request.url = Formatted("{}://{}{}/{}?op={}", server_.scheme, server_.server, server_.path,
                            PercentEncoded(key, "/"), operation);
    if (!connection_.token.empty()) {
      request.url += "&delegation=" + PercentEncoded(connection_.token);
    } else if (connection_.kerberos || !connection_.password.empty()) {
      request.login = {
          .user = connection_.user, .password = connection_.password, .kerberos = connection_.kerberos};
    } else if (!connection_.user.empty()) {
      request.url += "&user.name=" + PercentEncoded(connection_.user);
    }
    return request;
  }

  Result<HttpReply> Ask(const char* method, const std::string& key, const std::string& operation) {
    return Checked(TRY(http_.Send(RequestFor(key, operation, {.method = method}))));
  }

  // The name node says where the bytes are to go. It puts into that address what the data node needs, and no
  // login of ours goes to another server.
  Status Transfer(const std::string& key, const std::string& operation, HttpRequest request) {
    const HttpRequest first = RequestFor(key, operation, {.method = request.method, .into = request.into});
    const HttpReply reply = TRY(http_.Send(first));
    if (reply.status != 307 && (!reply.ok() || request.method == "GET")) return Checked(reply).status();
    request.url = reply.Header("location");
    const UrlParts next = UrlParts::Of(request.url).value_or(UrlParts());
    if (next.scheme != "https" && next.scheme != server_.scheme)
      return Status::IOError("the name node does not lead to a data node, or to one without encryption");
    if (next.server == server_.server) request.login = first.login;
    if (request.method != "GET") request.headers.emplace_back("Content-Type: application/octet-stream");
    return Checked(TRY(http_.Send(request))).status();
  }

  // Its status is 403 for nearly any failure, so the exception's name decides.
  Result<HttpReply> Checked(HttpReply reply) const {
    if (reply.ok()) return reply;
    const std::string exception = TextIn(reply, "/RemoteException/exception");
    if (exception == "FileNotFoundException") return NotFound();
    if (exception == "FileAlreadyExistsException") return Conflict();
    // libcurl does not tell why it has no ticket to send.
    if (reply.status == 401 && connection_.kerberos && connection_.token.empty()) {
      return Denied(Formatted(
          "there is no valid Kerberos ticket for HTTP/{}; run kinit, and give the url the host name that the "
          "server's principal has",
          Printable(server_.host())));
    }
    const bool is_denial = reply.status == 401 || exception == "AccessControlException" ||
                           exception == "SecurityException" || exception == "InvalidToken";
    return http_.FailureOf(
        reply, exception.empty() ? "" : exception + ": " + TextIn(reply, "/RemoteException/message"),
        is_denial);
  }

  Connection connection_;
  UrlParts server_;  // its path is that of the API
  HttpClient http_{connection_};
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenWebHdfs(const Connection& connection) {
  UrlParts server = UrlParts::Of(connection.url).value_or(UrlParts());
  if (server.scheme.ends_with("webhdfs")) {
    const bool is_secure = server.scheme.starts_with('s');
    if (server.port() == 0) server.server += is_secure ? ":9871" : ":9870";
    server.scheme = is_secure ? "https" : "http";
  }
  if (!server.scheme.starts_with("http"))
    return Mistake("the url of HDFS starts with webhdfs://, swebhdfs://, https:// or hdfs://");
  while (server.path.ends_with('/')) server.path.pop_back();
  if (!server.path.ends_with("/webhdfs/v1")) server.path += "/webhdfs/v1";
  return std::make_shared<WebHdfs>(connection, std::move(server));
}

}  // namespace flatbed::remote
