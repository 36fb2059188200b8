// OpenPGP as a layer on any store (docs/openpgp.md), through GnuPG's gpg.
#pragma once

#include <memory>
#include <string>

#include "definition/definition.h"
#include "stores/store.h"

namespace flatbed::openpgp {

// As Locate. If the keys wrap a source, the store opens a file as its content: no byte of it is given out
// before its integrity and signature are checked, and until then it waits in an encrypted temporary file.
Result<Location> LocateDecrypted(const std::string& text, const OpenPgpKeys& keys);

// `file` itself, unless the keys wrap a target. A `path` that ends in .asc gets ASCII armour.
Result<std::unique_ptr<StagedFile>> Encrypting(std::unique_ptr<StagedFile> file, std::string_view path,
                                               const OpenPgpKeys& keys);

// A mistake if the name or the first bytes are OpenPGP's, and no key is stated.
Status CheckHasKeys(std::string_view path, std::string_view first_bytes, bool is_target,
                    const OpenPgpKeys& keys);

}  // namespace flatbed::openpgp
