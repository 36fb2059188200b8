#include "stores/s3/bucket.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>

#include "base/text.h"
#include "definition/confinement.h"
#include "stores/remote/driver.h"

namespace flatbed::remote::s3 {
namespace {

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> ProviderOf(const Connection& connection) {
  static std::once_flag is_started;
  std::call_once(is_started, [] { Aws::InitAPI({}); });
  if (connection.machine_identity) return std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  return std::make_shared<Aws::Auth::ProfileConfigFileAWSCredentialsProvider>(connection.profile.c_str());
}

// The SDK fetches these keys by itself.
Status CheckMayBorrowKeys(const Connection& connection) {
  if (ConfinementOfProcess() == nullptr) return Status::OK();
  if (connection.machine_identity) return At("machine_identity", CheckMayReach("169.254.169.254", 80));
  return Mistake(
      "a profile holds the agent's own keys; state access_key and secret_key, or machine_identity");
}

// The code of an error, which can come even with status 200 once a slow reply has begun.
std::string ErrorCodeOf(const HttpReply& reply) {
  if (!std::string_view(reply.body).substr(0, 256).contains("<Error>")) return "";
  return Xml(reply.body.substr(reply.body.find('<'))).Text("Code");
}

}  // namespace

Bucket::Bucket(const Connection& connection) : connection_(connection) {
  std::string& region = connection_.region;
  if (region.empty()) region = "us-east-1";
  const std::string host =
      Formatted("s3.{}.amazonaws.com{}", PercentEncoded(region), region.starts_with("cn-") ? ".cn" : "");
  const std::string bucket = PercentEncoded(name());
  // A name with dots does not fit the certificate as part of the host's.
  url_ = connection.endpoint.empty() && !bucket.contains('.')
             ? Formatted("https://{}.{}", bucket, host)
             : Joined(connection.endpoint.empty() ? "https://" + host : connection.endpoint, bucket);
}

Status Bucket::LogIn(HttpRequest& request) {
  Aws::Auth::AWSCredentials keys(connection_.access_key, connection_.secret_key, connection_.session_token);
  if (keys.IsEmpty() && (connection_.machine_identity || !connection_.profile.empty())) {
    ARROW_RETURN_NOT_OK(CheckMayBorrowKeys(connection_));
    std::call_once(has_provider_, [&] { provider_ = ProviderOf(connection_); });
    keys = provider_->GetAWSCredentials();
    if (keys.IsEmpty() && connection_.machine_identity)
      return Status::IOError("this machine has no identity at AWS");
    if (keys.IsEmpty() && connection_.profile != "default")
      return Status::IOError("the profile ", Quoted(connection_.profile), " has no keys");
  }
  if (keys.IsEmpty()) return Status::OK();
  request.login = {keys.GetAWSAccessKeyId(), keys.GetAWSSecretKey(),
                   Formatted("aws:amz:{}:s3", connection_.region)};
  // What is uploaded has a checksum, which is signed and costs far less.
  request.headers.emplace_back("x-amz-content-sha256: UNSIGNED-PAYLOAD");
  if (!keys.GetSessionToken().empty())
    request.headers.push_back("x-amz-security-token: " + keys.GetSessionToken());
  return Status::OK();
}

Result<HttpReply> Bucket::Send(const std::string& key, const std::string& query, HttpRequest request) {
  ARROW_RETURN_NOT_OK(LogIn(request));
  request.url = Formatted("{}/{}{}{}", url_, PercentEncoded(key, "/"), query.empty() ? "" : "?", query);
  request.is_passing = [](const HttpReply& reply) {
    const std::string code = ErrorCodeOf(reply);
    return code == "InternalError" || code == "SlowDown" || code == "RequestTimeout" ||
           code == "ConditionalRequestConflict";
  };
  HttpReply reply = TRY(http_.Send(request));
  if (!reply.ok() || (request.method != "GET" && !ErrorCodeOf(reply).empty())) return FailureOf(reply);
  return reply;
}

Status Bucket::FailureOf(const HttpReply& reply) const {
  const std::string code = ErrorCodeOf(reply);
  if (code == "NoSuchBucket") return Status::IOError("the bucket ", Quoted(name()), " does not exist");
  if (reply.status == 412 || code == "PreconditionFailed") return Conflict();
  if (reply.status == 404 && (reply.body.empty() || code == "NoSuchKey" || code == "NoSuchUpload"))
    return NotFound();
  if (const std::string region = reply.Header("x-amz-bucket-region");
      !region.empty() && region != connection_.region)
    return Status::IOError("the bucket is in another region; state region: ", Printable(region));
  const std::string reason = code.empty() ? "" : code + ": " + Xml(reply.body).Text("Message");
  return http_.FailureOf(reply, reason, reply.status == 401 || reply.status == 403);
}

std::string Xml::TextOf(Node node, const char* child) {
  if (node.IsNull() || node.FirstChild(child).IsNull()) return "";
  return Aws::Utils::Xml::DecodeEscapedXmlText(node.FirstChild(child).GetText());
}

std::vector<Xml::Node> Xml::Children(const char* name) const {
  std::vector<Node> children;
  for (Node child = root().FirstChild(name); !child.IsNull(); child = child.NextNode(name))
    children.push_back(child);
  return children;
}

}  // namespace flatbed::remote::s3
