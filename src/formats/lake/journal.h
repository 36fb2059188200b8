// The folder in which a target keeps its manifests and its lock. Readers of the target pass it over, since
// its name starts with `_` and none of its files has the extension of data. One thread uses it at a time.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/formatted.h"
#include "formats/delta/paths.h"
#include "formats/lake/manifest.h"
#include "stores/store.h"

namespace flatbed::lake {

using delta::kJournalName;

class Journal {
 public:
  // It is `name` within `target`.
  Journal(Location target, std::string name) : target_(std::move(target)), name_(std::move(name)) {}
  // Without any manifest, it takes away the folders that Lock made.
  ~Journal();

  const Location& target() const { return target_; }
  Store& store() const { return *target_.store; }
  // A name is a path from the target's folder.
  std::string PathOf(std::string_view name) const;
  std::string NameOf(std::string_view entry) const { return Formatted("{}/{}", name_, entry); }
  std::string NameOfManifest(int64_t serial) const;
  Result<bool> Has(std::string_view name) const { return store().Has(PathOf(name)); }

  Status Lock();
  // For Manifest::home.
  Result<std::string> Home() const;

  // 0 if there is no manifest.
  Result<int64_t> LastSerial() const;
  Result<Manifest> Read(int64_t serial) const;
  Result<Manifest> ReadNamed(const std::string& name) const;
  Status Write(const Manifest& manifest) const;
  Status Remove(int64_t serial) const;

 private:
  Result<std::unique_ptr<flatbed::Lock>> TryLock();

  Location target_;
  std::string name_;
  std::unique_ptr<flatbed::Lock> lock_;
  std::vector<std::string> made_folders_;  // the innermost first
};

}  // namespace flatbed::lake
