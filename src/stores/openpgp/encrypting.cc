#include "base/text.h"
#include "stores/compression.h"
#include "stores/local/temporary_file.h"
#include "stores/openpgp/keyring.h"
#include "stores/openpgp/openpgp.h"

namespace flatbed::openpgp {
namespace {

class EncryptingFile final : public StagedFile {
 public:
  EncryptingFile(std::unique_ptr<StagedFile> file, std::unique_ptr<Gpg> gpg)
      : file_(std::move(file)), gpg_(std::move(gpg)) {}

  Status Write(std::string_view bytes) override {
    return gpg_->Write(bytes) ? Status::OK() : Finish() & Status::IOError("gpg has ended early");
  }

  Result<std::string> Seal() override {
    ARROW_RETURN_NOT_OK(Finish());
    gpg_.reset();
    return file_->Seal();
  }

 private:
  Status Finish() {
    const Outcome outcome = TRY(gpg_->Finish());
    if (outcome.succeeded) return Status::OK();
    if (LacksPassphrase(outcome)) return Status::IOError("the passphrase does not open the key of sign_with");
    if (outcome.Has("INV_RECP"))
      return Status::IOError("a key of encrypt_to has expired, is revoked, or is not for encrypting");
    return Status::IOError("cannot encrypt or sign: ", outcome.LastMessage());
  }

  std::unique_ptr<StagedFile> file_;
  std::unique_ptr<Gpg> gpg_;
};

}  // namespace

Result<std::unique_ptr<StagedFile>> Encrypting(std::unique_ptr<StagedFile> file, std::string_view path,
                                               const OpenPgpKeys& keys) {
  if (!keys.WrapsTarget()) return file;
  if (keys.Encrypts()) EncryptTemporaryFiles();
  const auto keyring = TRY(Keyring::Of(keys, /*is_target=*/true));
  // gpg's compression is several times slower than all the rest. A name such as .csv.gz.gpg asks for ours.
  std::vector<std::string> arguments = {"--compress-algo=none"};
  if (FileName::Of(path).openpgp_ending == ".asc") arguments.emplace_back("--armor");
  if (!keyring->own.empty()) arguments.insert(arguments.end(), {"--sign", "--local-user", keyring->own[0]});
  if (keys.Encrypts()) arguments.emplace_back(keys.encrypt_to.empty() ? "--symmetric" : "--encrypt");
  for (const std::string& recipient : keyring->others) arguments.push_back("--recipient=" + recipient);
  auto gpg = TRY(Gpg::Start(keyring->home, std::move(arguments), keys.passphrase,
                            std::bind_front(&StagedFile::Write, file.get())));
  return std::make_unique<EncryptingFile>(std::move(file), std::move(gpg));
}

Status CheckHasKeys(std::string_view path, std::string_view first_bytes, bool is_target,
                    const OpenPgpKeys& keys) {
  // A packet with a session key: its tag, its length and its version.
  const bool is_packet = (first_bytes.starts_with('\x85') && first_bytes.find('\x03', 3) == 3) ||
                         (first_bytes.starts_with('\x84') && first_bytes.find('\x03', 2) == 2);
  const bool seems_wrapped =
      !FileName::Of(path).openpgp_ending.empty() || is_packet || first_bytes.starts_with("-----BEGIN PGP ");
  if (!seems_wrapped || (is_target ? keys.WrapsTarget() : keys.WrapsSource())) return Status::OK();
  if (is_target)
    return Mistake("{} is named as an OpenPGP file; state a public key, as in --out encrypt_to=FILE",
                   Printable(path));
  return Mistake(
      "{} is an OpenPGP file; state its key, as in --in decrypt_with=FILE or --in verify_with=FILE",
      Printable(path));
}

}  // namespace flatbed::openpgp
