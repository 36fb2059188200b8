// One SSH session with its SFTP channel. One thread uses it at a time.
#pragma once

#include <libssh2_sftp.h>

#include <memory>
#include <optional>

#include "definition/connection.h"
#include "stores/local/descriptor.h"

namespace flatbed::remote::sftp {

// The network has failed, so that a new session may do better.
inline bool IsCutOff(const Status& status) { return status.IsCapacityError(); }

class Session {
 public:
  // It checks the server's key before it logs in.
  static Result<std::unique_ptr<Session>> Open(const Connection& connection);
  ~Session();

  LIBSSH2_SFTP* sftp() const { return sftp_; }
  // Of a call that has just returned `result`, which is negative for a failure.
  Status Check(ssize_t result);

  struct Close {
    void operator()(LIBSSH2_SFTP_HANDLE* handle) const { libssh2_sftp_close_handle(handle); }
  };
  using Handle = std::unique_ptr<LIBSSH2_SFTP_HANDLE, Close>;
  Result<Handle> OpenHandle(const std::string& path, uint64_t flags, int permissions = 0,
                            int type = LIBSSH2_SFTP_OPENFILE);

 private:
  explicit Session(std::string server) : server_(std::move(server)) {}
  static Result<std::unique_ptr<Session>> Greet(const Connection& connection, const char* kinds_of_key);
  Status Connect(const Connection& connection);
  Status LogIn(const Connection& connection);
  void TryAgent(const std::string& user);

  std::string server_;
  std::optional<Descriptor> socket_;
  LIBSSH2_SESSION* ssh_ = nullptr;
  LIBSSH2_SFTP* sftp_ = nullptr;
};

}  // namespace flatbed::remote::sftp
