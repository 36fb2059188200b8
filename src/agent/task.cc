#include "agent/task.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "agent/private_folder.h"
#include "base/child_process.h"
#include "base/formatted.h"
#include "base/limits.h"
#include "base/text.h"

namespace flatbed::agent {
namespace {

using namespace std::chrono_literals;

// Below what the console takes in one request.
constexpr size_t kLargestEvent = 8 * kMiB;

// None of the agent's credentials, which libraries would use unasked.
std::vector<std::string> EnvironmentOfWorker(const std::string& scratch, const std::string& cache) {
  std::vector<std::string> environment = {"HOME=" + scratch, "TMPDIR=" + scratch, "XDG_CACHE_HOME=" + cache};
  for (const char* const name :
       {"PATH", "TZ", "SSL_CERT_FILE", "http_proxy", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY",
        "KRB5_CONFIG", "KRB5CCNAME", "JAVA_HOME", "HADOOP_HOME", "HADOOP_CONF_DIR", "CLASSPATH",
        "ARROW_LIBHDFS_DIR", "AWS_EC2_METADATA_DISABLED", "IDENTITY_ENDPOINT", "IDENTITY_HEADER"}) {
    if (const char* const value = std::getenv(name)) environment.push_back(Formatted("{}={}", name, value));
  }
  return environment;
}

bool IsOneStep(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && !name.contains('/');
}

}  // namespace

void Task::Perform(Link& link, const std::function<void(JsonValue)>& tell) {
  std::string scratch = data_folder_ + kScratchFolder + "/XXXXXX";
  Result<JsonValue> end;
  if (mkdtemp(scratch.data()) != nullptr) {
    const Status prepared = Prepare(link, scratch);
    end = prepared.ok() ? Supervise(scratch, tell) : prepared;
    std::error_code ignored;
    std::filesystem::remove_all(scratch, ignored);
  } else {
    end = SystemFailure("create", scratch);
  }
  tell(end.ok() ? *std::move(end) : JsonValue{{"type", "end"}, {"error", end.status().message()}});
}

Status Task::Prepare(Link& link, const std::string& scratch) {
  JsonValue& allowed = task_["allowed"];
  allowed["folders"] = TRY(FoldersApartFrom(own_, TextsMember(allowed, "folders")));
  task_["folder"] = task_["scratch"] = scratch;
  // It has copies of git repositories, to which another project may have no key.
  task_["cache"] = Formatted("{}/cache/{}", data_folder_, NumberMember(task_, "project"));
  ARROW_RETURN_NOT_OK(MakePrivateFolder(task_["cache"]));
  if (const std::string feed = TextMember(task_, "feed"); IsOneStep(feed)) {
    task_["folder"] = Formatted("{}/feeds/{}", data_folder_, feed);
    ARROW_RETURN_NOT_OK(MakePrivateFolder(task_["folder"]));
  }
  const JsonValue upload = MemberOf(task_, "upload");
  if (upload.is_null()) return Status::OK();
  const std::string name = TextMember(upload, "name");
  if (!IsOneStep(name)) return Mistake("{} is no name of a file", Quoted(name));
  task_["file"] = scratch + '/' + name;
  return link.Fetch(NumberMember(upload, "id"), task_["file"]);
}

Result<JsonValue> Task::Supervise(const std::string& scratch, const std::function<void(JsonValue)>& tell) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return SystemFailure("make", "a socket");
  Result<ChildProcess> worker =
      ChildProcess::Start({.arguments = {"/proc/self/exe", "worker"},
                           .descriptors = {{STDOUT_FILENO, STDERR_FILENO},
                                           {STDERR_FILENO, STDERR_FILENO},
                                           {kWireDescriptor, ends[1]}},
                           .folder = task_["folder"],
                           .environment = EnvironmentOfWorker(scratch, task_["cache"])});
  close(ends[1]);
  {
    const std::scoped_lock lock(mutex_);
    wire_.emplace(ends[0]);
    if (!deadline_) wire_->Send(task_);
    if (deadline_) wire_->HangUp();
  }
  ARROW_RETURN_NOT_OK(worker);

  std::optional<JsonValue> event;
  while ((event = wire_->Receive()) && TextMember(*event, "type") != "end") tell(*std::move(event));
  const int status = worker->Wait();
  if (!event) {
    return Status::IOError("the worker ended early",
                           WIFSIGNALED(status) ? Formatted(", by the signal {}", WTERMSIG(status)) : "");
  }
  if (JsonLine(*event).size() > kLargestEvent)
    return Mistake("the answer passes the limit of {} MiB; ask for fewer rows", kLargestEvent / kMiB);
  return *std::move(event);
}

void Task::Stop() {
  const std::scoped_lock lock(mutex_);
  if (deadline_) return;
  // A followed feed is mostly stopped to start again with new settings, and its load is still wanted.
  deadline_ = std::chrono::steady_clock::now() + (follows_ ? 60s : 1s);
  if (wire_) wire_->Send({{"stop", true}});
}

void Task::Tend() {
  const std::scoped_lock lock(mutex_);
  if (wire_ && deadline_ && *deadline_ <= std::chrono::steady_clock::now()) wire_->HangUp();
}

void Task::Abandon() {
  std::unique_lock lock(mutex_);
  deadline_ = std::chrono::steady_clock::now();
  lock.unlock();
  Tend();
}

void Task::Confirm() {
  const std::scoped_lock lock(mutex_);
  if (wire_) wire_->Send({{"received", true}});
}

bool Task::is_stopping() {
  const std::scoped_lock lock(mutex_);
  return deadline_.has_value();
}

}  // namespace flatbed::agent
