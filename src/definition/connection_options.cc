#include "base/text.h"
#include "definition/connection.h"
#include "definition/option_makers.h"

namespace flatbed {
namespace {

using namespace option_makers;

Result<std::map<char, std::string>> DrivesOf(const YamlNode& node) {
  const auto mistake = [&] {
    return Mistake("{}: drives: expected letters with folders, as in {{C: /mnt/c}}", node.place);
  };
  if (node.shape != YamlNode::Shape::kMap) return mistake();
  std::map<char, std::string> drives;
  for (size_t i = 0; i < node.items.size(); i += 2) {
    const std::string& letter = node.items[i]->text;
    const std::string& folder = node.items[i + 1]->text;
    if (!StartsWithDrive(letter + (letter.ends_with(':') ? "/" : ":/")) || letter.size() > 2 ||
        folder.empty())
      return mistake();
    drives[static_cast<char>(letter[0] & ~0x20)] = folder;
  }
  return drives;
}

}  // namespace

std::span<const Option<Connection>> ConnectionOptions() {
  using C = Connection;
  // Here a topic's formats are types of connection.
  static const Topic kAny{.title = "Connections"};
  static const Topic kRemote{.title = "Remote stores",
                             .formats = {"azure_blob", "adls", "s3", "hdfs", "dbfs", "sftp", "git"}};
  static const Topic kCloud{.title = "Azure and S3", .formats = {"azure_blob", "adls", "s3"}};
  static const Topic kAzure{.title = "Azure", .formats = {"azure_blob", "adls"}};
  static const Topic kS3{.title = "S3", .formats = {"s3"}};
  static const Topic kToken{.title = "HDFS, DBFS and git", .formats = {"hdfs", "dbfs", "git"}};
  static const Topic kHdfs{.title = "HDFS", .formats = {"hdfs"}};
  static const Topic kSsh{.title = "SFTP, and git over SSH", .formats = {"sftp", "git"}};
  static const Topic kGit{.title = "git", .formats = {"git"}};
  // clang-format off
  static const std::vector<Option<C>> kOptions = {
    {"type", &kAny, Choice<std::string>(&C::type, {"local", "azure_blob", "adls", "s3", "hdfs", "dbfs", "sftp", "git", "postgresql", "sqlite", "smtp"}),
     "required", "What it leads to."},
    {"string", &kAny, Text(&C::string), "", "Any of the other keys as a [connection string](connections.md#connection-strings)."},
    {"url", &kAny, Text(&C::url), "made of `host`, `port` and `database`",
     "Such as `postgresql://etl@db/hr`, `smtps://mail.example.com` or `swebhdfs://namenode:9871`."},
    {"host", &kAny, Text(&C::host), "the URL's", "The server's name."},
    {"port", &kAny, Number(&C::port, 1, 65535), "the URL's, or the usual one", "The server's port."},
    {"database", &kAny, Text(&C::database), "the URL's", "The name of a PostgreSQL database."},
    {"user", &kAny, Text(&C::user), "the URL's", "The name to log in with."},
    {"password", &kAny, Text(&C::password), "the URL's", "Best written as `${NAME}`, which reads the environment."},
    {"path", &kAny, Text(&C::path), "required for `sqlite` and `local`; else the root, or for `sftp` the login folder",
     "The SQLite file, or the folder to which locations are relative. A local one is relative to `connections.yaml`."},
    {"drives", &kAny, Into(&C::drives, Takes::kDrives, DrivesOf), "each is the root",
     "The folders that Windows drive letters stand for, as in `{C: /mnt/c}`."},
    {"ca_file", &kAny, Text(&C::ca_file), "", "The certificate authority by which the server is checked."},
    {"datetime_as", &kAny, Choice<DateTimeAs>(&C::datetime_as, {"keep", "local", "utc", "string"}), "`local` for `adls`, else `keep`",
     "The `datetime_as` of targets that state none."},

    {"timeout", &kRemote, Period(&C::timeout), "`60s`", "How long a server may be silent."},
    {"retries", &kRemote, Number(&C::retries, 0, 100), "`5`", "How often a request is tried again, where that is safe."},

    {"endpoint", &kCloud, Text(&C::endpoint), "the public cloud's",
     "The service's address, such as `http://127.0.0.1:9000`."},
    {"machine_identity", &kCloud, Flag(&C::machine_identity), "`false`",
     "Whether to log in as the machine: with Azure's managed identity, or AWS's chain of roles."},

    {"account", &kAzure, Text(&C::account), "required without `endpoint`", "The storage account."},
    {"container", &kAzure, Text(&C::container), "required", "The container, or the file system of ADLS."},
    {"account_key", &kAzure, Text(&C::account_key), "", "The account's shared key."},
    {"sas", &kAzure, Text(&C::sas), "", "A shared access signature."},
    {"tenant_id", &kAzure, Text(&C::tenant_id), "", "The tenant of a service principal."},
    {"client_id", &kAzure, Text(&C::client_id), "", "The service principal, or a user-assigned managed identity."},
    {"client_secret", &kAzure, Text(&C::client_secret), "", "The service principal's secret."},
    {"authority", &kAzure, Text(&C::authority), "`https://login.microsoftonline.com`", "Where a service principal logs in."},

    {"bucket", &kS3, Text(&C::bucket), "required", "The bucket."},
    {"region", &kS3, Text(&C::region), "`us-east-1`", "The bucket's region."},
    {"access_key", &kS3, Text(&C::access_key), "", "The id of an access key."},
    {"secret_key", &kS3, Text(&C::secret_key), "", "Its secret."},
    {"session_token", &kS3, Text(&C::session_token), "", "The token of a temporary key."},
    {"profile", &kS3, Text(&C::profile), "", "A profile with keys, in `~/.aws/credentials`."},

    {"token", &kToken, Text(&C::token), "", "A delegation token of HDFS, or an access token of Databricks or a git server."},
    {"kerberos", &kHdfs, Flag(&C::kerberos), "`false`", "Whether to log in with the Kerberos ticket of `kinit`."},

    {"private_key", &kSsh, Text(&C::private_key), "without a password, the keys of `ssh-agent`", "The file of a private key."},
    {"passphrase", &kSsh, Text(&C::passphrase), "", "That key's passphrase."},
    {"host_key", &kSsh, Text(&C::host_key), "", "The fingerprint that the server's key must have, as `SHA256:...`."},
    {"known_hosts", &kSsh, Text(&C::known_hosts), "`~/.ssh/known_hosts`", "Without `host_key`, the file that must list the server's key."},

    {"ref", &kGit, Text(&C::ref), "the default branch", "The branch, tag or commit to read."},
  };
  // clang-format on
  return kOptions;
}

}  // namespace flatbed
