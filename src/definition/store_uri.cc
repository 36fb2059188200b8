#include "definition/store_uri.h"

#include <charconv>
#include <cstdlib>

#include "base/formatted.h"
#include "base/text.h"
#include "base/uri.h"
#include "definition/confinement.h"
#include "definition/connection_string.h"
#include "definition/secrets.h"

namespace flatbed {
namespace {

constexpr std::string_view kDbfs = "dbfs:";

// The first of them that is set. An agent does not lend its own credentials to the console's users.
std::string Variable(std::initializer_list<const char*> names) {
  if (ConfinementOfProcess() != nullptr) return "";
  for (const char* name : names) {
    if (const char* const value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return "";
}

Connection OfS3(const UrlParts& parts) {
  Connection connection{.type = "s3",
                        .ca_file = Variable({"AWS_CA_BUNDLE"}),
                        .endpoint = Variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
                        .bucket = parts.server,
                        .region = Variable({"AWS_REGION", "AWS_DEFAULT_REGION"}),
                        .access_key = Variable({"AWS_ACCESS_KEY_ID"}),
                        .secret_key = Variable({"AWS_SECRET_ACCESS_KEY"}),
                        .session_token = Variable({"AWS_SESSION_TOKEN"}),
                        .profile = Variable({"AWS_PROFILE"})};
  if (connection.profile.empty() && ConfinementOfProcess() == nullptr) connection.profile = "default";
  return connection;
}

// az://CONTAINER, or as Hadoop has it, abfss://CONTAINER@ACCOUNT.dfs.core.windows.net.
Result<Connection> OfAzure(const UrlParts& parts) {
  Connection connection{.type = "azure_blob",
                        .account = Variable({"AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"}),
                        .account_key = Variable({"AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"}),
                        .sas = Variable({"AZURE_STORAGE_SAS_TOKEN"})};
  ARROW_RETURN_NOT_OK(At("AZURE_STORAGE_CONNECTION_STRING",
                         ApplyConnectionString(Variable({"AZURE_STORAGE_CONNECTION_STRING"}), connection)));
  if (!parts.user.empty()) {
    const std::string account = parts.server.substr(0, parts.server.find('.'));
    // Another account's key is not for this one.
    if (!connection.account.empty() && connection.account != account) connection = {.type = connection.type};
    connection.account = account;
    if (std::string server = parts.server; connection.endpoint.empty() && server != account) {
      if (server.substr(account.size()).starts_with(".dfs.")) server.replace(account.size(), 5, ".blob.");
      connection.endpoint = "https://" + server;
    }
  }
  if (connection.account.empty() && connection.endpoint.empty())
    return Mistake(
        "the account is not known; set AZURE_STORAGE_ACCOUNT or AZURE_STORAGE_CONNECTION_STRING, or name a "
        "connection");
  connection.container = parts.user.empty() ? parts.server : parts.user;
  connection.tenant_id = Variable({"AZURE_TENANT_ID"});
  connection.client_id = Variable({"AZURE_CLIENT_ID"});
  connection.client_secret = Variable({"AZURE_CLIENT_SECRET"});
  return connection;
}

Result<Connection> ConnectionFor(const UrlParts& parts) {
  const auto is = [&](std::initializer_list<std::string_view> schemes) {
    return std::ranges::contains(schemes, parts.scheme);
  };
  if (parts.port() < 0)
    return Mistake("the port is no number; in a password, / and @ are written %2F and %40");
  Connection connection{
      .url = parts.scheme + "://" + parts.server, .user = parts.user, .password = parts.password};
  if (is({"sftp"})) {
    connection.type = "sftp";
    connection.path = "/";
    return connection;
  }
  if (is({"webhdfs", "swebhdfs", "hdfs"})) {
    connection.type = "hdfs";
    if (connection.user.empty()) connection.user = Variable({"HADOOP_USER_NAME"});
    return connection;
  }
  if (!is({"s3", "s3a", "az", "abfs", "abfss", "wasbs"}))
    return Mistake(
        "a location starts with s3://, az://, abfss://, webhdfs://, hdfs://, dbfs:/ or sftp://, or is a "
        "path");
  if (!parts.password.empty())
    return Mistake("keys belong in a connection or the environment, not in the location");
  return is({"s3", "s3a"}) ? OfS3(parts) : OfAzure(parts);
}

Result<StoreUri> Parse(std::string_view location) {
  if (location.starts_with(kDbfs)) {
    const Connection workspace{
        .type = "dbfs", .host = Variable({"DATABRICKS_HOST"}), .token = Variable({"DATABRICKS_TOKEN"})};
    if (workspace.host.empty())
      return Mistake("set DATABRICKS_HOST and DATABRICKS_TOKEN, or name a connection");
    return StoreUri{workspace, std::string(kDbfs), std::string(location.substr(kDbfs.size()))};
  }
  const UrlParts parts = UrlParts::Of(location).value_or(UrlParts());
  return StoreUri{TRY(ConnectionFor(parts)),
                  Formatted("{}://{}{}{}", parts.scheme, PercentEncoded(parts.user),
                            parts.user.empty() ? "" : "@", parts.server),
                  parts.path};
}

}  // namespace

std::optional<UrlParts> UrlParts::Of(std::string_view url) {
  const size_t scheme_end = url.find("://");
  if (scheme_end == url.npos || url.find('/') < scheme_end) return std::nullopt;
  UrlParts parts{.scheme = AsciiLower(url.substr(0, scheme_end))};
  url.remove_prefix(scheme_end + 3);
  std::string_view server = url.substr(0, url.find('/'));
  parts.path = url.substr(server.size());
  if (const size_t at = server.rfind('@'); at != server.npos) {
    const size_t colon = std::min(server.find(':'), at);
    parts.user = PercentDecoded(server.substr(0, colon));
    if (colon < at) parts.password = PercentDecoded(server.substr(colon + 1, at - colon - 1));
    server.remove_prefix(at + 1);
  }
  parts.server = server;
  return parts;
}

std::string UrlParts::host() const { return server.substr(0, server.find(':', server.rfind(']') + 1)); }

int UrlParts::port() const {
  const std::string_view digits = std::string_view(server).substr(std::min(host().size() + 1, server.size()));
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return server == host() || (error == std::errc() && end == digits.data() + digits.size()) ? number : -1;
}

bool IsUri(std::string_view location) { return location.starts_with("dbfs:/") || UrlParts::Of(location); }

Result<StoreUri> ParseStoreUri(std::string_view location) {
  Result<StoreUri> uri = Parse(location);
  const Status status = uri.ok() ? CompleteConnection("", uri->connection) : uri.status();
  if (!status.ok()) return At(Printable(WithoutSecrets(location)), status);
  return uri;
}

Result<std::string> KeyOf(std::string_view path) {
  std::string key;
  for (const auto each : path | std::views::split('/')) {
    const std::string_view part(each);
    if (part.contains('\0') || (part == ".." && (key.empty() || key == "~")))
      return Mistake("{} leads out of the store's folder", Quoted(path));
    if (part != ".") key = part == ".." ? ParentOf(key) : Joined(key, part);
  }
  return key;
}

}  // namespace flatbed
