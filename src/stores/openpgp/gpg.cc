#include "stores/openpgp/gpg.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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

// `files` become its descriptors from 0 on.
Result<ChildProcess> StartForGpg(std::vector<std::string> words,
                                 std::initializer_list<const Descriptor*> files) {
  const char* const programs = std::getenv("PATH");
  ChildProcess::Plan plan{.arguments = std::move(words)};
  plan.environment.emplace().push_back(
      Formatted("PATH={}", programs != nullptr ? programs : "/usr/bin:/bin"));
  for (int number = 0; const Descriptor* file : files) plan.descriptors[number++] = file->fd();
  Result<ChildProcess> process = ChildProcess::Start(plan);
  if (process.ok()) return process;
  return Status::IOError(process.status().message(), "; OpenPGP needs GnuPG 2.2 or later");
}

}  // namespace

Result<std::shared_ptr<Home>> Home::Create() {
  auto home = std::make_shared<Home>();
  home->path_ = "/dev/shm/flatbed-gpg-XXXXXX";
  if (mkdtemp(home->path_.data()) == nullptr) return SystemFailure("create", home->path_);
  // Otherwise the agent spends time on finding a count, for keys that it stores nowhere else.
  std::ofstream(home->path_ + "/gpg-agent.conf") << "s2k-count 65536\ndisable-scdaemon\n";
  Pipe lifeline = TRY(Pipe::Open());
  constexpr const char* kCleanUp =
      R"(read -r _; gpgconf --homedir "$0" --kill gpg-agent; gpgconf --homedir "$0" --remove-socketdir; rm -rf "$0")";
  home->cleaner_ = TRY(StartForGpg({"/bin/sh", "-c", kCleanUp, home->path_}, {&lifeline.from}));
  home->lifeline_.emplace(std::move(lifeline.to));
  return home;
}

Home::~Home() {
  lifeline_.reset();
  if (cleaner_) cleaner_->Wait();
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
      TRY(StartForGpg(std::move(arguments), {&in.from, &out.to, &gpg->messages_, &gpg->status_, &secret}));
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
Gpg::~Gpg() { process_.reset(); }

Result<Outcome> Gpg::Finish() {
  if (!input_) return Status::IOError("gpg has ended");
  input_.reset();
  pump_.join();
  const int status = process_->Wait();
  ARROW_RETURN_NOT_OK(output_failure_);
  if (!WIFEXITED(status)) return Status::IOError("gpg was killed");
  const std::string lines = TRY(TextOf(status_));
  return Outcome{status == 0, lines, TRY(TextOf(messages_))};
}

}  // namespace flatbed::openpgp
