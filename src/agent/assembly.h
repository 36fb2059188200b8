// The console's documents, put together into what the library runs. A document is {name, yaml}, and a step
// also has its kind. Nothing here reads a file or the environment. Every failure is a mistake with its place.
#pragma once

#include <string>

#include "agent/json.h"
#include "definition/connection.h"
#include "definition/feed.h"
#include "engine/job.h"

namespace flatbed::agent {

// Whether it is a URL with a password, or with a parameter that is a secret.
bool HoldsSecret(std::string_view text);
// Fails if the text holds a secret, which would be stored and shown as it is.
Status CheckHoldsNoSecret(const JsonValue& document);
// Empty if a definition states none.
std::string FormatStatedIn(const JsonValue& document);
// As far as that can be told without a file.
Status CheckDefinition(const JsonValue& definition);
Status CheckStep(const JsonValue& step);

// `plan` is a document with `source_definition`, `target_definition`, `steps` and `secrets`. Relative paths
// start at the working folder.
Result<Feed> AssembleFeed(const JsonValue& plan);
// For a sample, wherever the definition says that its files live. The job has no source yet.
Result<Job> AssemblePreview(const JsonValue& definition, const JsonValue& steps);
// `keys` has the secrets too.
Result<Connection> AssembleConnection(const std::string& name, const JsonValue& keys);

}  // namespace flatbed::agent
