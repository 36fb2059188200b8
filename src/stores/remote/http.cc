#include "stores/remote/http.h"

#include <curl/curl.h>

#include "base/limits.h"
#include "base/text.h"
#include "definition/store_uri.h"
#include "stores/remote/backoff.h"
#include "stores/remote/curl_access.h"
#include "stores/remote/driver.h"

namespace flatbed::remote {
namespace {

constexpr size_t kMostBodyBytes = 256 * kMiB;
constexpr long kBufferBytes = 256 * kKiB;

bool IsAmong(int code, std::initializer_list<int> codes) { return std::ranges::contains(codes, code); }

// Seconds, or a date.
std::chrono::seconds PauseAskedBy(const HttpReply& reply) {
  const std::string text = reply.Header("retry-after");
  if (const auto seconds = CountIn(text); seconds.ok())
    return std::chrono::seconds(std::min<int64_t>(*seconds, INT32_MAX));
  return std::chrono::seconds(std::max<int64_t>(curl_getdate(text.c_str(), nullptr) - std::time(nullptr), 0));
}

}  // namespace

int64_t HttpReply::LastModified() const {
  return std::max<int64_t>(curl_getdate(Header("last-modified").c_str(), nullptr), 0) * 1'000'000;
}

void HttpRequest::AskForRange(int64_t offset, std::span<char> bytes) {
  into = bytes;
  headers.push_back(Formatted("Range: bytes={}-{}", offset, offset + std::ssize(bytes) - 1));
}

class HttpClient::Transfer {
 public:
  Transfer(CURL* handle, const Connection& connection, const HttpRequest& request)
      : handle_(handle), request_(request) {
    curl_easy_reset(handle);
    const long seconds =
        std::max<long>(std::chrono::ceil<std::chrono::seconds>(connection.timeout).count(), 1);
    Set(CURLOPT_URL, request.url.c_str());
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    Set(CURLOPT_USERAGENT, "flatbed/" FLATBED_VERSION);
    Set(CURLOPT_ERRORBUFFER, error_.data());
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_CONNECTTIMEOUT, std::min(seconds, 15L));
    Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    Set(CURLOPT_LOW_SPEED_TIME, seconds);
    Set(CURLOPT_BUFFERSIZE, kBufferBytes);
    Set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
    Set(CURLOPT_WRITEFUNCTION, &Receive);
    Set(CURLOPT_WRITEDATA, this);
    if (result_ == CURLE_OK) result_ = SetTrustAndProxy(handle, server_.host(), connection.ca_file);
    headers_.reset(curl_slist_append(nullptr, "Expect:"));
    for (const std::string& header : request.headers) {
      if (header.find_first_of("\r\n") != header.npos) result_ = CURLE_BAD_FUNCTION_ARGUMENT;
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    Set(CURLOPT_HTTPHEADER, headers_.get());
    SetMethod();
    SetLogin();
  }

  Result<HttpReply> Perform() {
    if (result_ == CURLE_OK) result_ = curl_easy_perform(handle_);
    ARROW_RETURN_NOT_OK(failure_);
    if (result_ != CURLE_OK) {
      const bool is_of_trust = result_ == CURLE_PEER_FAILED_VERIFICATION;
      return Status::IOError(Printable(server_.server),
                             is_of_trust            ? " is not trusted: "
                             : has_reached_server() ? " broke off: "
                                                    : " cannot be reached: ",
                             Printable(error_[0] != '\0' ? error_.data() : curl_easy_strerror(result_)),
                             is_of_trust ? kHowToTrust : "");
    }
    reply_.status = status();
    for (curl_header* each = nullptr;
         (each = curl_easy_nextheader(handle_, CURLH_HEADER, -1, each)) != nullptr;)
      reply_.headers[AsciiLower(each->name)] = each->value;
    if (reply_.ok() && reply_.received != request_.into.size()) return WrongRange();
    return std::move(reply_);
  }

  bool has_reached_server() const {
    return !IsAmong(result_, {CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY, CURLE_COULDNT_CONNECT,
                              CURLE_SSL_CONNECT_ERROR});
  }
  bool has_passing_failure() const {
    return !has_reached_server() ||
           IsAmong(result_, {CURLE_OPERATION_TIMEDOUT, CURLE_SEND_ERROR, CURLE_RECV_ERROR, CURLE_GOT_NOTHING,
                             CURLE_PARTIAL_FILE, CURLE_SEND_FAIL_REWIND, CURLE_WEIRD_SERVER_REPLY});
  }

 private:
  static Status WrongRange() {
    return Status::IOError("the server did not send the bytes that were asked for");
  }

  void Set(CURLoption option, auto value) {
    if (result_ == CURLE_OK) result_ = curl_easy_setopt(handle_, option, value);
  }

  int64_t body_size() const {
    return request_.spooled_body != nullptr ? request_.spooled_body->size() : std::ssize(request_.body);
  }

