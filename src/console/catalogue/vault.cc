#include "console/catalogue/vault.h"

#include <sodium.h>

#include <cstring>
#include <semaphore>

#include "agent/private_folder.h"
#include "base/text.h"

namespace flatbed::console {
namespace {

constexpr size_t kNonceBytes = crypto_secretbox_NONCEBYTES;
constexpr size_t kShortestPassword = 10;

unsigned char* RawBytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string InHex(std::string bytes) {
  std::string hex(2 * bytes.size(), '\0');
  sodium_bin2hex(hex.data(), hex.size() + 1, RawBytes(bytes), bytes.size());
  return hex;
}

int WithMemoryForHashing(const std::function<int()>& hash) {
  static std::counting_semaphore<> room(2);
  room.acquire();
  const int outcome = hash();
  room.release();
  return outcome;
}

}  // namespace

Result<Vault> Vault::Open(const std::string& key_file) {
  if (sodium_init() < 0) return Status::IOError("cannot start libsodium");
  std::optional<std::string> hex = TRY(agent::ReadPrivateFile(key_file));
  Vault vault;
  if (!hex)
    ARROW_RETURN_NOT_OK(agent::WritePrivateFile(key_file, hex.emplace(RandomText(vault.key_.size()))));
  const std::string key = DecodeHex(hex->substr(0, hex->find('\n'))).value_or("");
  if (key.size() != vault.key_.size()) return Mistake("{} holds no key", Printable(key_file));
  std::memcpy(vault.key_.data(), key.data(), key.size());
  return vault;
}

std::string Vault::Seal(const JsonValue& secrets) const {
  if (secrets.empty()) return "";
  std::string clear = JsonLine(secrets);
  std::string box(kNonceBytes + crypto_secretbox_MACBYTES + clear.size(), '\0');
  randombytes_buf(box.data(), kNonceBytes);
  crypto_secretbox_easy(RawBytes(box) + kNonceBytes, RawBytes(clear), clear.size(), RawBytes(box),
                        key_.data());
  return InHex(std::move(box));
}

Result<JsonValue> Vault::Unseal(const std::string& sealed) const {
  if (sealed.empty()) return JsonValue::object();
  std::string box = DecodeHex(sealed).value_or("");
  std::string clear(box.size(), '\0');
  if (box.size() < kNonceBytes + crypto_secretbox_MACBYTES ||
      crypto_secretbox_open_easy(RawBytes(clear), RawBytes(box) + kNonceBytes, box.size() - kNonceBytes,
                                 RawBytes(box), key_.data()) != 0)
    return Mistake("its secrets were stored with another secret.key; restore that file, or enter them again");
  clear.resize(box.size() - kNonceBytes - crypto_secretbox_MACBYTES);
  return ParseJsonObject(clear);
}

JsonValue WithSecrets(JsonValue stored, const JsonValue& stated) {
  for (const auto& [name, secret] : stated.items()) {
    stored[name] = secret;
    if (TextMember(stored, name).empty()) stored.erase(name);
  }
  return stored;
}

JsonValue NamesOfSecrets(const JsonValue& secrets) {
  JsonValue names = JsonValue::array();
  for (const auto& [name, secret] : secrets.items()) names.push_back(name);
  return names;
}

std::string RandomText(size_t bytes) {
  std::string random(bytes, '\0');
  randombytes_buf(random.data(), bytes);
  return InHex(std::move(random));
}

std::string HashOfToken(std::string_view token) {
  std::string hash(crypto_generichash_BYTES, '\0');
  std::string bytes(token);
  crypto_generichash(RawBytes(hash), hash.size(), RawBytes(bytes), bytes.size(), nullptr, 0);
  return InHex(std::move(hash));
}

bool AreSameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

Result<std::string> HashOfPassword(const std::string& password) {
  if (CountCharacters(password) < kShortestPassword)
    return Mistake("A password has at least {} characters.", kShortestPassword);
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  const int outcome = WithMemoryForHashing([&] {
    return crypto_pwhash_str_alg(hash.data(), password.data(), password.size(),
                                 crypto_pwhash_OPSLIMIT_INTERACTIVE, crypto_pwhash_MEMLIMIT_INTERACTIVE,
                                 crypto_pwhash_ALG_ARGON2ID13);
  });
  if (outcome != 0) return Status::OutOfMemory("cannot hash a password");
  return hash.data();
}

bool IsPasswordOf(const std::string& hash, const std::string& password) {
  if (hash.empty()) {
    std::ignore = HashOfPassword(RandomText());
    return false;
  }
  return WithMemoryForHashing(
             [&] { return crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()); }) == 0;
}

}  // namespace flatbed::console
