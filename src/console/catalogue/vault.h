// The console's cryptography, all from libsodium. Thread-safe.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "agent/json.h"

namespace flatbed::console {

// Encrypts what the catalogue keeps secret, with a key that is not in the catalogue.
class Vault {
 public:
  // Makes the key if there is none. Call it before anything else here.
  static Result<Vault> Open(const std::string& key_file);

  std::string Seal(const JsonValue& secrets) const;
  // What another key has sealed is a mistake.
  Result<JsonValue> Unseal(const std::string& sealed) const;

 private:
  std::array<unsigned char, 32> key_{};
};

// Secrets by name: `stored`, with those of `stated` in their place. An empty one removes its name.
JsonValue WithSecrets(JsonValue stored, const JsonValue& stated);
JsonValue NamesOfSecrets(const JsonValue& secrets);

// Random bytes, fit for a URL or a file's name.
std::string RandomText(size_t bytes = 32);
std::string HashOfToken(std::string_view token);
// Its time tells nothing of where they differ.
bool AreSameSecret(std::string_view a, std::string_view b);

// Argon2id. Only a few run at once, since each takes 64 MiB.
Result<std::string> HashOfPassword(const std::string& password);
// It takes as long without a hash.
bool IsPasswordOf(const std::string& hash, const std::string& password);

}  // namespace flatbed::console