  void SetMethod() {
    if (request_.method == "HEAD") Set(CURLOPT_NOBODY, 1L);
    Set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (request_.method != "PUT" && request_.method != "POST") return;
    Set(CURLOPT_UPLOAD, 1L);
    Set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(body_size()));
    Set(CURLOPT_READFUNCTION, &Supply);
    Set(CURLOPT_READDATA, this);
    // Without a way back, libcurl cannot send a body again by itself.
    if (!request_.is_repeatable) return;
    Set(CURLOPT_SEEKFUNCTION, &Rewind);
    Set(CURLOPT_SEEKDATA, this);
  }

  void SetLogin() {
    const HttpLogin& login = request_.login;
    if (login.user.empty() && !login.kerberos) return;
    Set(CURLOPT_USERNAME, login.user.c_str());
    Set(CURLOPT_PASSWORD, login.password.c_str());
    if (login.kerberos) Set(CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
    if (!login.aws_scope.empty()) Set(CURLOPT_AWS_SIGV4, login.aws_scope.c_str());
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  static size_t Receive(char* bytes, size_t /*size*/, size_t count, void* owner) {
    Transfer& self = *static_cast<Transfer*>(owner);
    HttpReply& reply = self.reply_;
    const std::span<char> into = self.request_.into;
    if (into.empty() || self.status() / 100 != 2)
      return reply.body.append(bytes, count).size() <= kMostBodyBytes ? count : 0;
    if (count > into.size() - reply.received) {
      self.failure_ = WrongRange();
      return 0;
    }
    std::copy_n(bytes, count, into.data() + std::exchange(reply.received, reply.received + count));
    return count;
  }

  static size_t Supply(char* into, size_t /*size*/, size_t count, void* owner) {
    Transfer& self = *static_cast<Transfer*>(owner);
    count = std::min<size_t>(count, self.body_size() - self.sent_);
    if (const TemporaryFile* const spool = self.request_.spooled_body) {
      self.failure_ = spool->ReadAt(self.sent_, {into, count});
    } else {
      self.request_.body.copy(into, count, self.sent_);
    }
    self.sent_ += static_cast<int64_t>(count);
    return self.failure_.ok() ? count : CURL_READFUNC_ABORT;
  }

  static int Rewind(void* owner, curl_off_t offset, int /*origin*/) {
    static_cast<Transfer*>(owner)->sent_ = offset;
    return CURL_SEEKFUNC_OK;
  }

  CURL* handle_;
  const HttpRequest& request_;
  UrlParts server_ = UrlParts::Of(request_.url.substr(0, request_.url.find('?'))).value_or(UrlParts());
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  CURLcode result_ = CURLE_OK;
  Status failure_;
  int64_t sent_ = 0;
  HttpReply reply_;
};

std::shared_ptr<void> HttpClient::TakeHandle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return {curl_easy_init(), curl_easy_cleanup};
  std::shared_ptr<void> handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

Result<HttpReply> HttpClient::Send(const HttpRequest& request) {
  ARROW_RETURN_NOT_OK(CheckMayRequest(request.url));
  std::shared_ptr<void> handle = TakeHandle();
  Backoff backoff(connection_);
  for (bool was_repeated = false;;) {
    Transfer transfer(handle.get(), connection_, request);
    Result<HttpReply> reply = transfer.Perform();
    curl_easy_reset(handle.get());
    const bool was_turned_away = reply.ok() ? reply->status == 429 : !transfer.has_reached_server();
    const bool is_passing = !reply.ok() ? transfer.has_passing_failure()
                                        : IsAmong(reply->status, {408, 500, 502, 503, 504}) ||
                                              (request.is_passing && request.is_passing(*reply));
    const bool may_repeat = was_turned_away || (is_passing && request.is_repeatable);
    if (may_repeat && backoff.Wait(reply.ok() ? PauseAskedBy(*reply) : std::chrono::seconds(0))) {
      was_repeated |= !was_turned_away;
      continue;
    }
    if (reply.ok()) reply->was_repeated = was_repeated;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
    return reply;
  }
}

Status HttpClient::FailureOf(const HttpReply& reply, std::string reason, bool is_denial) const {
  const Connection& c = connection_;
  for (const std::string& secret :
       {c.password, c.token, c.secret_key, c.session_token, c.account_key, c.sas, c.client_secret}) {
    for (size_t at = 0; !secret.empty() && (at = reason.find(secret, at)) != reason.npos; at += 3)
      reason.replace(at, secret.size(), "***");
  }
  if (reply.status / 100 == 3 && reason.empty())
    reason = "a redirect, which is not followed; state the server's own address";
  const std::string text = Formatted("HTTP {}{}{}", reply.status, reason.empty() ? "" : ", ",
                                     Printable(Abridged(reason.substr(0, reason.find('\n')), 300)));
  return is_denial ? Denied(text) : Status::IOError(text);
}

}  // namespace flatbed::remote
