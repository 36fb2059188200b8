#include "base/uri.h"

#include <arpa/inet.h>

#include "base/formatted.h"
#include "base/text.h"

namespace flatbed {

std::string PercentEncoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text) {
    const bool is_plain =
        IsLetter(c) || IsDigit(c) || std::string_view("-._~").contains(c) || kept.contains(c);
    encoded += is_plain ? std::string(1, c) : Formatted("%{:02X}", static_cast<uint8_t>(c));
  }
  return encoded;
}

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t sign = 0; (sign = text.find('%')) != std::string_view::npos;) {
    const auto byte = sign + 2 < text.size() ? DecodeHex(text.substr(sign + 1, 2)) : std::nullopt;
    decoded.append(text.substr(0, sign)).append(byte.value_or("%"));
    text.remove_prefix(sign + (byte ? 3 : 1));
  }
  return decoded.append(text);
}

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return AsciiLower(host) == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && host.starts_with("127."));
}

std::string Joined(std::string_view folder, std::string_view name) {
  return Formatted("{}{}{}", folder, folder.empty() || name.empty() || folder.ends_with('/') ? "" : "/",
                   name);
}

}  // namespace flatbed
