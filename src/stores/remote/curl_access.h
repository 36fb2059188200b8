// What all that goes through libcurl has in common: where it may go, by which proxy, and whom it trusts.
#pragma once

#include <curl/curl.h>

#include <string>
#include <string_view>

#include "base/status.h"

namespace flatbed::remote {

inline constexpr std::string_view kHowToTrust =
    "; a connection's ca_file, or SSL_CERT_FILE, names an authority to trust";

// Empty if the URL has none.
std::string PartOfUrl(CURLU* url, CURLUPart part, unsigned flags = 0);

// CheckMayReach, for the host and port as libcurl reads them.
Status CheckMayRequest(const std::string& url);

// `ca_file` may be empty.
CURLcode SetTrustAndProxy(CURL* handle, const std::string& host, const std::string& ca_file);

}  // namespace flatbed::remote
