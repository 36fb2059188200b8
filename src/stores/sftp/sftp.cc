#include "stores/sftp/sftp.h"

#include <mutex>
#include <semaphore>

#include "stores/remote/backoff.h"
#include "stores/sftp/session.h"

namespace flatbed::remote {
namespace {

using sftp::IsCutOff;
using sftp::Session;
using Attributes = LIBSSH2_SFTP_ATTRIBUTES;

std::string PathOf(const std::string& key) {
  return key == "~" ? "." : key.starts_with("~/") ? key.substr(2) : '/' + key;
}

Entry EntryOf(const Attributes& found) {
  return {.size = static_cast<int64_t>(found.filesize),
          .version = Formatted("{}-{}", found.filesize, found.mtime),
          .modified = static_cast<int64_t>(found.mtime) * 1'000'000,
          .is_folder = LIBSSH2_SFTP_S_ISDIR(found.permissions),
          .permissions = found.permissions & ACCESSPERMS};
}

Result<std::optional<Entry>> StatIn(Session& session, const std::string& key) {
  Attributes found{};
  const Status status = session.Check(libssh2_sftp_stat(session.sftp(), PathOf(key).c_str(), &found));
  ARROW_RETURN_NOT_OK(UnlessNotFound(status));
  return status.ok() ? std::optional(EntryOf(found)) : std::nullopt;
}

Status MakeFoldersIn(Session& session, const std::string& key) {
  if (key.empty() || TRY(StatIn(session, key))) return Status::OK();
  ARROW_RETURN_NOT_OK(MakeFoldersIn(session, ParentOf(key)));
  const Status status = session.Check(libssh2_sftp_mkdir(session.sftp(), PathOf(key).c_str(), ACCESSPERMS));
  return status.ok() || IsCutOff(status) || !TRY(StatIn(session, key)) ? status : Status::OK();
}

Result<std::vector<Entry>> ListIn(Session& session, const std::string& key) {
  const auto folder = TRY(session.OpenHandle(PathOf(key), 0, 0, LIBSSH2_SFTP_OPENDIR));
  std::vector<Entry> entries;
  for (std::array<char, 4096> buffer{};;) {
    Attributes found{};
    const int size = libssh2_sftp_readdir(folder.get(), buffer.data(), buffer.size(), &found);
    ARROW_RETURN_NOT_OK(session.Check(size));
    if (size == 0) return entries;
    const std::string name(buffer.data(), size);
    std::optional<Entry> entry;
    if (LIBSSH2_SFTP_S_ISLNK(found.permissions) || (found.flags & LIBSSH2_SFTP_ATTR_PERMISSIONS) == 0) {
      entry = TRY(StatIn(session, Joined(key, name)));
    } else if (LIBSSH2_SFTP_S_ISDIR(found.permissions) || LIBSSH2_SFTP_S_ISREG(found.permissions)) {
      entry = EntryOf(found);
    }
    if (entry) entries.emplace_back(*entry).name = name;
  }
}

Status ReadIn(Session& session, const std::string& key, int64_t offset, std::span<char> into) {
  const auto file = TRY(session.OpenHandle(PathOf(key), LIBSSH2_FXF_READ));
  libssh2_sftp_seek64(file.get(), offset);
  while (!into.empty()) {
    // libssh2 asks the server for four times as much, which so is just the rest.
    const ssize_t count = libssh2_sftp_read(file.get(), into.data(), (into.size() + 3) / 4);
    ARROW_RETURN_NOT_OK(session.Check(count));
    if (count == 0) return Replaced();
    into = into.subspan(count);
  }
  return Status::OK();
}

Status RenameIn(Session& session, const std::string& from, const std::string& to, Publish mode) {
  const std::string old_path = PathOf(from);
  const std::string new_path = PathOf(to);
  if (mode == Publish::kReplace) {
    const int result = libssh2_sftp_posix_rename(session.sftp(), old_path.c_str(), new_path.c_str());
    if (result != LIBSSH2_FX_OP_UNSUPPORTED) return session.Check(result);
  }
  // By the protocol this replaces no file, though some servers do.
  if (TRY(StatIn(session, to))) {
    if (mode == Publish::kIfAbsent) return Conflict();
    if (!TRY(StatIn(session, from))) return NotFound();
    ARROW_RETURN_NOT_OK(session.Check(libssh2_sftp_unlink(session.sftp(), new_path.c_str())));
  }
  const Status status =
      session.Check(libssh2_sftp_rename(session.sftp(), old_path.c_str(), new_path.c_str()));
  return status.ok() || IsCutOff(status) || !TRY(StatIn(session, to)) ? status : Conflict();
}

Status RemoveIn(Session& session, const std::string& key) {
  Status status = UnlessNotFound(session.Check(libssh2_sftp_unlink(session.sftp(), PathOf(key).c_str())));
  if (status.ok() || IsCutOff(status) || !TRY(StatIn(session, key)).value_or(Entry()).is_folder)
    return status;
  return session.Check(libssh2_sftp_rmdir(session.sftp(), PathOf(key).c_str()));
}

class Sftp final : public Driver {
 public:
  explicit Sftp(Connection connection) : connection_(std::move(connection)) {}

  Traits traits() const override { return {}; }

