#include "stores/sftp/session.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <pwd.h>
#include <unistd.h>

#include <mutex>

#include "base/text.h"
#include "definition/confinement.h"
#include "stores/remote/driver.h"
#include "stores/sftp/host_key.h"

namespace flatbed::remote::sftp {
namespace {

// The session's own pointer is the password.
LIBSSH2_USERAUTH_KBDINT_RESPONSE_FUNC(AnswerWithPassword) {
  std::ignore = std::tie(name, name_len, instruction, instruction_len, prompts);
  if (num_prompts != 1) return;
  responses[0].text = strdup(static_cast<const char*>(*abstract));
  responses[0].length = std::strlen(responses[0].text);
}

std::string BareHostOf(const Connection& connection) {
  const std::string& host = connection.host;
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

Result<std::unique_ptr<Session>> Session::Open(const Connection& connection) {
  ARROW_RETURN_NOT_OK(CheckMayReach(connection.host, static_cast<int>(connection.port)));
  static std::once_flag is_started;
  std::call_once(is_started, libssh2_init, 0);
  auto greeted = Greet(connection, nullptr);
  for (const char* kinds : {"ssh-ed25519", "ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521",
                            "rsa-sha2-512,rsa-sha2-256,ssh-rsa"}) {
    if (!IsOtherKey(greeted.status())) break;
    if (auto other = Greet(connection, kinds); other.ok()) greeted = std::move(other);
  }
  auto session = TRY(std::move(greeted));
  ARROW_RETURN_NOT_OK(session->LogIn(connection));
  session->sftp_ = libssh2_sftp_init(session->ssh_);
  ARROW_RETURN_NOT_OK(session->Check(session->sftp_ == nullptr ? -1 : 0));
  return session;
}

// With the socket shut, nothing waits for the server.
Session::~Session() {
  if (socket_) shutdown(socket_->fd(), SHUT_RDWR);
  if (sftp_ != nullptr) libssh2_sftp_shutdown(sftp_);
  if (ssh_ != nullptr) libssh2_session_free(ssh_);
}

Result<std::unique_ptr<Session>> Session::Greet(const Connection& connection, const char* kinds_of_key) {
  std::unique_ptr<Session> session(
      new Session(Printable(Formatted("{}:{}", connection.host, connection.port))));
  ARROW_RETURN_NOT_OK(session->Connect(connection));
  LIBSSH2_SESSION* const ssh = session->ssh_ = libssh2_session_init();
  libssh2_session_set_timeout(ssh, std::chrono::ceil<std::chrono::milliseconds>(connection.timeout).count());
  // The quickest first: libssh2 runs AES 16 bytes at a time.
  for (const int direction : {LIBSSH2_METHOD_CRYPT_CS, LIBSSH2_METHOD_CRYPT_SC}) {
    libssh2_session_method_pref(ssh, direction,
                                "chacha20-poly1305@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr,aes128-gcm@"
                                "openssh.com,aes256-gcm@openssh.com");
  }
  if (kinds_of_key != nullptr) libssh2_session_method_pref(ssh, LIBSSH2_METHOD_HOSTKEY, kinds_of_key);
  ARROW_RETURN_NOT_OK(session->Check(libssh2_session_handshake(ssh, session->socket_->fd())));
  size_t size = 0;
  const char* const key = libssh2_session_hostkey(ssh, &size, nullptr);
  ARROW_RETURN_NOT_OK(
      CheckHostKey(connection, BareHostOf(connection), static_cast<int>(connection.port), {key, size}));
  return session;
}

Status Session::Connect(const Connection& connection) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error =
      getaddrinfo(BareHostOf(connection).c_str(), std::to_string(connection.port).c_str(), &wanted, &found);
  if (error != 0) return Status::CapacityError(server_, " cannot be reached: ", gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(found, freeaddrinfo);
  const timeval patience{.tv_sec = std::clamp<int64_t>(connection.timeout.count() / 1'000'000, 1, 15)};
  constexpr int kYes = 1;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const int fd = socket_.emplace(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), server_).fd();
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &kYes, sizeof kYes);
    if (connect(fd, address->ai_addr, address->ai_addrlen) == 0) return Status::OK();
  }
  return Status::CapacityError(
      server_, " cannot be reached: ", std::strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
}

Status Session::LogIn(const Connection& connection) {
  std::string user = connection.user;
  if (const passwd* const own = user.empty() ? getpwuid(geteuid()) : nullptr) user = own->pw_name;
  const auto is_in = [&] { return libssh2_userauth_authenticated(ssh_) != 0; };
  const auto takes = [&](std::string_view method) {
    const char* const methods = is_in() ? nullptr : libssh2_userauth_list(ssh_, user.c_str(), user.size());
    return methods != nullptr && std::string_view(methods).contains(method);
  };
  if (const std::string& key = connection.private_key; !key.empty()) {
    if (access(key.c_str(), R_OK) != 0) return SystemFailure("read the private key", Printable(key));
    if (libssh2_userauth_publickey_fromfile(ssh_, user.c_str(), nullptr, key.c_str(),
                                            connection.passphrase.c_str()) == LIBSSH2_ERROR_FILE)
      return Denied(Formatted("{} is no private key, or the passphrase does not open it", Printable(key)));
  }
  if (std::string password = connection.password; password.empty()) {
    if (connection.private_key.empty()) TryAgent(user);
  } else if (takes("password")) {
    libssh2_userauth_password(ssh_, user.c_str(), password.c_str());
  } else if (takes("keyboard-interactive")) {
    *libssh2_session_abstract(ssh_) = password.data();
    libssh2_userauth_keyboard_interactive(ssh_, user.c_str(), AnswerWithPassword);
  }
  if (is_in()) return Status::OK();
  const int error = libssh2_session_last_errno(ssh_);
  if (error == LIBSSH2_ERROR_SOCKET_SEND || error == LIBSSH2_ERROR_SOCKET_RECV ||
      error == LIBSSH2_ERROR_TIMEOUT)
    return Check(error);
  return Denied(Formatted("{} does not let {} in with this password or key", server_, Quoted(user)));
}

void Session::TryAgent(const std::string& user) {
  const std::unique_ptr<LIBSSH2_AGENT, decltype(&libssh2_agent_free)> agent(libssh2_agent_init(ssh_),
                                                                            libssh2_agent_free);
  if (libssh2_agent_connect(agent.get()) != 0 || libssh2_agent_list_identities(agent.get()) != 0) return;
  for (libssh2_agent_publickey* key = nullptr; libssh2_agent_get_identity(agent.get(), &key, key) == 0;) {
    if (libssh2_agent_userauth(agent.get(), user.c_str(), key) == 0) return;
  }
}

Status Session::Check(ssize_t result) {
  if (result >= 0) return Status::OK();
  char* message = nullptr;
  const int error = libssh2_session_last_error(ssh_, &message, nullptr, 0);
  if (error != LIBSSH2_ERROR_SFTP_PROTOCOL || sftp_ == nullptr || result == LIBSSH2_ERROR_TIMEOUT) {
    if (socket_) shutdown(socket_->fd(), SHUT_RDWR);
    return Status::CapacityError(server_, " broke off: ", Printable(message));
  }
  switch (const uint64_t code = libssh2_sftp_last_error(sftp_)) {
    case LIBSSH2_FX_NO_SUCH_FILE:
    case LIBSSH2_FX_NO_SUCH_PATH:
      return NotFound();
    case LIBSSH2_FX_PERMISSION_DENIED:
      return Status::IOError("permission denied");
    case LIBSSH2_FX_OP_UNSUPPORTED:
      return Status::NotImplemented("the server cannot do that");
    default:
      return Status::IOError("the server has failed with SFTP status ", code, ", as for a full disk");
  }
}

Result<Session::Handle> Session::OpenHandle(const std::string& path, uint64_t flags, int permissions,
                                            int type) {
  Handle handle(libssh2_sftp_open_ex(sftp_, path.c_str(), path.size(), flags, permissions, type));
  ARROW_RETURN_NOT_OK(Check(handle ? 0 : -1));
  return handle;
}

}  // namespace flatbed::remote::sftp
