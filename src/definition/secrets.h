// Secrets come from the environment, and go into no message, report or state file.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"

namespace flatbed {

// Replaces each ${NAME}, and makes $${ a plain ${. One that is not set is a mistake. Between a URL's :// and
// its @, the value is percent-encoded.
Result<std::string> ExpandVariables(std::string_view text);

// A URL without its password and without parameters that could be one. Other text is left as it is.
std::string WithoutSecrets(std::string_view url);

// Whether a key of a definition, feed or connection takes a secret.
bool IsSecretKey(std::string_view key);

}  // namespace flatbed
