#include "stores/sftp/host_key.h"

#include <arrow/util/base64.h>
#include <libssh2.h>
#include <openssl/sha.h>

#include <fstream>

#include "base/text.h"
#include "base/user_folders.h"

namespace flatbed::remote {
namespace {

std::string FingerprintOf(std::string_view key) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(key.data()), key.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  const std::string text = arrow::util::base64_encode(digest);
  return "SHA256:" + text.substr(0, text.find('='));
}

int LookUp(const std::string& file, const std::string& host, int port, std::string_view key) {
  const std::unique_ptr<LIBSSH2_SESSION, decltype(&libssh2_session_free)> session(libssh2_session_init(),
                                                                                  libssh2_session_free);
  const std::unique_ptr<LIBSSH2_KNOWNHOSTS, decltype(&libssh2_knownhost_free)> hosts(
      libssh2_knownhost_init(session.get()), libssh2_knownhost_free);
  std::ifstream lines(file);
  // Line by line, since libssh2 gives a file up at the first that it does not understand.
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("@revoked") && line.contains(arrow::util::base64_encode(key)))
      return LIBSSH2_KNOWNHOST_CHECK_MISMATCH;
    libssh2_knownhost_readline(hosts.get(), line.c_str(), line.size(), LIBSSH2_KNOWNHOST_FILE_OPENSSH);
  }
  return libssh2_knownhost_checkp(hosts.get(), host.c_str(), port, key.data(), key.size(),
                                  LIBSSH2_KNOWNHOST_TYPE_PLAIN | LIBSSH2_KNOWNHOST_KEYENC_RAW, nullptr);
}

}  // namespace

Status CheckHostKey(const Connection& connection, const std::string& host, int port, std::string_view key) {
  const std::string fingerprint = FingerprintOf(key);
  const auto other_than = [&](std::string_view known) {
    return Status::TypeError("the key of ", Printable(host), " is ", fingerprint, ", and not that of ", known,
                             "; unless its owner has changed it, this is another server");
  };
  if (!connection.host_key.empty())
    return connection.host_key == fingerprint ? Status::OK() : other_than("host_key");
  const std::string file =
      connection.known_hosts.empty() ? (HomeFolder() / ".ssh/known_hosts").string() : connection.known_hosts;
  const int found = LookUp(file, host, port, key);
  if (found == LIBSSH2_KNOWNHOST_CHECK_MATCH) return Status::OK();
  if (found == LIBSSH2_KNOWNHOST_CHECK_MISMATCH) return other_than(Printable(file));
  return Status::IOError(Printable(host), " is not in ", Printable(file),
                         "; if its owner confirms the key, state host_key: ", fingerprint);
}

}  // namespace flatbed::remote
