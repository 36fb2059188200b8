#include <arrow/io/hdfs.h>
#include <arrow/util/io_util.h>

#include <mutex>

#include "definition/confinement.h"
#include "definition/store_uri.h"
#include "stores/hdfs/hdfs.h"

namespace flatbed::remote {
namespace {

namespace io = arrow::io;

Status Translated(const Status& status) {
  if (status.ok()) return status;
  return arrow::internal::ErrnoFromStatus(status) == ENOENT ? NotFound() : Status::IOError(status.message());
}

Entry EntryOfInfo(const io::HdfsPathInfo& info) {
  return {.name = std::string(LastPart(info.name)),
          .size = info.size,
          .version = Formatted("{}-{}", info.size, info.last_modified_time),
          .modified = int64_t{info.last_modified_time} * 1'000'000,
          .is_folder = info.kind == io::ObjectType::DIRECTORY,
          .permissions = info.permissions};
}

class StreamUpload final : public Upload {
 public:
  explicit StreamUpload(std::shared_ptr<io::HdfsOutputStream> stream) : stream_(std::move(stream)) {}
  Status Send(int64_t /*number*/, int64_t /*offset*/, std::string_view bytes) override {
    return Translated(stream_->Write(bytes.data(), std::ssize(bytes)));
  }
  Result<std::string> Finish() override {
    ARROW_RETURN_NOT_OK(Translated(stream_->Close()));
    return "";
  }

 private:
  std::shared_ptr<io::HdfsOutputStream> stream_;
};

// Hadoop's client retries by itself, as its configuration says.
class NativeHdfs final : public Driver {
 public:
  explicit NativeHdfs(io::HdfsConnectionConfig config) : config_(std::move(config)) {}

  Traits traits() const override { return {}; }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    io::HdfsPathInfo info;
    const Status status = Translated(TRY(Client())->GetPathInfo('/' + key, &info));
    ARROW_RETURN_NOT_OK(UnlessNotFound(status));
    return status.ok() ? std::optional(EntryOfInfo(info)) : std::nullopt;
  }

  Result<std::vector<Entry>> List(const std::string& folder, const Filter& /*filter*/) override {
    std::vector<io::HdfsPathInfo> infos;
    ARROW_RETURN_NOT_OK(Translated(TRY(Client())->ListDirectory('/' + folder, &infos)));
    return infos | std::views::transform(EntryOfInfo) | std::ranges::to<std::vector>();
  }

  Status Read(const std::string& key, const std::string& /*version*/, int64_t offset,
              std::span<char> into) override {
    std::shared_ptr<io::HdfsReadableFile> file;
    ARROW_RETURN_NOT_OK(Translated(TRY(Client())->OpenReadable('/' + key, &file)));
    return TRY(file->ReadAt(offset, std::ssize(into), into.data())) == std::ssize(into) ? Status::OK()
                                                                                        : Replaced();
  }

  Status Put(const Draft& draft, Publish /*mode*/) override {
    const auto upload = TRY(Begin({.hidden = draft.key}));
    ARROW_RETURN_NOT_OK(upload->Send(0, 0, *draft.bytes));
    return upload->Finish().status();
  }

  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    io::HadoopFileSystem* const client = TRY(Client());
    std::shared_ptr<io::HdfsOutputStream> stream;
    ARROW_RETURN_NOT_OK(Translated(client->OpenWritable('/' + draft.hidden, /*append=*/false, &stream)));
    if (draft.permissions)
      ARROW_RETURN_NOT_OK(Translated(client->Chmod('/' + draft.hidden, *draft.permissions)));
    return std::make_unique<StreamUpload>(std::move(stream));
  }

  // libhdfs has no rename that replaces a file.
  Status Rename(const std::string& from, const std::string& to, Publish mode) override {
    io::HadoopFileSystem* const client = TRY(Client());
    Status status = Translated(client->Rename('/' + from, '/' + to));
    if (status.ok() || !TRY(Stat(from)) || !TRY(Stat(to))) return status;
    if (mode == Publish::kIfAbsent) return Conflict();
    ARROW_RETURN_NOT_OK(Remove(to));
    return Translated(client->Rename('/' + from, '/' + to));
  }

  Status MakeFolders(const std::string& key) override {
    return Translated(TRY(Client())->MakeDirectory('/' + key));
  }
  Status Remove(const std::string& key) override {
    const Status status = Translated(TRY(Client())->Delete('/' + key));
    return status.ok() || !TRY(Stat(key)) ? Status::OK() : status;
  }

 private:
  Result<io::HadoopFileSystem*> Client() {
    const std::scoped_lock lock(mutex_);
    if (std::shared_ptr<io::HadoopFileSystem> client; !client_) {
      if (const Status status = io::HadoopFileSystem::Connect(&config_, &client); !status.ok())
        return Status::IOError(
            "hdfs:// needs Hadoop's client, with HADOOP_HOME, JAVA_HOME and CLASSPATH set, and webhdfs:// "
            "needs none: ",
            status.message());
      client_ = std::move(client);
    }
    return client_.get();
  }

  io::HdfsConnectionConfig config_;
  std::mutex mutex_;
  std::shared_ptr<io::HadoopFileSystem> client_;
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenNativeHdfs(const Connection& connection) {
  const UrlParts server = UrlParts::Of(connection.url).value_or(UrlParts());
  constexpr int kUsualPort = 8020;
  ARROW_RETURN_NOT_OK(CheckMayReach(server.server.empty() ? "default" : server.host(),
                                    server.port() == 0 ? kUsualPort : server.port()));
  return std::make_shared<NativeHdfs>(
      io::HdfsConnectionConfig{.host = server.server.empty() ? "default" : "hdfs://" + server.host(),
                               .port = server.port(),
                               .user = connection.user});
}

}  // namespace flatbed::remote
