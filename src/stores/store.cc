#include "stores/store.h"

#include "definition/confinement.h"
#include "definition/store_uri.h"
#include "stores/local/local_store.h"
#include "stores/remote/mounts.h"

namespace flatbed {

Result<Location> Locate(const std::string& text) {
  if (text.empty()) return Mistake("a file name is empty");
  if (auto store = remote::MountedAt(text)) return Location{.store = std::move(store), .path = text};
  if (!IsUri(text)) {
    ARROW_RETURN_NOT_OK(CheckMayTouch(text));
    return Location{.store = LocalStore(), .path = text};
  }
  ARROW_ASSIGN_OR_RAISE(const StoreUri uri, ParseStoreUri(text));
  ARROW_RETURN_NOT_OK(remote::Mount(uri.prefix, uri.connection));
  const std::string path = uri.prefix + (uri.path.empty() ? "/" : uri.path);
  return Location{.store = remote::MountedAt(path), .path = path};
}

std::string Resolved(const std::string& text) {
  const auto location = Locate(text.empty() ? "." : text);
  return location.ok() ? location->store->Resolved(location->path) : text;
}

std::string AddressOf(const std::string& text) {
  const auto location = Locate(text.empty() ? "." : text);
  return location.ok() ? location->store->AddressOf(location->path) : text;
}

}  // namespace flatbed
