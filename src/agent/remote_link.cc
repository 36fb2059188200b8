#include "agent/remote_link.h"

#include <fcntl.h>

#include "agent/private_folder.h"
#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "definition/store_uri.h"
#include "stores/local/descriptor.h"
#include "stores/remote/http.h"

namespace flatbed::agent {
namespace {

class RemoteLink final : public Link {
 public:
  explicit RemoteLink(const RemoteConsole& console)
      : url_(console.url),
        client_({.url = console.url,
                 .ca_file = console.ca_file,
                 .timeout = std::chrono::seconds(20),
                 .retries = 0}) {}

  void set_key(std::string key) { key_ = std::move(key); }

  Result<JsonValue> Post(std::string_view route, const JsonValue& body) {
    return ParseJsonObject(TRY(Exchange("POST", route, JsonLine(body))));
  }

  Result<JsonValue> Poll(const JsonValue& hello) override { return Post("poll", hello); }
  Status Report(const JsonValue& events) override { return Post("events", {{"events", events}}).status(); }

  Status Fetch(int64_t upload, const std::string& path) override {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path);
    if (!file.is_open()) return SystemFailure("create", Printable(path));
    for (size_t offset = 0;;) {
      const std::string piece = TRY(Exchange("GET", Formatted("uploads/{}?offset={}", upload, offset), ""));
      if (piece.empty()) return Status::OK();
      ARROW_RETURN_NOT_OK(file.Write(piece));
      offset += piece.size();
    }
  }

 private:
  Result<std::string> Exchange(const std::string& method, std::string_view route, std::string_view body) {
    remote::HttpRequest request{.method = method,
                                .url = Joined(url_, Formatted("api/v1/agent/{}", route)),
                                .headers = {"Content-Type: application/json"},
                                .body = body};
    if (!key_.empty()) request.headers.push_back("Authorization: Bearer " + key_);
    remote::HttpReply reply = TRY(client_.Send(request));
    if (reply.ok()) return std::move(reply.body);
    const std::string message = Printable(TextMember(ParseJsonObject(reply.body).ValueOr({}), "message"));
    if (reply.status == 401) return Mistake("{} does not know this agent: {}", url_, message);
    return Status::IOError(url_, " answers ", reply.status, " ", message);
  }

  std::string url_;
  std::string key_;
  remote::HttpClient client_;
};

}  // namespace

Result<std::unique_ptr<Link>> LinkTo(const RemoteConsole& console, const std::string& data_folder) {
  const std::optional<UrlParts> url = UrlParts::Of(console.url);
  if (!url || (url->scheme != "https" && (url->scheme != "http" || !IsLoopback(url->host()))))
    return Mistake(
        "--server needs an https:// address, since tasks hold secrets; http:// is for this machine");
  auto link = std::make_unique<RemoteLink>(console);
  const std::string path = data_folder + "/enrolment.json";
  JsonValue enrolment = ParseJsonObject(TRY(ReadPrivateFile(path)).value_or("")).ValueOr({});
  const std::string& token = console.enrolment_token;
  // A service keeps its environment, and with it the token that has been spent.
  if (!token.empty() && token != TextMember(enrolment, "token")) {
    enrolment = TRY(link->Post("enrol", {{"token", token}}));
    enrolment.update({{"server", url->server}, {"token", token}});
    ARROW_RETURN_NOT_OK(WritePrivateFile(path, JsonLine(enrolment)));
  }
  if (TextMember(enrolment, "server") != url->server) {
    return Mistake(
        "this agent is not enrolled at {}; add it there under Agents, and give its token as "
        "FLATBED_ENROLMENT_TOKEN",
        console.url);
  }
  link->set_key(TextMember(enrolment, "key"));
  return link;
}

}  // namespace flatbed::agent
