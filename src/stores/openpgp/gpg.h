// Runs gpg in a home of its own, which lies in memory, holds only the stated keys, and goes with this process
// however that ends. The user's own keyring, agent and settings play no part, and nothing uses the network.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/child_process.h"
#include "stores/local/descriptor.h"

namespace flatbed::openpgp {

class Home {
 public:
  static Result<std::shared_ptr<Home>> Create();
  ~Home();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::optional<Descriptor> lifeline_;
  std::optional<ChildProcess> cleaner_;
};

struct Outcome {
  bool succeeded = false;
  std::string status;    // the lines of --status-fd
  std::string messages;  // for people

  // What follows `keyword` in each line of the status that starts with it.
  std::vector<std::string> Lines(std::string_view keyword) const;
  bool Has(std::string_view keyword) const { return !Lines(keyword).empty(); }
  std::string LastMessage() const;
};

// One run of gpg, from bytes to bytes. It is killed unless it is finished.
class Gpg {
 public:
  // Called from another thread.
  using Output = std::function<Status(std::string_view)>;
  static Result<std::unique_ptr<Gpg>> Start(std::shared_ptr<Home> home, std::vector<std::string> arguments,
                                            const std::string& passphrase, Output output);
  ~Gpg();

  // False once gpg reads no more. Finish then tells why.
  bool Write(std::string_view bytes) const { return input_ && input_->Write(bytes).ok(); }
  Result<Outcome> Finish();

 private:
  Gpg();

  std::shared_ptr<Home> home_;
  Descriptor status_;
  Descriptor messages_;
  std::optional<Descriptor> input_;
  std::optional<ChildProcess> process_;
  Status output_failure_;
  std::jthread pump_;
};

}  // namespace flatbed::openpgp
