// The local store of a confined process (definition/confinement.h). Each path is checked as it is used, since
// one can come from a listing, a Delta log or a journal.
#pragma once

#include <memory>

#include "stores/store.h"

namespace flatbed {

std::shared_ptr<Store> Confined(std::shared_ptr<Store> local);

}  // namespace flatbed
