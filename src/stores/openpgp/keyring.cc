#include "stores/openpgp/keyring.h"

#include <mutex>

#include "base/text.h"
#include "stores/local/local_store.h"

namespace flatbed::openpgp {
namespace {

Status Import(const Keyring& keyring, const std::string& file, const std::string& passphrase, bool is_private,
              std::vector<std::string>& fingerprints) {
  const auto gpg =
      TRY(Gpg::Start(keyring.home, {"--import", "--", file}, passphrase, [](auto) { return Status::OK(); }));
  const Outcome outcome = TRY(gpg->Finish());
  bool is_found = false;
  for (const std::string& line : outcome.Lines("IMPORT_OK")) {
    constexpr int kHasPrivateKey = 16;
    if (is_private && (std::strtol(line.c_str(), nullptr, 10) & kHasPrivateKey) == 0) continue;
    fingerprints.push_back(line.substr(line.rfind(' ') + 1));
    is_found = true;
  }
  if (is_found) return Status::OK();
  if (LacksPassphrase(outcome)) return Status::IOError("the passphrase does not open ", Printable(file));
  return Mistake("{} holds no {} OpenPGP key", Printable(file), is_private ? "private" : "public");
}

}  // namespace

bool LacksPassphrase(const Outcome& outcome) {
  return std::ranges::any_of(std::array{"Bad passphrase", "No passphrase", "Bad session key"},
                             [&](const char* words) { return outcome.messages.contains(words); });
}

Result<std::shared_ptr<const Keyring>> Keyring::Of(const OpenPgpKeys& keys, bool is_target) {
  const std::string& own = is_target ? keys.sign_with : keys.decrypt_with;
  std::vector<std::string> files = is_target ? keys.encrypt_to : std::vector{keys.verify_with};
  files.insert(files.begin(), own);
  std::string name;
  std::string versions;
  for (const std::string& file : files) {
    name += file + '\0';
    if (!file.empty()) versions += TRY(LocalStore()->Open(file))->version();
  }
  // An agent remembers a passphrase, and would let a wrong one pass.
  name += keys.passphrase;

  static std::mutex mutex;
  static std::map<std::string, std::pair<std::string, std::shared_ptr<const Keyring>>> made;
  const std::scoped_lock lock(mutex);
  auto& [made_from, known] = made[name];
  if (known && made_from == versions) return known;
  auto keyring = std::make_shared<Keyring>(TRY(Home::Create()));
  for (const std::string& file : files) {
    const bool is_own = &file == files.data();
    if (!file.empty())
      ARROW_RETURN_NOT_OK(
          Import(*keyring, file, keys.passphrase, is_own, is_own ? keyring->own : keyring->others));
  }
  made_from = versions;
  return known = std::move(keyring);
}

}  // namespace flatbed::openpgp
