// The web app, which is built from web/ into the program.
#pragma once

#include "console/http/message.h"

namespace flatbed::console {

// One of its files, or for any other path its page, which does its own routing.
Response WebAppAt(const Request& request);

}  // namespace flatbed::console
