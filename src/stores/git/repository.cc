#include "stores/git/repository.h"

#include <fcntl.h>
#include <git2/sys/errors.h>
#include <sys/file.h>

#include <filesystem>

#include "base/text.h"
#include "base/uri.h"
#include "base/user_folders.h"
#include "definition/confinement.h"
#include "definition/store_uri.h"
#include "stores/content_hash.h"
#include "stores/local/descriptor.h"
#include "stores/remote/backoff.h"
#include "stores/remote/driver.h"
#include "stores/sftp/host_key.h"

namespace flatbed::remote::git {
namespace {

namespace fs = std::filesystem;

bool IsLocal(const Connection& connection) { return connection.url.starts_with('/'); }

// A local path, a URL, or else [USER@]HOST:PATH over SSH.
Status CheckMayOpenRepository(const Connection& connection) {
  if (ConfinementOfProcess() == nullptr) return Status::OK();
  if (IsLocal(connection)) return CheckMayTouch(connection.url);
  const std::map<std::string, int> usual_ports = {{"http", 80}, {"https", 443},  {"git", 9418},
                                                  {"ssh", 22},  {"ssh+git", 22}, {"git+ssh", 22}};
  const std::string& url = connection.url;
  const UrlParts parts = UrlParts::Of(url).value_or(UrlParts());
  if (parts.scheme == "file") return Mistake("write the folder of a local repository without file://");
  const auto usual = usual_ports.find(parts.scheme);
  const bool is_url = usual != usual_ports.end();
  const std::string start = url.substr(0, is_url ? url.find('/', parts.scheme.size() + 3) : url.find(':'));
  // libgit2 must find the same host.
  if (start.find_first_of(std::string_view("?#\\\0", 4)) != start.npos || std::ranges::count(start, '@') > 1)
    return Mistake("the repository's url is malformed; in a login, write @ ? # as %40 %3F %23");
  if (!is_url) return CheckMayReach(start.substr(start.find('@') + 1), usual_ports.at("ssh"));
  return CheckMayReach(parts.host(), parts.server == parts.host() ? usual->second : parts.port());
}

struct Fetching {
  const Connection& connection;
  UrlParts server = UrlParts::Of(connection.url).value_or(UrlParts());
  bool has_logged_in = false;
  Status failure;

