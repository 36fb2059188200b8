// Signed requests to one bucket, and the XML of its replies. Thread-safe.
#pragma once

#include <aws/core/utils/xml/XmlSerializer.h>

#include <memory>

#include "stores/remote/http.h"

namespace Aws::Auth {
class AWSCredentialsProvider;
}

namespace flatbed::remote::s3 {

class Bucket {
 public:
  explicit Bucket(const Connection& connection);

  const std::string& name() const { return connection_.bucket; }
  // A reply that is no success becomes a failure: NotFound for a missing key or upload, and Conflict for a
  // condition that does not hold.
  Result<HttpReply> Send(const std::string& key, const std::string& query, HttpRequest request);

 private:
  Status LogIn(HttpRequest& request);
  Status FailureOf(const HttpReply& reply) const;

  Connection connection_;
  std::string url_;
  HttpClient http_{connection_};
  std::once_flag has_provider_;
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> provider_;
};

class Xml {
 public:
  using Node = Aws::Utils::Xml::XmlNode;

  explicit Xml(const std::string& text)
      : document_(Aws::Utils::Xml::XmlDocument::CreateFromXmlString(text)) {}

  // Null if it is no XML.
  Node root() const { return document_.GetRootElement(); }
  bool Is(std::string_view name) const { return !root().IsNull() && root().GetName() == name; }
  std::string Text(const char* child) const { return TextOf(root(), child); }
  static std::string TextOf(Node node, const char* child);
  std::vector<Node> Children(const char* name) const;

 private:
  Aws::Utils::Xml::XmlDocument document_;
};

}  // namespace flatbed::remote::s3
