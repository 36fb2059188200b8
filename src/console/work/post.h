// The console's mail. A letter waits in the catalogue until the mail server has taken it, so it is sent at
// least once, with the same Message-ID.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "console/catalogue/catalogue.h"
#include "console/catalogue/vault.h"

namespace flatbed::console {

Result<bool> HasMail(Db& db);
// `settings` has a `url`, `user`, `password` and `sender`.
Status CheckMailSettings(const JsonValue& settings);

// `letter` has an `id`, a `subject` and a `text`. One with a known id is dropped, as all are without mail.
Status PostLetter(Db& db, JsonValue letter, const std::vector<std::string>& recipients);
// At once, and only once. `letter` also has its `recipient`.
Status SendLetter(Db& db, const Vault& vault, const JsonValue& letter, const std::stop_token& stop);
// Those whose time has come. The first failure is the result, and its letter is tried again later.
Status SendWaitingLetters(Db& db, const Vault& vault, const std::stop_token& stop);

}  // namespace flatbed::console