  int Fail(Status status) {
    failure = std::move(status);
    return GIT_EUSER;
  }
};

// It is asked again and again for as long as the server says no.
int GiveCredentials(git_credential** out, const char* /*url*/, const char* user_of_url, unsigned kinds,
                    void* payload) {
  Fetching& fetching = *static_cast<Fetching*>(payload);
  const Connection& c = fetching.connection;
  const char* const user = user_of_url != nullptr ? user_of_url : c.user.empty() ? "git" : c.user.c_str();
  if (kinds == GIT_CREDENTIAL_USERNAME) return git_credential_username_new(out, user);
  if (std::exchange(fetching.has_logged_in, true))
    return fetching.Fail(Denied("the server does not take this password, token or key"));
  const std::string& secret = c.token.empty() ? c.password : c.token;
  if ((kinds & GIT_CREDENTIAL_SSH_KEY) != 0 && !c.private_key.empty())
    return git_credential_ssh_key_new(out, user, nullptr, c.private_key.c_str(), c.passphrase.c_str());
  if ((kinds & GIT_CREDENTIAL_USERPASS_PLAINTEXT) != 0 && !secret.empty())
    return git_credential_userpass_plaintext_new(out, user, secret.c_str());
  if ((kinds & GIT_CREDENTIAL_SSH_KEY) != 0) return git_credential_ssh_key_from_agent(out, user);
  return fetching.Fail(Denied("the server asks for a password or token"));
}

int CheckServer(git_cert* certificate, int /*is_valid*/, const char* host, void* payload) {
  if (certificate->cert_type != GIT_CERT_HOSTKEY_LIBSSH2) return GIT_PASSTHROUGH;
  Fetching& fetching = *static_cast<Fetching*>(payload);
  const auto& key = *reinterpret_cast<const git_cert_hostkey*>(certificate);
  const int port = fetching.server.port();
  const Status status =
      CheckHostKey(fetching.connection, host, port > 0 ? port : 22, {key.hostkey, key.hostkey_len});
  return status.ok() ? 0 : fetching.Fail(status);
}

Status Fetch(git_repository* repository, const Connection& connection) {
  const auto patience =
      static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(connection.timeout).count());
  git_libgit2_opts(GIT_OPT_SET_SERVER_CONNECT_TIMEOUT, patience);
  git_libgit2_opts(GIT_OPT_SET_SERVER_TIMEOUT, patience);
  if (!connection.ca_file.empty())
    ARROW_RETURN_NOT_OK(
        Check(git_libgit2_opts(GIT_OPT_SET_SSL_CERT_LOCATIONS, connection.ca_file.c_str(), nullptr)));
  std::array<std::string, 3> wanted = {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*",
                                       Formatted("+HEAD:{}", DefaultRefOf(connection))};
  std::array<char*, 3> names = {wanted[0].data(), wanted[1].data(), wanted[2].data()};
  const git_strarray refs{names.data(), names.size()};
  for (Backoff backoff(connection);;) {
    Fetching fetching{connection};
    git_fetch_options options;
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.callbacks.credentials = GiveCredentials;
    options.callbacks.certificate_check = CheckServer;
    options.callbacks.payload = &fetching;
    options.prune = GIT_FETCH_PRUNE;
    options.follow_redirects = GIT_REMOTE_REDIRECT_NONE;
    options.proxy_opts.type = IsLoopback(fetching.server.host()) ? GIT_PROXY_NONE : GIT_PROXY_AUTO;
    Owned<git_remote, git_remote_free> remote;
    ARROW_RETURN_NOT_OK(
        Check(git_remote_create_anonymous(std::out_ptr(remote), repository, connection.url.c_str())));
    Status status = Check(git_remote_fetch(remote.get(), &refs, &options, nullptr));
    ARROW_RETURN_NOT_OK(fetching.failure);
    const int kind = git_error_last()->klass;
    if (!status.ok() && kind == GIT_ERROR_SSH && fetching.has_logged_in) return Denied(status.message());
    if (status.ok() || (kind != GIT_ERROR_NET && kind != GIT_ERROR_OS)) return status;
    if (!backoff.Wait()) return Status::IOError("the server cannot be reached: ", status.message());
  }
}

Result<std::string> FolderOfCopy(const Connection& connection) {
  const fs::path folder = CacheFolder() / "git" / ContentHash::Of(connection.url);
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    return SystemFailure("create", Printable(folder.string()));
  return folder.string();
}

}  // namespace

Status Check(int result) {
  return result >= 0 ? Status::OK() : Status::IOError(Printable(git_error_last()->message));
}

const char* DefaultRefOf(const Connection& connection) {
  return IsLocal(connection) ? "HEAD" : "refs/flatbed/default";
}

Result<Repository> OpenRepository(const Connection& connection) {
  ARROW_RETURN_NOT_OK(CheckMayOpenRepository(connection));
  static const int kStarted = git_libgit2_init();
  ARROW_RETURN_NOT_OK(Check(kStarted));
  Owned<git_repository, git_repository_free> repository;
  if (IsLocal(connection)) {
    ARROW_RETURN_NOT_OK(Check(git_repository_open_ext(std::out_ptr(repository), connection.url.c_str(),
                                                      GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr)));
    // A .git file can lead elsewhere.
    ARROW_RETURN_NOT_OK(CheckMayTouch(git_repository_path(repository.get())) &
                        CheckMayTouch(git_repository_commondir(repository.get())));
    return Repository(std::move(repository));
  }
  const std::string folder = TRY(FolderOfCopy(connection));
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC), folder);
  if (flock(lock.fd(), LOCK_EX) != 0) return SystemFailure("lock", Printable(folder));
  ARROW_RETURN_NOT_OK(Check(git_repository_init(std::out_ptr(repository), folder.c_str(), /*is_bare=*/1)));
  ARROW_RETURN_NOT_OK(Fetch(repository.get(), connection));
  return Repository(std::move(repository));
}

}  // namespace flatbed::remote::git
