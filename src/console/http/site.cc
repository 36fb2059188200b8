#include "console/http/site.h"

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "console/failure.h"
#include "definition/store_uri.h"

namespace flatbed::console {
namespace {

std::string HostIn(std::string_view url) {
  const std::optional<UrlParts> parts = UrlParts::Of(url);
  std::string host = parts ? AsciiLower(parts->host()) : "";
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return host;
}

}  // namespace

Result<Site> Site::Of(const SiteOptions& options) {
  const std::optional<UrlParts> listen = UrlParts::Of("http://" + options.listen);
  if (!listen || listen->host().empty() || listen->port() < 0 || listen->port() > 65535 ||
      (listen->port() == 0 && !options.listen.ends_with(":0")))
    return Mistake("--listen: expected HOST:PORT, as in 127.0.0.1:8420, not {}", Quoted(options.listen));
  Site site;
  site.listen_ = {HostIn("http://" + options.listen), listen->port(), options.certificate, options.key};
  site.proxy_ = options.proxy;
  if (!options.url.empty()) {
    const std::optional<UrlParts> url = UrlParts::Of(options.url);
    if (!url || url->scheme != "https" || url->path.size() > 1)
      return Mistake("--url: expected https://HOST with no path, not {}", Quoted(options.url));
    site.url_ = "https://" + AsciiLower(url->server);
  }
  const bool is_local = IsLoopback(site.listen_.host);
  if (!is_local && options.certificate.empty() && options.proxy.empty()) {
    return Mistake(
        "{} is beyond this machine, so passwords need TLS: give --tls-cert and --tls-key, or the "
        "address of a proxy that has it as --proxy",
        Printable(options.listen));
  }
  if (site.url_.empty() && (!is_local || !options.proxy.empty()))
    return Mistake("state --url: the address that users type, as in https://flatbed.example.com");
  return site;
}

void Site::NoteBound(int port) {
  if (!url_.empty()) return;
  const std::string& host = listen_.host;
  url_ = Formatted("{}://{}:{}", listen_.certificate.empty() ? "http" : "https",
                   host.contains(':') ? '[' + host + ']' : host, port);
}

Status Site::Admit(Request& request) const {
  if (!proxy_.empty()) {
    if (request.address != proxy_) return Failure(Http::kForbidden, "The console is reached at " + url_);
    // The client can put anything before what the proxy has added.
    const std::string forwarded = request.Header("x-forwarded-for");
    if (!forwarded.empty()) request.address = Printable(Trim(forwarded.substr(forwarded.rfind(',') + 1)));
  }
  // Any other name may be a stranger's, which has been made to lead here.
  const std::string server = AsciiLower(request.Header("host"));
  const std::string host = HostIn("http://" + server);
  if (host != HostIn(url_) && !(IsLoopback(host) && IsLoopback(listen_.host)))
    return Failure(Http::kMisdirected, "The console is reached at " + url_);
  const std::string origin = AsciiLower(request.Header("origin"));
  if (!origin.empty() && origin != url_ && !origin.ends_with("://" + server))
    return Failure(Http::kForbidden, "The request comes from another site.");
  return Status::OK();
}

void Site::Protect(Response& response) const {
  response.headers.insert({{"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
                           {"Cache-Control", "no-store"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Referrer-Policy", "same-origin"},
                           {"Cross-Origin-Opener-Policy", "same-origin"},
                           {"Cross-Origin-Resource-Policy", "same-origin"}});
  if (is_secure() && !IsLoopback(HostIn(url_)))
    response.headers["Strict-Transport-Security"] = "max-age=31536000";
}

}  // namespace flatbed::console
