// For what cannot use a TemporaryFile, and so must keep clear text off the disk in another way.
#pragma once

namespace flatbed::openpgp {

// Whether this process has an encrypted source.
bool HoldsClearText();

}  // namespace flatbed::openpgp
