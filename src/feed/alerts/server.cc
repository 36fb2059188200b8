#include "feed/alerts/server.h"

#include <curl/curl.h>

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "definition/confinement.h"
#include "stores/remote/curl_access.h"

namespace flatbed {
namespace {

using remote::PartOfUrl;

constexpr long kSecondsToConnect = 10;
constexpr long kSecondsInAll = 30;

struct Release {
  void operator()(CURL* handle) const { curl_easy_cleanup(handle); }
  void operator()(CURLU* url) const { curl_url_cleanup(url); }
  void operator()(curl_slist* list) const { curl_slist_free_all(list); }
};

size_t ReadFromView(char* into, size_t /*size*/, size_t count, void* view) {
  std::string_view& rest = *static_cast<std::string_view*>(view);
  const size_t taken = rest.copy(into, count);
  rest.remove_prefix(taken);
  return taken;
}

size_t Discard(char* /*bytes*/, size_t /*size*/, size_t count, void* /*owner*/) { return count; }

int IsStopped(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
              curl_off_t /*unused*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

class Server::Transfer {
 public:
  Transfer(const Server& server, std::stop_token stop) : server_(server), stop_(std::move(stop)) {
    Set(CURLOPT_URL, server.url_.c_str());
    Set(CURLOPT_ERRORBUFFER, error_.data());
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_CONNECTTIMEOUT, kSecondsToConnect);
    Set(CURLOPT_TIMEOUT, kSecondsInAll);
    Set(CURLOPT_WRITEFUNCTION, &Discard);
    Set(CURLOPT_NOPROGRESS, 0L);
    Set(CURLOPT_XFERINFOFUNCTION, &IsStopped);
    Set(CURLOPT_XFERINFODATA, &stop_);
    Set(CURLOPT_USE_SSL, server.demands_tls_ ? CURLUSESSL_ALL : CURLUSESSL_TRY);
    if (result_ == CURLE_OK) result_ = remote::SetTrustAndProxy(handle_.get(), server.host_, server.ca_file_);
    if (!server.user_.empty()) {
      Set(CURLOPT_USERNAME, server.user_.c_str());
      Set(CURLOPT_PASSWORD, server.password_.c_str());
    }
  }

  void Set(CURLoption option, auto value) {
    if (result_ == CURLE_OK) result_ = curl_easy_setopt(handle_.get(), option, value);
  }

  // A transfer has one list.
  void SetList(CURLoption option, std::span<const std::string> items) {
    for (const std::string& item : items) list_.reset(curl_slist_append(list_.release(), item.c_str()));
    Set(option, list_.get());
  }

  Status Perform() {
    if (result_ == CURLE_OK) result_ = curl_easy_perform(handle_.get());
    if (result_ == CURLE_OK) return Status::OK();
    std::string message = server_.address_ + ": ";
    message += Printable(error_[0] != '\0' ? error_.data() : curl_easy_strerror(result_));
    if (result_ == CURLE_PEER_FAILED_VERIFICATION) message += remote::kHowToTrust;
    if (result_ == CURLE_USE_SSL_FAILED) message += " (a password or a ca_file needs encryption)";
    // These are how libcurl tells of an SMTP server's no to a sender, recipient or text.
    const bool is_turned_down = (result_ == CURLE_SEND_ERROR || result_ == CURLE_WEIRD_SERVER_REPLY) &&
                                server_.url_.starts_with("smtp") && reply_code() >= 400;
    return is_turned_down ? Status::Invalid(message) : Status::IOError(message);
  }

  long reply_code() const {
    long code = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

 private:
  const Server& server_;
  std::stop_token stop_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, Release> list_;
  std::unique_ptr<CURL, Release> handle_{curl_easy_init()};  // it uses the members above until it is gone
  CURLcode result_ = CURLE_OK;
};

bool IsTurnedDown(const Status& status) { return status.IsInvalid(); }

Result<Server> Server::At(const std::string& url, std::string_view plain_scheme) {
  const std::unique_ptr<CURLU, Release> parts(curl_url());
  const bool is_url =
      !url.contains('\0') && curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
  const std::string scheme = PartOfUrl(parts.get(), CURLUPART_SCHEME);
  // With a bare / ? or # in a password, the user's name would pass for the host.
  const bool has_stray_password =
      plain_scheme == "smtp" && url.find('@', url.find_first_of("/?#", scheme.size() + 3)) != url.npos;
  if (!is_url || has_stray_password ||
      (scheme != plain_scheme && scheme != std::string(plain_scheme) + "s")) {
    return Mistake(
        "expected a URL such as {}s://example.com; in a password, write @ / ? # as %40 %2F %3F %23",
        plain_scheme);
  }
  Server server;
  const std::string host = PartOfUrl(parts.get(), CURLUPART_HOST);
  const std::string port = PartOfUrl(parts.get(), CURLUPART_PORT);
  server.address_ = Printable(Formatted("{}://{}{}{}", scheme, host, port.empty() ? "" : ":", port));
  server.host_ = host;
  server.user_ = PartOfUrl(parts.get(), CURLUPART_USER, CURLU_URLDECODE);
  server.password_ = PartOfUrl(parts.get(), CURLUPART_PASSWORD, CURLU_URLDECODE);
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD})
    curl_url_set(parts.get(), part, nullptr, 0);
  server.url_ = PartOfUrl(parts.get(), CURLUPART_URL);
  ARROW_RETURN_NOT_OK(remote::CheckMayRequest(server.url_));
  return server;
}

Result<Server> Server::OfMail(const Connection& connection) {
  ARROW_ASSIGN_OR_RAISE(Server server, At(connection.url, "smtp"));
  if (!connection.user.empty()) server.user_ = connection.user;
  if (!connection.password.empty()) server.password_ = connection.password;
  if (server.user_.empty() && !server.password_.empty()) return Mistake("a password needs a user");
  ARROW_RETURN_NOT_OK(CheckMayReadFilesOf(connection));
  server.ca_file_ = connection.ca_file;
  server.demands_tls_ = !server.ca_file_.empty() || (!server.user_.empty() && !IsLoopback(server.host_));
  return server;
}

Result<Server> Server::OfWebhook(const std::string& url) {
  ARROW_ASSIGN_OR_RAISE(Server server, At(url, "http"));
  if (!server.user_.empty() && !IsLoopback(server.host_) && server.url_.starts_with("http:"))
    return Mistake("a login would cross the network unencrypted; use https://");
  return server;
}

Status Server::Greet() const {
  Transfer transfer(*this, {});
  transfer.Set(CURLOPT_CONNECT_ONLY, 1L);
  return transfer.Perform();
}

Status Server::Mail(const std::string& from, std::span<const std::string> to, std::string_view message,
                    const std::stop_token& stop) const {
  Transfer transfer(*this, stop);
  transfer.Set(CURLOPT_MAIL_FROM, from.c_str());
  transfer.SetList(CURLOPT_MAIL_RCPT, to);
  transfer.Set(CURLOPT_UPLOAD, 1L);
  transfer.Set(CURLOPT_READFUNCTION, &ReadFromView);
  transfer.Set(CURLOPT_READDATA, &message);
  return transfer.Perform();
}

Status Server::Post(std::string_view json, const std::string& id, const std::stop_token& stop) const {
  Transfer transfer(*this, stop);
  transfer.Set(CURLOPT_USERAGENT, "flatbed/" FLATBED_VERSION);
  transfer.SetList(CURLOPT_HTTPHEADER, std::array<std::string, 3>{"Content-Type: application/json",
                                                                  "Idempotency-Key: " + id, "Expect:"});
  transfer.Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
  transfer.Set(CURLOPT_POSTFIELDS, json.data());
  ARROW_RETURN_NOT_OK(transfer.Perform());
  const long code = transfer.reply_code();
  if (code / 100 == 2) return Status::OK();
  const std::string message = Formatted("{} answered {}{}", address_, code,
                                        code / 100 == 3 ? ", a redirect, which is not followed" : "");
  const bool is_about_the_text = code == 400 || code == 413 || code == 422;
  return is_about_the_text ? Status::Invalid(message) : Status::IOError(message);
}

}  // namespace flatbed
