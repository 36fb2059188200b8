#include "definition/connection_string.h"

#include "base/formatted.h"
#include "base/text.h"
#include "definition/options.h"

namespace flatbed {
namespace {

// As "accountkey" of AccountKey, Account Key and account_key.
std::string Folded(std::string_view name) {
  std::string folded = AsciiLower(name);
  std::erase_if(folded, [](char c) { return c == '_' || c == ' '; });
  return folded;
}

std::string OwnNameOf(const std::string& folded) {
  static const std::map<std::string_view, std::string_view> kOtherNames = {
      {"accountname", "account"},
      {"filesystem", "container"},
      {"containername", "container"},
      {"sharedaccesssignature", "sas"},
      {"sastoken", "sas"},
      {"blobendpoint", "endpoint"},
      {"serviceurl", "endpoint"},
      {"bucketname", "bucket"},
      {"accesskeyid", "accesskey"},
      {"secretaccesskey", "secretkey"},
      {"server", "host"},
      {"username", "user"},
      {"userid", "user"},
      {"uid", "user"},
      {"pwd", "password"},
      {"accesstoken", "token"},
      {"branch", "ref"},
      {"parquetdatetimedatatype", "datetimeas"}};
  const auto found = kOtherNames.find(folded);
  return std::string(found != kOtherNames.end() ? found->second : folded);
}

// Up to the next semicolon. In quotes it may hold one, and a doubled quote.
std::optional<std::string> TakeValue(std::string_view& text) {
  text = Trim(text);
  std::string value;
  if (text.starts_with('"') || text.starts_with('\'')) {
    const char quote = text[0];
    for (;; value += quote) {
      const size_t end = text.find(quote, 1);
      if (end == text.npos) return std::nullopt;
      value += text.substr(1, end - 1);
      text.remove_prefix(end + 1);
      if (!text.starts_with(quote)) return value;
    }
  }
  const size_t end = std::min(text.find_first_of(";\n"), text.size());
  value = Trim(text.substr(0, end));
  text.remove_prefix(end);
  return value;
}

}  // namespace

Status ApplyConnectionString(std::string_view text, Connection& connection) {
  std::map<std::string, std::string> of_azure = {{"defaultendpointsprotocol", "https"},
                                                 {"endpointsuffix", ""},
                                                 {"queueendpoint", ""},
                                                 {"tableendpoint", ""},
                                                 {"fileendpoint", ""}};
  const auto options = ConnectionOptions();
  for (int number = 1;; ++number) {
    text.remove_prefix(std::min(text.find_first_not_of("; \t\r\n"), text.size()));
    if (text.empty()) break;
    const size_t equals = text.find_first_of("=;");
    const bool has_name = equals != text.npos && text[equals] == '=';
    const std::string name = OwnNameOf(Folded(text.substr(0, equals)));
    text.remove_prefix(has_name ? equals + 1 : 0);
    const std::optional<std::string> value = TakeValue(text);
    if (!has_name || !value)
      return Mistake("part {} of the string is no Name=Value; a value with a semicolon stands in quotes",
                     number);
    if (of_azure.contains(name)) {
      of_azure[name] = *value;
      continue;
    }
    const auto option =
        std::ranges::find_if(options, [&](const auto& each) { return Folded(each.key) == name; });
    if (option == options.end() || option->key == "string") {
      const auto keys =
          options | std::views::transform(&Option<Connection>::key) | std::ranges::to<std::vector>();
      return Mistake("part {} of the string has an unknown name; did you mean {}?", number,
                     Nearest(name, keys));
    }
    if (!connection.places.emplace(option->key, "string").second) continue;
    const bool is_word = option->value.takes == Takes::kChoice || option->value.takes == Takes::kFlag;
    const YamlNode node{.text = is_word ? AsciiLower(*value) : *value, .place = "string"};
    ARROW_RETURN_NOT_OK(At(option->key, option->value.set(connection, node)));
  }
  if (const std::string& suffix = of_azure["endpointsuffix"]; !suffix.empty() && connection.endpoint.empty())
    connection.endpoint =
        Formatted("{}://{}.blob.{}", of_azure["defaultendpointsprotocol"], connection.account, suffix);
  return Status::OK();
}

}  // namespace flatbed
