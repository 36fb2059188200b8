// The keys of a definition, imported once for all the files that use them. Thread-safe.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "definition/definition.h"
#include "stores/openpgp/gpg.h"

namespace flatbed::openpgp {

struct Keyring {
  // It imports only the keys of that end. A file that has changed since is imported anew.
  static Result<std::shared_ptr<const Keyring>> Of(const OpenPgpKeys& keys, bool is_target);

  std::shared_ptr<Home> home;
  // The fingerprints of primary keys.
  std::vector<std::string> own;     // of decrypt_with or sign_with
  std::vector<std::string> others;  // of verify_with or encrypt_to
};

// Whether gpg failed for a wrong or missing passphrase.
bool LacksPassphrase(const Outcome& outcome);

}  // namespace flatbed::openpgp
