#include "definition/secrets.h"

#include <cstdlib>
#include <ranges>

#include "base/text.h"
#include "base/uri.h"
#include "definition/confinement.h"

namespace flatbed {
Result<std::string> ExpandVariables(std::string_view text) {
  if (ConfinementOfProcess() != nullptr) return std::string(text);
  // A connection string can have a URL among its parts.
  const size_t scheme_end = text.find("://") < text.find('=') ? text.find("://") : text.npos;
  const size_t user_end = text.contains('@') ? text.rfind('@') : 0;
  std::string expanded;
  size_t done = 0;
  for (size_t start = text.find("${"); start != text.npos; start = text.find("${", done)) {
    expanded += text.substr(done, start - done);
    if (start > done && text[start - 1] == '$') {
      expanded += '{';
      done = start + 2;
      continue;
    }
    const size_t end = text.find('}', start);
    if (end == text.npos) return Mistake("a ${{ has no closing }}; write $${{ for a plain one");
    const std::string name(text.substr(start + 2, end - start - 2));
    const char* const value = std::getenv(name.c_str());
    if (value == nullptr) return Mistake("the environment variable {} is not set", Printable(name));
    expanded += start > scheme_end && start < user_end ? PercentEncoded(value) : value;
    done = end + 1;
  }
  return expanded += text.substr(done);
}

std::string WithoutSecrets(std::string_view url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == url.npos || url.find('/') < scheme_end || url.starts_with("sqlite:"))
    return std::string(url);
  std::string shown(url.substr(0, scheme_end + 3));
  url.remove_prefix(shown.size());
  // People leave @, / and ? in passwords as they are, so the last @ before any parameter ends one.
  const size_t first_equals = url.find('=', url.find('?', url.contains('@') ? url.find('@') : 0));
  const bool is_in_parameter = url.find('=', url.find('?')) < url.find('@') && url.find('/') < url.find('?');
  if (const size_t at = url.rfind('@', first_equals); at != url.npos && !is_in_parameter) {
    (shown += url.substr(0, std::min(url.find(':'), at))) += '@';
    url.remove_prefix(at + 1);
  }
  const size_t question = std::min(url.find('?'), url.size());
  shown += url.substr(0, question);
  char joint = '?';
  for (const auto part : url.substr(std::min(question + 1, url.size())) | std::views::split('&')) {
    const std::string_view parameter(part);
    const std::string_view key = parameter.substr(0, parameter.find('='));
    if (key == "host" || key == "port" || key == "dbname" || key == "user" || key == "service")
      (shown += std::exchange(joint, '&')) += parameter;
  }
  return shown;
}

bool IsSecretKey(std::string_view key) {
  constexpr auto kKeys =
      std::to_array<std::string_view>({"string", "password", "token", "account_key", "sas", "client_secret",
                                       "secret_key", "session_token", "passphrase", "webhook"});
  return std::ranges::contains(kKeys, key);
}

}  // namespace flatbed
