#include "stores/remote/mounts.h"

#include <mutex>
#include <ranges>

#include "definition/confinement.h"
#include "stores/azure/azure.h"
#include "stores/databricks/databricks.h"
#include "stores/git/git.h"
#include "stores/hdfs/hdfs.h"
#include "stores/remote/remote_store.h"
#include "stores/s3/s3.h"
#include "stores/sftp/sftp.h"

namespace flatbed::remote {
namespace {

Result<std::shared_ptr<Driver>> DriverOf(const Connection& connection) {
  ARROW_RETURN_NOT_OK(CheckMayReadFilesOf(connection));
  if (connection.IsAzure()) return OpenAzure(connection);
  if (connection.type == "s3") return OpenS3(connection);
  if (connection.type == "hdfs")
    return connection.url.starts_with("hdfs:") ? OpenNativeHdfs(connection) : OpenWebHdfs(connection);
  if (connection.type == "dbfs")
    return IsInVolumes(connection.path) ? OpenVolumes(connection) : OpenDbfs(connection);
  if (connection.type == "sftp") return OpenSftp(connection);
  return OpenGit(connection);
}

struct Mounted {
  Connection connection;
  std::shared_ptr<Store> store;
};

class Mounts {
 public:
  // Never destroyed, since the libraries behind its connections may be gone by then.
  static Mounts& Shared() {
    static auto& mounts = *new Mounts;
    return mounts;
  }

  Status Add(const std::string& prefix, const Connection& connection) {
    const std::scoped_lock lock(mutex_);
    if (const auto old = mounted_.find(prefix); old != mounted_.end() && old->second.connection == connection)
      return Status::OK();
    auto driver = TRY(DriverOf(connection));
    mounted_[prefix] = {connection, OpenRemoteStore(prefix, connection, std::move(driver))};
    return Status::OK();
  }

  // The longest prefix that fits.
  std::pair<std::string, std::shared_ptr<Store>> Find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [prefix, mounted] : mounted_ | std::views::reverse) {
      if (path.starts_with(prefix) && (path == prefix || path[prefix.size()] == '/'))
        return {prefix, mounted.store};
    }
    return {};
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Mounted> mounted_;
};

}  // namespace

Status Mount(const std::string& prefix, const Connection& connection) {
  if (connection.type == "dbfs" && connection.path.empty()) {
    Connection volumes = connection;
    volumes.path = kVolumes;
    ARROW_RETURN_NOT_OK(Mounts::Shared().Add(Joined(prefix, kVolumes), volumes));
  }
  return Mounts::Shared().Add(prefix, connection);
}

std::shared_ptr<Store> MountedAt(const std::string& path) { return Mounts::Shared().Find(path).second; }
std::string PrefixOf(const std::string& path) { return Mounts::Shared().Find(path).first; }

}  // namespace flatbed::remote