  Result<std::optional<Entry>> Stat(const std::string& key) override {
    std::optional<Entry> found;
    ARROW_RETURN_NOT_OK(Run([&](Session& session) { return StatIn(session, key).Value(&found); }));
    return found;
  }
  Result<std::vector<Entry>> List(const std::string& folder, const Filter& /*filter*/) override {
    std::vector<Entry> entries;
    ARROW_RETURN_NOT_OK(Run([&](Session& session) { return ListIn(session, folder).Value(&entries); }));
    return entries;
  }
  Status Read(const std::string& key, const std::string& /*version*/, int64_t offset,
              std::span<char> into) override {
    return Run([&](Session& session) { return ReadIn(session, key, offset, into); });
  }
  Status Put(const Draft& draft, Publish /*mode*/) override {
    Writer writer(*this, {.hidden = draft.key});
    ARROW_RETURN_NOT_OK(writer.Send(0, 0, *draft.bytes));
    return writer.Finish().status();
  }
  Result<std::unique_ptr<Upload>> Begin(const Draft& draft) override {
    return std::make_unique<Writer>(*this, draft);
  }
  Status Rename(const std::string& from, const std::string& to, Publish mode) override {
    return Run([&](Session& session) { return RenameIn(session, from, to, mode); });
  }
  Status MakeFolders(const std::string& key) override {
    return Run([&](Session& session) { return MakeFoldersIn(session, key); });
  }
  Status Remove(const std::string& key) override {
    return Run([&](Session& session) { return RemoveIn(session, key); });
  }

 private:
  // It keeps one handle for all of a file, since some servers cannot open a file again to add to it. After a
  // cut it does open it again, and writes the part anew at its offset.
  class Writer final : public Upload {
   public:
    Writer(Sftp& store, Draft draft) : store_(store), draft_(std::move(draft)) {}

    Status Send(int64_t /*number*/, int64_t offset, std::string_view bytes) override {
      return store_.RunIn(
          session_,
          [&](Session& session) {
            Status written = Write(session, offset, bytes);
            // A short part is the last, and its session is free for the next file.
            if (written.ok() && bytes.size() < kLeastPartBytes) written = Close(session);
            if (!written.ok()) file_.reset();
            return written;
          },
          /*keeps=*/bytes.size() >= kLeastPartBytes);
    }

    Result<std::string> Finish() override {
      if (file_)
        ARROW_RETURN_NOT_OK(store_.RunIn(session_, std::bind_front(&Writer::Close, this), /*keeps=*/false));
      return "";
    }

   private:
    Status Open(Session& session, bool is_new) {
      const auto open = [&] {
        return session
            .OpenHandle(PathOf(draft_.hidden),
                        LIBSSH2_FXF_WRITE | (is_new ? LIBSSH2_FXF_CREAT | LIBSSH2_FXF_TRUNC : 0),
                        draft_.permissions.value_or(DEFFILEMODE))
            .Value(&file_);
      };
      Status status = open();
      if (IsNotFound(status) && is_new) {
        ARROW_RETURN_NOT_OK(MakeFoldersIn(session, ParentOf(draft_.hidden)));
        status = open();
      }
      if (!status.ok() || !draft_.permissions) return status;
      // For what the server's umask has taken away. Many servers do not allow it.
      Attributes wanted{.flags = LIBSSH2_SFTP_ATTR_PERMISSIONS,
                        .permissions = static_cast<uint64_t>(*draft_.permissions)};
      libssh2_sftp_fsetstat(file_.get(), &wanted);
      return status;
    }

    Status Write(Session& session, int64_t offset, std::string_view bytes) {
      if (!file_) ARROW_RETURN_NOT_OK(Open(session, offset == 0));
      libssh2_sftp_seek64(file_.get(), offset);
      while (!bytes.empty()) {
        // libssh2 sends all that it is given before it reads an answer, and keeps a copy.
        const ssize_t count =
            libssh2_sftp_write(file_.get(), bytes.data(), std::min<size_t>(bytes.size(), 1'920'000));
        ARROW_RETURN_NOT_OK(session.Check(count));
        bytes.remove_prefix(count);
      }
      return Status::OK();
    }

    Status Close(Session& session) {
      if (!file_) return Status::OK();
      libssh2_sftp_fsync(file_.get());  // where the server can
      return session.Check(libssh2_sftp_close_handle(file_.release()));
    }

    Sftp& store_;
    Draft draft_;
    std::unique_ptr<Session> session_;
    Session::Handle file_;
  };

  using Task = std::function<Status(Session&)>;

  Status Run(const Task& task) {
    std::unique_ptr<Session> session;
    return RunIn(session, task, /*keeps=*/false);
  }

  // In an idle or new session if there is none, and in another after each cut.
  Status RunIn(std::unique_ptr<Session>& session, const Task& task, bool keeps) {
    turns_.acquire();
    Status status;
    for (Backoff backoff(connection_);;) {
      std::unique_lock lock(mutex_);
      const bool was_idle = !session && !idle_.empty();
      if (was_idle) {
        session = std::move(idle_.back());
        idle_.pop_back();
      }
      lock.unlock();
      status = session ? Status::OK() : Session::Open(connection_).Value(&session);
      if (status.ok()) status = task(*session);
      if (!IsCutOff(status)) break;
      session.reset();
      // Servers hang up on idle sessions.
      if (!was_idle && !backoff.Wait()) break;
    }
    if (const std::scoped_lock lock(mutex_); session && !keeps) idle_.push_back(std::move(session));
    turns_.release();
    return status;
  }

  Connection connection_;
  std::counting_semaphore<> turns_{4};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Session>> idle_;
};

}  // namespace

Result<std::shared_ptr<Driver>> OpenSftp(const Connection& connection) {
  return std::make_shared<Sftp>(connection);
}

}  // namespace flatbed::remote
