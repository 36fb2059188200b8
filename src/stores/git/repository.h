// A git repository that is up to date: a local one as it is, or a copy of a remote one.
#pragma once

#include <git2.h>

#include <memory>

#include "definition/connection.h"

namespace flatbed::remote::git {

// An object of libgit2, which one of its functions makes.
template <typename Object, void (*kFree)(Object*)>
struct Free {
  void operator()(Object* object) const { kFree(object); }
};
template <typename Object, void (*kFree)(Object*)>
using Owned = std::unique_ptr<Object, Free<Object, kFree>>;

using Repository = std::shared_ptr<git_repository>;

Result<Repository> OpenRepository(const Connection& connection);
// What to read in it if the connection states no ref.
const char* DefaultRefOf(const Connection& connection);

// Of a function of libgit2.
Status Check(int result);

}  // namespace flatbed::remote::git
