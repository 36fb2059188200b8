#include "stores/openpgp/gpg.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/limits.h"
#include "base/text.h"

namespace flatbed::openpgp {
namespace {

struct Pipe {
  static Result<Pipe> Open() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemFailure("make a pipe to", "gpg");
    fcntl(ends[0], F_SETPIPE_SZ, kMiB);
    return Pipe{{ends[0], "gpg"}, {ends[1], "gpg"}};
  }

  Descriptor from;
  Descriptor to;
};

Descriptor FileInMemory() { return {memfd_create("gpg", MFD_CLOEXEC), "gpg"}; }

Result<std::string> TextOf(const Descriptor& file) {
  std::string text(std::min<size_t>(TRY(file.Stat()).st_size, kMiB), '\0');
  ARROW_RETURN_NOT_OK(file.ReadAt(0, text));
  return text;
}

// `files` become its descriptors from 0 on. In a session of its own, it does not get the terminal's signals.
Result<pid_t> Spawn(std::vector<std::string> words, std::initializer_list<const Descriptor*> files) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::vector<Descriptor> aside;  // so that none is overwritten before its turn
  for (int number = 0; const Descriptor* file : files)
    posix_spawn_file_actions_adddup2(
        &actions, aside.emplace_back(fcntl(file->fd(), F_DUPFD_CLOEXEC, files.size()), "").fd(), number++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);

  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const char* const programs = std::getenv("PATH");
  std::string path = Formatted("PATH={}", programs != nullptr ? programs : "/usr/bin:/bin");
  const std::array<char*, 2> environment = {path.data(), nullptr};
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return process;
  return Status::IOError("cannot start ", words[0], ": ", std::strerror(error),
                         "; OpenPGP needs GnuPG 2.2 or later");
}

int AwaitExit(pid_t process) {
  int status = -1;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Result<std::shared_ptr<Home>> Home::Create() {
  auto home = std::make_shared<Home>();
  home->path_ = "/dev/shm/flatbed-gpg-XXXXXX";
  if (mkdtemp(home->path_.data()) == nullptr) return SystemFailure("create", home->path_);
  // Otherwise the agent spends time on finding a count, for keys that it stores nowhere else.
  std::ofstream(home->path_ + "/gpg-agent.conf") << "s2k-count 65536\ndisable-scdaemon\n";
  Pipe lifeline = TRY(Pipe::Open());
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
  constexpr const char* kCleanUp =
      R"(read -r _; gpgconf --homedir "$0" --kill gpg-agent; gpgconf --homedir "$0" --remove-socketdir; rm -rf "$0")";
  home->cleaner_ = TRY(Spawn({"/bin/sh", "-c", kCleanUp, home->path_}, {&lifeline.from, &nowhere, &nowhere}));
  home->lifeline_.emplace(std::move(lifeline.to));
  return home;
}

Home::~Home() {
  lifeline_.reset();
  if (cleaner_ != 0) AwaitExit(cleaner_);
}

std::vector<std::string> Outcome::Lines(std::string_view keyword) const {
  const std::string start = Formatted("[GNUPG:] {} ", keyword);
  std::vector<std::string> lines;
  for (const auto each : status | std::views::split('\n')) {
    const std::string line = std::string(std::string_view(each)) + ' ';
    if (line.starts_with(start)) lines.emplace_back(Trim(line.substr(start.size())));
  }
  return lines;
}

std::string Outcome::LastMessage() const {
  std::string_view text = messages;
  while (text.ends_with('\n')) text.remove_suffix(1);
  return Printable(text.substr(text.rfind('\n') + 1));
}

Gpg::Gpg() : status_(FileInMemory()), messages_(FileInMemory()) {}

Result<std::unique_ptr<Gpg>> Gpg::Start(std::shared_ptr<Home> home, std::vector<std::string> arguments,
                                        const std::string& passphrase, Output output) {
  std::unique_ptr<Gpg> gpg(new Gpg);
  const Descriptor secret = FileInMemory();
  ARROW_RETURN_NOT_OK(secret.Write(passphrase + '\n'));
  lseek(secret.fd(), 0, SEEK_SET);
  arguments.insert(arguments.begin(),
                   {"gpg", "--homedir", home->path(), "--no-options", "--batch", "--no-tty", "--status-fd=3",
                    "--passphrase-fd=4", "--pinentry-mode=loopback", "--trust-model=always",
                    "--disable-dirmngr", "--no-random-seed-file", "--no-symkey-cache", "--output=-"});
  Pipe in = TRY(Pipe::Open());
  Pipe out = TRY(Pipe::Open());
  gpg->process_ =
      TRY(Spawn(std::move(arguments), {&in.from, &out.to, &gpg->messages_, &gpg->status_, &secret}));
  gpg->home_ = std::move(home);
  gpg->input_.emplace(std::move(in.to));
  gpg->pump_ =
      std::jthread([&failure = gpg->output_failure_, from = std::move(out.from), output = std::move(output)] {
        std::string piece(256 * kKiB, '\0');
        for (size_t size = 1; failure.ok() && size > 0;) {
          failure = from.ReadSome(piece).Value(&size);
          if (failure.ok() && size > 0) failure = output({piece.data(), size});
        }
      });
  return gpg;
}

// Killed before its input ends, so that it signs nothing that was cut short.
Gpg::~Gpg() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  AwaitExit(process_);
}

Result<Outcome> Gpg::Finish() {
  if (process_ == 0) return Status::IOError("gpg has ended");
  input_.reset();
  pump_.join();
  const int status = AwaitExit(std::exchange(process_, 0));
  ARROW_RETURN_NOT_OK(output_failure_);
  if (!WIFEXITED(status)) return Status::IOError("gpg was killed");
  const std::string lines = TRY(TextOf(status_));
  return Outcome{status == 0, lines, TRY(TextOf(messages_))};
}

}  // namespace flatbed::openpgp
