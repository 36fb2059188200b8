#include "stores/remote/curl_access.h"

#include <cstdlib>
#include <memory>

#include "base/uri.h"
#include "definition/confinement.h"

namespace flatbed::remote {

std::string PartOfUrl(CURLU* url, CURLUPart part, unsigned flags) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return "";
  std::string copy = text;
  curl_free(text);
  return copy;
}

Status CheckMayRequest(const std::string& url) {
  if (ConfinementOfProcess() == nullptr) return Status::OK();
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
  if (const CURLUcode error = curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0); error != CURLUE_OK)
    return Mistake("the server's address is malformed: {}", curl_url_strerror(error));
  const std::string port = PartOfUrl(parts.get(), CURLUPART_PORT, CURLU_DEFAULT_PORT);
  return CheckMayReach(PartOfUrl(parts.get(), CURLUPART_HOST),
                       static_cast<int>(std::strtol(port.c_str(), nullptr, 10)));
}

CURLcode SetTrustAndProxy(CURL* handle, const std::string& host, const std::string& ca_file) {
  CURLcode result = CURLE_OK;
  const auto set = [&](CURLoption option, const char* value) {
    if (result == CURLE_OK) result = curl_easy_setopt(handle, option, value);
  };
  // A machine's identity is at a link-local address.
  if (IsLoopback(host) || host.starts_with("169.254.")) set(CURLOPT_PROXY, "");
  const char* const authorities = ca_file.empty() ? std::getenv("SSL_CERT_FILE") : ca_file.c_str();
  if (authorities != nullptr && *authorities != '\0') {
    set(CURLOPT_CAINFO, authorities);
    set(CURLOPT_CAPATH, nullptr);
  }
  return result;
}

}  // namespace flatbed::remote
